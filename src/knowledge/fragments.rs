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
    text::{self, stems},
};

/// With its title and section before it, this many characters fit the 128 tokens that the model
/// reads.
const MAX_FRAGMENT_CHARS: usize = 380;

/// A piece of an item's text, and the heading that it stands under.
struct Fragment {
    section: String,
    text: String,
}

#[derive(Default)]
struct FragmentSplitter {
    fragments: Vec<Fragment>,
    section: String,
    /// The fragment that is being filled, and how many characters it has.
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
            let part_length = part.chars().count();
            if self.length + part_length > MAX_FRAGMENT_CHARS {
                self.cut();
            }
            self.piece.push_str(part);
            self.length += part_length;
            block = rest;
        }
        self.piece.push('\n');
    }

    fn cut(&mut self) {
        let piece = std::mem::take(&mut self.piece);
        if !piece.trim().is_empty() {
            self.fragments.push(Fragment {
                section: self.section.clone(),
                text: piece.trim().into(),
            });
        }
        self.length = 0;
    }
}

/// An item's fragments. There is at least one, so that a page with only a title is found.
fn split(doc: &ItemContent) -> Vec<Fragment> {
    let mut splitter = FragmentSplitter::default();
    let mut block = String::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for event in Parser::new_ext(&doc.content, options) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => block.push_str(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => block.push(' '),
            Event::Start(Tag::Heading { .. }) => {
                splitter.add(&std::mem::take(&mut block));
                splitter.cut();
            }
            Event::End(TagEnd::Heading(_)) => {
                let heading = text::line(&std::mem::take(&mut block), 100);
                splitter.section = if heading == doc.title {
                    String::new()
                } else {
                    heading
                };
            }
            Event::Start(Tag::Item)
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock
                | TagEnd::TableRow
                | TagEnd::TableHead,
            ) if !block.is_empty() => splitter.add(&std::mem::take(&mut block)),
            _ => {}
        }
    }
    splitter.cut();
    if splitter.fragments.is_empty() {
        vec![Fragment {
            section: splitter.section,
            text: String::new(),
        }]
    } else {
        splitter.fragments
    }
}

/// Brings an item's stored fragments in step with it. One that has not changed keeps its embedding.
pub(super) async fn index(
    tx: &mut Tx,
    project: ProjectId,
    id: ItemId,
    doc: &ItemContent,
    is_new: bool,
) -> Result<()> {
    let is_searched = match doc.kind {
        ItemKind::Page | ItemKind::Task | ItemKind::Document => !doc.deleted,
        ItemKind::Template | ItemKind::File => false,
    };
    let fragments = if is_searched { split(doc) } else { Vec::new() };
    let old: Vec<(String, i64)> = if is_new {
        Vec::new()
    } else {
        sql!("SELECT digest, id FROM fragments WHERE item_id = $1", id)
            .all(tx)
            .await?
    };
    let mut old: HashMap<String, i64> = old.into_iter().collect();
    let mut seen = HashSet::new();
    for Fragment { section, text } in fragments {
        let whole = format!("{} {} {section} {text}", doc.title, doc.tags.join(" "));
        let digest = text::digest(&whole)[..24].to_owned();
        let is_repeat = !seen.insert(digest.clone());
        let is_stored = old.remove(&digest).is_some();
        if is_repeat || is_stored {
            continue;
        }
        let insert = sql!(
            "INSERT INTO fragments (project_id, item_id, digest, section, text, stems)
             VALUES ($project_id, $item_id, $digest, $section, $text, $stems)",
            project_id = project,
            item_id = id,
            digest = digest,
            section = section,
            text = text,
            stems = stems::of(&whole).join(" ")
        );
        insert.run(tx).await?;
    }
    for fragment in old.into_values() {
        sql!("DELETE FROM fragments WHERE id = $1", fragment)
            .run(tx)
            .await?;
    }
    Ok(())
}
