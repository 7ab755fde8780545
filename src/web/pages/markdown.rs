//! Markdown as HTML. Markup in it stays text, only the project's own images are loaded, and a link
//! leads to the web, to mail, to an item or to a section.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use pulldown_cmark::{Alignment, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

use super::{verbatim, view};
use crate::{hub::Hub, knowledge::links, store::ids::ItemId, text};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

/// An item's text, for reading.
pub fn page(hub: &Hub, id: ItemId, source: &str) -> String {
    HtmlRenderer::new(hub, id, source, None).render()
}

/// A text under review, which also shows what formatting would leave out.
/// A link to one of the `proposed` items leads to its change on the same card.
pub fn preview(hub: &Hub, id: ItemId, source: &str, proposed: &BTreeSet<ItemId>) -> String {
    HtmlRenderer::new(hub, id, source, Some(proposed)).render()
}

/// Whether an address is one of the web or of mail.
pub fn leads_out(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

/// Rewrites the parser's events into those that are safe to write out.
struct HtmlRenderer<'a> {
    root: String,
    id: ItemId,
    source: &'a str,
    /// The items of the same proposal. It is present only under review.
    proposed: Option<&'a BTreeSet<ItemId>>,
    events: Vec<Event<'a>>,
    /// What ends each link or image that is open.
    link_ends: Vec<Option<Event<'a>>>,
    /// How many headings have had each anchor.
    anchors: HashMap<String, usize>,
    table: TablePosition,
    /// How much of the source has been accounted for.
    done: usize,
}

/// Where the renderer is in a table.
#[derive(Default)]
struct TablePosition {
    alignments: Vec<Alignment>,
    is_head: bool,
    column: usize,
    row_end: usize,
}

