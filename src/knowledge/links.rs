//! Links between items, which are written `[words](kb:12)`.

use std::{collections::BTreeSet, ops::Range};

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::files;
use crate::store::ids::ItemId;

/// A link as it is written, which may or may not lead to an item.
#[derive(Clone, Copy)]
pub struct ItemLink<'a> {
    pub address: &'a str,
    /// It is written `[[address]]`.
    pub is_wiki: bool,
}

/// The item that an address names, and the rest of it from its `#` on.
pub fn target(address: &str) -> Option<(ItemId, &str)> {
    let rest = address.strip_prefix("kb:")?;
    let (id, anchor) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
    Some((ItemId(id.parse().ok()?), anchor))
}

/// The items that a text links to. What is inside code is no link.
pub fn targets(markdown: &str) -> BTreeSet<ItemId> {
    if !markdown.contains("kb:") {
        return BTreeSet::new();
    }
    let address = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(target(&dest_url)?.0)
        }
        _ => None,
    };
    Parser::new(markdown).filter_map(address).collect()
}

/// Gives links new addresses, and leaves every other byte alone. `None` keeps a link as it is.
pub fn readdress(
    markdown: &str,
    mut new_address: impl FnMut(ItemLink) -> Option<String>,
) -> String {
    let mut open: Vec<OpenLink> = Vec::new();
    let mut edits: Vec<Replacement> = Vec::new();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_WIKILINKS).into_offset_iter() {
        if let Some(link) = OpenLink::opened_by(&event, range.start) {
            open.push(link);
            continue;
        }
        if matches!(event, Event::End(TagEnd::Link | TagEnd::Image)) {
            let Some(link) = open.pop() else { continue };
            if let Some(address) = new_address(link.as_item_link()) {
                edits.extend(link.replacement(markdown, range.clone(), &address));
            }
        }
        for link in &mut open {
            link.words_end = link.words_end.max(range.end);
        }
    }
    apply(markdown, edits)
}

/// A range of the Markdown, and the text that takes its place.
type Replacement = (Range<usize>, String);

/// A link or an image whose end the parser has not reached.
struct OpenLink<'a> {
    link_type: LinkType,
    address: CowStr<'a>,
    title: CowStr<'a>,
    is_image: bool,
    /// Where its words end so far.
    words_end: usize,
}

impl<'a> OpenLink<'a> {
    fn opened_by(event: &Event<'a>, start: usize) -> Option<OpenLink<'a>> {
        let Event::Start(tag) = event else {
            return None;
        };
        let (Tag::Link {
            link_type,
            dest_url,
            title,
            ..
        }
        | Tag::Image {
            link_type,
            dest_url,
            title,
            ..
        }) = tag
        else {
            return None;
        };
        let is_image = matches!(tag, Tag::Image { .. });
        let opening = if is_image { "![" } else { "[" };
        Some(OpenLink {
            link_type: *link_type,
            address: dest_url.clone(),
            title: title.clone(),
            is_image,
            words_end: start + opening.len(),
        })
    }

    fn as_item_link(&self) -> ItemLink<'_> {
        ItemLink {
            address: self.address.trim_end_matches('\\'),
            is_wiki: matches!(self.link_type, LinkType::WikiLink { .. }),
        }
    }

    /// What points this link, which covers `range`, at `address`. A bare address stays as it is.
    fn replacement(
        &self,
        markdown: &str,
        range: Range<usize>,
        address: &str,
    ) -> Option<Replacement> {
        match self.link_type {
            LinkType::Autolink | LinkType::Email => None,
            LinkType::WikiLink { .. } => Some(self.replace_wiki_link(markdown, range, address)),
            _ => Some(self.replace_address(markdown, range, address)),
        }
    }

    /// Writes the whole of a wiki link as an ordinary one.
    fn replace_wiki_link(&self, markdown: &str, range: Range<usize>, address: &str) -> Replacement {
        let written = &markdown[range.clone()];
        let inside = written.trim_matches(['!', '[', ']']);
        let words = inside.rsplit('|').next().unwrap_or_default();
        let end = if written.ends_with("]]") {
            range.end
        } else {
            // The parser's range may stop short of the last bracket.
            let last = range.end - 1;
            let after_brackets = markdown[last..]
                .find(|c| c != ']')
                .map_or(markdown.len(), |at| last + at);
            after_brackets.min(range.end + 1)
        };
        // A note that is embedded becomes a link to it.
        let is_image = self.is_image && files::is_attachment(self.as_item_link().address);
        let bang = if is_image { "!" } else { "" };
        (range.start..end, format!("{bang}[{words}]({address})"))
    }

    /// Replaces what follows the link's words.
    fn replace_address(&self, markdown: &str, range: Range<usize>, address: &str) -> Replacement {
        let title = if self.title.is_empty() {
            String::new()
        } else {
            format!(" \"{}\"", self.title.replace('"', "\\\""))
        };
        let mut end = range.end;
        if self.link_type == LinkType::Collapsed && markdown[end..].starts_with("[]") {
            end += "[]".len();
        }
        (self.words_end..end, format!("]({address}{title})"))
    }
}

/// Of two replacements that overlap, only the earlier is made.
fn apply(markdown: &str, mut edits: Vec<Replacement>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut out = String::new();
    let mut done = 0;
    for (range, replacement) in edits {
        if range.start >= done && range.start <= range.end {
            out.extend([&markdown[done..range.start], &replacement]);
            done = range.end;
        }
    }
    out + &markdown[done..]
}
