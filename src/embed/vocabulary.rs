//! Text as the embedding model's tokens: each word is cut into its likeliest pieces.
//!
//! The 250,000 pieces are in a table of 20 MB. The `tokenizers` library, with which a test compares
//! this, takes several times that, and is long to compile.

use std::{collections::HashMap, fs, path::Path};

use anyhow::Result;
use serde::Deserialize;
use spm_precompiled::Precompiled;

use crate::text;

const START: u32 = 0;
const END: u32 = 2;
/// A character that no piece stands for. It is less likely than any piece.
const UNKNOWN: Piece = Piece {
    id: 3,
    score: -30.0,
};
/// Stands for the space before a word.
const WORD_START: char = '▁';
/// The model was trained on 128, with the two that start and end a text.
const MAX_TOKENS: usize = 126;
/// More than that many tokens can cover.
const MAX_BYTES: usize = 16_000;

pub struct Vocabulary {
    normalizer: Precompiled,
    pieces: HashMap<Box<str>, Piece>,
    /// The characters in the longest.
    longest: usize,
}

#[derive(Clone, Copy)]
struct Piece {
    id: u32,
    /// The logarithm of how likely it is.
    score: f64,
}

/// The best way found to cut the start of a word.
#[derive(Clone, Copy)]
struct Cut {
    score: f64,
    last_piece: u32,
    last_start: usize,
}

#[derive(Deserialize)]
struct TokenizerFile {
    normalizer: Precompiled,
    model: ScoredPieces,
}

#[derive(Deserialize)]
struct ScoredPieces {
    vocab: Vec<(Box<str>, f64)>,
}

impl Vocabulary {
    pub fn load(file: &Path) -> Result<Vocabulary> {
        let file: TokenizerFile = serde_json::from_slice(&fs::read(file)?)?;
        let listed = file.model.vocab;
        let lengths = listed.iter().map(|(piece, _)| piece.chars().count());
        Ok(Vocabulary {
            normalizer: file.normalizer,
            longest: lengths.max().unwrap_or(1),
            pieces: (0..)
                .zip(listed)
                .map(|(id, (text, score))| (text, Piece { id, score }))
                .collect(),
        })
    }

    /// The ids of a text's first tokens.
    pub fn encode(&self, text: &str) -> Vec<u32> {
        let text = self
            .normalizer
            .normalize_string(text::head(text, MAX_BYTES));
        let words = text.split(|c: char| c.is_whitespace() || c == WORD_START);
        let words = words.filter(|word| !word.is_empty());
        let pieces = words.flat_map(|word| self.cut(&format!("{WORD_START}{word}")));
        let mut tokens = vec![START];
        tokens.extend(pieces.take(MAX_TOKENS));
        tokens.push(END);
        tokens
    }

    /// The pieces whose scores have the highest sum. Unknown characters in a row make one token.
    fn cut(&self, word: &str) -> Vec<u32> {
        let mut best: Vec<Option<Cut>> = vec![None; word.len() + 1];
        for (start, _) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |cut| cut.score);
            for (length, piece) in self.first_pieces(&word[start..]) {
                let score = so_far + piece.score;
                if best[start + length].is_none_or(|cut| cut.score < score) {
                    best[start + length] = Some(Cut {
                        score,
                        last_piece: piece.id,
                        last_start: start,
                    });
                }
            }
        }
        let cuts = std::iter::successors(best[word.len()], |cut| best[cut.last_start]);
        let mut ids: Vec<u32> = cuts.map(|cut| cut.last_piece).collect();
        ids.reverse();
        ids.dedup_by(|one, other| *one == UNKNOWN.id && *other == UNKNOWN.id);
        ids
    }

    /// Each piece that the text can begin with, after its length.
    fn first_pieces(&self, text: &str) -> impl Iterator<Item = (usize, Piece)> {
        let characters = text.char_indices().take(self.longest);
        characters.filter_map(|(at, last)| {
            let length = at + last.len_utf8();
            let known = self.pieces.get(&text[..length]).copied();
            Some((length, known.or((at == 0).then_some(UNKNOWN))?))
        })
    }
}