impl<'a> HtmlRenderer<'a> {
    fn new(
        hub: &Hub,
        id: ItemId,
        source: &'a str,
        proposed: Option<&'a BTreeSet<ItemId>>,
    ) -> HtmlRenderer<'a> {
        HtmlRenderer {
            root: view::path(hub, ""),
            id,
            source,
            proposed,
            events: Vec::new(),
            link_ends: Vec::new(),
            anchors: HashMap::new(),
            table: TablePosition::default(),
            done: 0,
        }
    }

    fn render(mut self) -> String {
        for (event, range) in Parser::new_ext(self.source, OPTIONS).into_offset_iter() {
            self.account_for(&event, &range);
            self.add(event, range);
        }
        self.show_definitions_before(self.source.len());
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, self.events.into_iter());
        if self.proposed.is_some() {
            verbatim::reveal(&html)
        } else {
            html
        }
    }

    fn add(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Html(tag) | Event::InlineHtml(tag)
                if pattern!(r"(?i)^<br ?/?>\s*$").is_match(&tag) =>
            {
                self.events.push(Event::HardBreak)
            }
            Event::Html(text) | Event::InlineHtml(text) => self.events.push(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => self.markup("<p class=\"raw\">"),
            Event::End(TagEnd::HtmlBlock) => self.markup("</p>"),
            Event::SoftBreak => self.events.push(Event::HardBreak),

            Event::Start(Tag::Image {
                dest_url,
                title,
                id,
                link_type,
            }) if let Some((file, _)) = links::target(&dest_url) => {
                let dest_url = format!("{}files/{file}", self.root).into();
                self.events.push(Event::Start(Tag::Image {
                    dest_url,
                    title,
                    id,
                    link_type,
                }));
                self.link_ends.push(Some(Event::End(TagEnd::Image)));
            }
            Event::Start(Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            }) => self.open_link(&format!("mailto:{dest_url}")),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.open_link(&dest_url)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                self.events.extend(self.link_ends.pop().flatten())
            }

            Event::Start(Tag::Heading {
                level,
                classes,
                attrs,
                ..
            }) => {
                let id = Some(self.heading_anchor(range).into());
                self.events.push(Event::Start(Tag::Heading {
                    level,
                    id,
                    classes,
                    attrs,
                }));
            }
            Event::FootnoteReference(name) => {
                let anchor = self.note_anchor(&name);
                self.events.push(Event::FootnoteReference(anchor));
            }
            Event::Start(Tag::FootnoteDefinition(name)) => {
                let definition = Tag::FootnoteDefinition(self.note_anchor(&name));
                self.events.push(Event::Start(definition));
            }

            event => self.add_table_part(event, range),
        }
    }

    /// Any event that is no part of a table is kept as it is.
    fn add_table_part(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Start(Tag::Table(alignments)) => {
                self.table.alignments = alignments;
                self.markup("<div class=\"scrolls\"><table>");
            }
            Event::End(TagEnd::Table) => self.markup("</table></div>"),
            Event::Start(tag @ (Tag::TableHead | Tag::TableRow)) => {
                self.table.is_head = tag == Tag::TableHead;
                self.table.column = 0;
                self.table.row_end = range.end;
                self.markup("<tr>");
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => self.markup("</tr>"),
            Event::Start(Tag::TableCell) => self.open_cell(),
            Event::End(TagEnd::TableCell) => self.close_cell(range.end),

            event => self.events.push(event),
        }
    }

    fn markup(&mut self, html: impl Into<CowStr<'a>>) {
        self.events.push(Event::InlineHtml(html.into()));
    }

    /// A link that leads nowhere allowed keeps its words, and under review its address too.
    fn open_link(&mut self, address: &str) {
        let Some(destination) = self.destination(address) else {
            let is_under_review = self.proposed.is_some();
            let end = is_under_review.then(|| Event::Text(format!(" ({address})").into()));
            self.link_ends.push(end);
            return;
        };
        let title = address.to_owned().into();
        let link = Tag::Link {
            link_type: LinkType::Inline,
            dest_url: destination.into(),
            title,
            id: "".into(),
        };
        self.events.push(Event::Start(link));
        self.link_ends.push(Some(Event::End(TagEnd::Link)));
    }

    fn destination(&self, address: &str) -> Option<String> {
        match links::target(address) {
            Some((item, _)) if self.proposed.is_some_and(|ids| ids.contains(&item)) => {
                Some(format!("#change-{item}"))
            }
            Some((item, "")) => Some(format!("{}{}", self.root, item.page())),
            Some((item, section)) => Some(format!(
                "{}{}#{}",
                self.root,
                item.page(),
                anchor(item, section)
            )),
            None if address.starts_with('#') => Some(format!("#{}", anchor(self.id, address))),
            None => leads_out(address).then(|| address.to_owned()),
        }
    }

    /// A repeated heading is numbered from its second time, as `#notes-1` expects.
    fn heading_anchor(&mut self, range: Range<usize>) -> String {
        let words = pattern!(r"\]\([^)]*\)").replace_all(&self.source[range], "");
        let plain = anchor(self.id, &words);
        let earlier = self.anchors.entry(plain.clone()).or_default();
        let numbered = if *earlier == 0 {
            plain
        } else {
            format!("{plain}{earlier}")
        };
        *earlier += 1;
        numbered
    }

    fn note_anchor(&self, name: &str) -> CowStr<'a> {
        let digest = text::digest(&name.to_lowercase());
        format!("item{}-note-{}", self.id, &digest[..8]).into()
    }

    /// Alignment is a class, since the content security policy allows no `style` attribute.
    fn open_cell(&mut self) {
        let class = match self.table.alignments.get(self.table.column) {
            Some(Alignment::Center) => " class=\"center\"",
            Some(Alignment::Right) => " class=\"right\"",
            _ => "",
        };
        let name = if self.table.is_head { "th" } else { "td" };
        self.markup(format!("<{name}{class}>"));
    }

    /// The cells that a row has beyond the table's columns go into its last one.
    fn close_cell(&mut self, end: usize) {
        self.table.column += 1;
        if self.table.column == self.table.alignments.len() {
            let rest = self.source.get(end..self.table.row_end).unwrap_or_default();
            let surplus = rest.trim_matches(|c: char| c == '|' || c.is_whitespace());
            if !surplus.is_empty() {
                self.events
                    .push(Event::Text(format!(" | {surplus}").into()));
            }
        }
        self.markup(if self.table.is_head { "</th>" } else { "</td>" });
    }

    /// The parser gives no event for a link's definition, so those are what lies between its
    /// events.
    fn account_for(&mut self, event: &Event, range: &Range<usize>) {
        let (start, end) = match event {
            Event::Start(Tag::List(_) | Tag::Item | Tag::BlockQuote(_)) => {
                (range.start, range.start)
            }
            Event::Start(Tag::FootnoteDefinition(_)) => {
                let label = self.source[range.clone()].find("]:").map_or(0, |at| at + 2);
                (range.start, range.start + label)
            }
            Event::End(_) => (range.end, range.end),
            _ => (range.start, range.end),
        };
        self.show_definitions_before(start);
        self.done = self.done.max(end);
    }

    fn show_definitions_before(&mut self, end: usize) {
        let between = self.source.get(self.done..end).unwrap_or_default();
        if self.proposed.is_some()
            && between.contains("]:")
            && let Some(start) = between.find('[')
        {
            self.markup("<p class=\"raw faint\">");
            self.events
                .push(Event::Text(between[start..].trim_end().into()));
            self.markup("</p>");
        }
    }
}

/// The id of a section. Only letters and digits count, since editors spell the rest of an anchor
/// differently.
fn anchor(item: ItemId, section: &str) -> String {
    let section = percent_encoding::percent_decode_str(section).decode_utf8_lossy();
    let letters: String = text::fold(&section)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    format!("item{item}-{letters}")
}
