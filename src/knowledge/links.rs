//! Links between items, which are written `[words](kb:12)`.

use std::{collections::BTreeSet, ops::Range};

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::store::ids::ItemId;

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

/// What is inside code is no link.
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
    // Each open link, with where its words end so far.
    let mut open: Vec<(Tag, usize)> = Vec::new();
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_WIKILINKS).into_offset_iter() {
        match event {
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                let opening = if matches!(tag, Tag::Image { .. }) {
                    "!["
                } else {
                    "["
                };
                open.push((tag, range.start + opening.len()));
                continue;
            }
            Event::End(end @ (TagEnd::Link | TagEnd::Image)) => {
                let Some((
                    Tag::Link {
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
                    },
                    words_end,
                )) = open.pop()
                else {
                    continue;
                };
                let is_wiki = matches!(link_type, LinkType::WikiLink { .. });
                let is_bare = matches!(link_type, LinkType::Autolink | LinkType::Email);
                match new_address(ItemLink {
                    address: dest_url.trim_end_matches('\\'),
                    is_wiki,
                })
                .filter(|_| !is_bare)
                {
                    Some(address) if is_wiki => {
                        let words = markdown[range.clone()]
                            .trim_matches(['!', '[', ']'])
                            .rsplit('|')
                            .next()
                            .unwrap_or_default();
                        let end_of_link = markdown[range.end - 1..]
                            .find(|c| c != ']')
                            .map_or(markdown.len(), |at| range.end - 1 + at)
                            .min(range.end + 1);
                        let whole = if markdown[range.clone()].ends_with("]]") {
                            range.clone()
                        } else {
                            range.start..end_of_link
                        };
                        // A note that is embedded becomes a link to it.
                        let is_image = end == TagEnd::Image
                            && super::files::is_kept(dest_url.trim_end_matches('\\'));
                        edits.push((
                            whole,
                            format!("{}[{words}]({address})", if is_image { "!" } else { "" }),
                        ));
                    }
                    Some(address) => {
                        let title = if title.is_empty() {
                            String::new()
                        } else {
                            format!(" \"{}\"", title.replace('"', "\\\""))
                        };
                        let collapsed = if link_type == LinkType::Collapsed
                            && markdown[range.end..].starts_with("[]")
                        {
                            2
                        } else {
                            0
                        };
                        edits.push((
                            words_end..range.end + collapsed,
                            format!("]({address}{title})"),
                        ));
                    }
                    None => {}
                }
            }
            _ => {}
        }
        open.iter_mut()
            .for_each(|(_, words_end)| *words_end = range.end.max(*words_end));
    }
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
