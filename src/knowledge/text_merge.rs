//! Merges two edits of one text, line by line. Edits of different lines merge even when the lines
//! are neighbours.

use std::{collections::HashSet, ops::Range};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::wording::locale::Language;

/// The line that ends a clash in an editor.
const END_MARK: &str = "▲▲▲";

/// The outcome of a merge, in the order of the text.
pub struct TextMerge<'a> {
    pieces: Vec<Piece<'a>>,
}

enum Piece<'a> {
    Agreed(Vec<&'a str>),
    /// The two sides have changed the same lines differently.
    Clash {
        base: Vec<&'a str>,
        ours: Vec<&'a str>,
        theirs: Vec<&'a str>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Theirs,
    Ours,
}

/// One side puts `lines` in the place of a range of the base's lines.
struct Hunk<'a> {
    side: Side,
    range: Range<usize>,
    lines: Vec<&'a str>,
}

/// Hunks that cannot be applied apart, and the base's lines that they cover.
struct Cluster<'a> {
    range: Range<usize>,
    hunks: Vec<Hunk<'a>>,
}

impl<'a> TextMerge<'a> {
    pub fn of(base: &'a str, ours: &'a str, theirs: &'a str) -> TextMerge<'a> {
        let whole = |piece| TextMerge {
            pieces: vec![piece],
        };
        if ours == base || ours == theirs {
            return whole(Piece::Agreed(lines(theirs)));
        }
        if theirs == base {
            return whole(Piece::Agreed(lines(ours)));
        }
        let base = lines(base);
        if base.is_empty() {
            return whole(Piece::Clash {
                base,
                ours: lines(ours),
                theirs: lines(theirs),
            });
        }
        let mut all = hunks(Side::Ours, &base, &lines(ours));
        all.extend(hunks(Side::Theirs, &base, &lines(theirs)));
        all.sort_by_key(|hunk| (hunk.range.start, hunk.range.end, hunk.side));

        let mut pieces = Vec::new();
        let mut done = 0;
        for cluster in clusters(all) {
            pieces.push(Piece::Agreed(base[done..cluster.range.start].to_vec()));
            pieces.push(cluster.resolve(&base));
            done = cluster.range.end;
        }
        pieces.push(Piece::Agreed(base[done..].to_vec()));
        TextMerge { pieces }
    }

    pub fn is_clean(&self) -> bool {
        self.pieces
            .iter()
            .all(|piece| matches!(piece, Piece::Agreed(_)))
    }

    /// The merged text, with their side of each clash.
    pub fn text(&self) -> String {
        let mut merged: Vec<&str> = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Agreed(lines) => merged.extend(lines),
                Piece::Clash { theirs, .. } => merged.extend(theirs),
            }
        }
        merged.join("\n").trim_end().into()
    }

    /// The lines that we wrote and that [`text`](Self::text) leaves out.
    pub fn set_aside(&self) -> Vec<&'a str> {
        let mut lost = Vec::new();
        for piece in &self.pieces {
            if let Piece::Clash { base, ours, .. } = piece {
                let old: HashSet<&str> = base.iter().copied().collect();
                lost.extend(
                    ours.iter()
                        .filter(|line| !is_blank(line) && !old.contains(*line)),
                );
            }
        }
        lost
    }

    /// The merged text with both sides of each clash, under marks, for a person to settle.
    pub fn marked(&self, language: Language) -> String {
        let [ours_mark, theirs_mark] = marks(language);
        let mut merged: Vec<&str> = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Agreed(lines) => merged.extend(lines),
                Piece::Clash { ours, theirs, .. } => {
                    merged.push(&ours_mark);
                    merged.extend(ours);
                    merged.push(&theirs_mark);
                    merged.extend(theirs);
                    merged.push(END_MARK);
                }
            }
        }
        merged.join("\n").trim_end().into()
    }
}

/// Whether a clash in the text is still to be settled.
pub fn has_marks(text: &str) -> bool {
    let known = [marks(Language::En), marks(Language::Ru)].concat();
    text.lines()
        .any(|line| line == END_MARK || known.iter().any(|mark| mark == line))
}

fn marks(language: Language) -> [String; 2] {
    [
        msg!("kb-mark-ours").plain(language),
        msg!("kb-mark-theirs").plain(language),
    ]
}

fn lines(text: &str) -> Vec<&str> {
    text.split_terminator('\n').collect()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Lines that are replaced one for one, as a table's rows are, count as an edit each.
fn hunks<'a>(side: Side, base: &[&'a str], edited: &[&'a str]) -> Vec<Hunk<'a>> {
    let mut hunks = Vec::new();
    for step in capture_diff_slices(Algorithm::Myers, base, edited) {
        let (tag, old, new) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        if old.len() == new.len() {
            hunks.extend(old.zip(new).map(|(at, line)| Hunk {
                side,
                range: at..at + 1,
                lines: vec![edited[line]],
            }));
        } else {
            hunks.push(Hunk {
                side,
                range: old,
                lines: edited[new].to_vec(),
            });
        }
    }
    hunks
}

fn clusters(sorted: Vec<Hunk>) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for hunk in sorted {
        match clusters.last_mut() {
            Some(cluster) if cluster.takes(&hunk) => {
                cluster.range.end = cluster.range.end.max(hunk.range.end);
                cluster.hunks.push(hunk);
            }
            _ => clusters.push(Cluster {
                range: hunk.range.clone(),
                hunks: vec![hunk],
            }),
        }
    }
    clusters
}

impl Hunk<'_> {
    /// Whether applying both, one after the other, would write some line twice.
    fn repeats(&self, other: &Hunk) -> bool {
        let is_same = self.range == other.range && self.lines == other.lines;
        let is_in_place = |hunk: &Hunk| hunk.range.len() == hunk.lines.len();
        if self.side == other.side || is_in_place(self) && is_in_place(other) {
            return false;
        }
        let written: HashSet<&str> = other.lines.iter().copied().collect();
        is_same
            || self
                .lines
                .iter()
                .any(|line| !is_blank(line) && written.contains(line))
    }
}

impl<'a> Cluster<'a> {
    fn takes(&self, hunk: &Hunk) -> bool {
        let overlaps = hunk.range.start < self.range.end;
        let touches = hunk.range.start == self.range.end;
        overlaps || touches && self.hunks.last().is_some_and(|last| hunk.repeats(last))
    }

    fn resolve(&self, base: &[&'a str]) -> Piece<'a> {
        let ours = self.applied(Side::Ours, base);
        let theirs = self.applied(Side::Theirs, base);
        let base = base[self.range.clone()].to_vec();
        if ours == base || ours == theirs {
            Piece::Agreed(theirs)
        } else if theirs == base {
            Piece::Agreed(ours)
        } else {
            Piece::Clash { base, ours, theirs }
        }
    }

    /// The cluster's lines as one side has them.
    fn applied(&self, side: Side, base: &[&'a str]) -> Vec<&'a str> {
        let mut lines = Vec::new();
        let mut done = self.range.start;
        for hunk in self.hunks.iter().filter(|hunk| hunk.side == side) {
            lines.extend(&base[done..hunk.range.start]);
            lines.extend(&hunk.lines);
            done = hunk.range.end;
        }
        lines.extend(&base[done..self.range.end]);
        lines
    }
}
