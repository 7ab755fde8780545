//! Cuts an item into the pieces that search finds, and keeps them in step with it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_segmentation::UnicodeSegmentation;

use super::{ItemContent, ItemKind};
use crate::{
    store::{
        Tx,
        ids::{ItemId, ProjectId},
    },
    text,
    text::stems,
};

/// With its title and section before it, this many characters fit the 128 tokens that the model
/// reads.
const MAX_FRAGMENT_CHARS: usize = 380;

#[derive(Default)]
struct FragmentSplitter {
    /// Each is a section and its text.
    pieces: Vec<(String, String)>,
    section: String,
    piece: String,
    length: usize,
}

impl FragmentSplitter {
    fn add(&mut self, mut block: &str) {
        // Looking for sentences only nearby keeps the time linear.
        while !block.trim().is_empty() {
            let near = text::head(block, MAX_FRAGMENT_CHARS * 2);
            let sentence = near.split_sentence_bounds().next().unwrap_or(near);
            let longest = sentence
                .char_indices()
                .nth(MAX_FRAGMENT_CHARS)
                .map(|(at, _)| sentence[..at].rfind(' ').map_or(at, |space| space + 1));
            let (part, rest) = block.split_at(longest.unwrap_or(sentence.len()));
            if self.length + part.chars().count() > MAX_FRAGMENT_CHARS {
                self.cut();
            }
            self.piece.push_str(part);
            (self.length, block) = (self.length + part.chars().count(), rest);
        }
        self.piece.push('\n');
    }

    fn cut(&mut self) {
        let piece = std::mem::take(&mut self.piece);
        self.pieces.extend(
            (!piece.trim().is_empty()).then(|| (self.section.clone(), piece.trim().into())),
        );
        self.length = 0;
    }
}

/// Never none, so that a page with only a title is found.
fn cut(doc: &ItemContent) -> Vec<(String, String)> {
    let mut cutter = FragmentSplitter::default();
    let mut block = String::new();
    for event in Parser::new_ext(
        &doc.content,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    ) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => block.push_str(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => block.push(' '),
            Event::Start(Tag::Heading { .. }) => {
                cutter.add(&std::mem::take(&mut block));
                cutter.cut();
            }
            Event::End(TagEnd::Heading(_)) => {
                cutter.section = Some(text::line(&std::mem::take(&mut block), 100))
                    .filter(|heading| *heading != doc.title)
                    .unwrap_or_default()
            }
            Event::Start(Tag::Item)
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock
                | TagEnd::TableRow
                | TagEnd::TableHead,
            ) if !block.is_empty() => cutter.add(&std::mem::take(&mut block)),
            _ => {}
        }
    }
    cutter.cut();
    if cutter.pieces.is_empty() {
        vec![(cutter.section, String::new())]
    } else {
        cutter.pieces
    }
}

/// A piece that has not changed keeps its embedding.
pub(super) async fn index(
    tx: &mut Tx,
    project: ProjectId,
    id: ItemId,
    doc: &ItemContent,
    is_new: bool,
) -> Result<()> {
    let is_searched = !doc.deleted
        && matches!(
            doc.kind,
            ItemKind::Page | ItemKind::Task | ItemKind::Document
        );
    let old: Vec<(String, i64)> = if is_new {
        Vec::new()
    } else {
        sql!("SELECT digest, id FROM fragments WHERE item_id = $1", id)
            .all(tx)
            .await?
    };
    let mut old: HashMap<String, i64> = old.into_iter().collect();
    let mut kept = HashSet::new();
    for (section, piece) in if is_searched { cut(doc) } else { Vec::new() } {
        let whole = format!("{} {} {section} {piece}", doc.title, doc.tags.join(" "));
        let digest = text::digest(&whole)[..24].to_owned();
        if kept.insert(digest.clone()) && old.remove(&digest).is_none() {
            const INSERT: &str = "INSERT INTO fragments (project_id, item_id, digest, section,
                text, stems) VALUES ($project_id, $item_id, $digest, $section, $text, $stems)";
            sql!(
                INSERT,
                project_id = project,
                item_id = id,
                digest = digest,
                section = section,
                text = piece,
                stems = stems::of(&whole).join(" ")
            )
            .run(tx)
            .await?;
        }
    }
    for fragment in old.into_values() {
        sql!("DELETE FROM fragments WHERE id = $1", fragment)
            .run(tx)
            .await?;
    }
    Ok(())
}
