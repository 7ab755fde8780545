//! Markdown to [`RichText`]. HTML in it stays text.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use url::Url;

use super::{RichText, Style, table};

/// Deeper lists are not indented further.
const MAX_INDENT: usize = 6;

impl RichText {
    pub fn from_markdown(markdown: &str) -> RichText {
        RichText::with_pages(markdown, None)
    }

    /// A link such as `kb:12` leads to that page of the web view at `hub`.
    pub fn with_pages(markdown: &str, hub: Option<&Url>) -> RichText {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let mut events = Parser::new_ext(markdown, options)
            .into_offset_iter()
            .map(|(event, range)| adjust(event, &markdown[..range.start], hub));
        let mut writer = RichWriter::default();
        while let Some(event) = events.next() {
            if let Event::Start(Tag::Table(_)) = event {
                writer.start_block();
                let table = events
                    .by_ref()
                    .take_while(|event| *event != Event::End(TagEnd::Table));
                table::write(&mut writer.rich, table);
            } else {
                writer.write(event);
            }
        }
        let mut rich = writer.rich;
        rich.text.truncate(rich.text.trim_end_matches('\n').len());
        rich.spans
            .sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
        rich
    }
}

/// Keeps the stars of `2*3*4` as text, and points a `kb:` link at the web view. `before` is the
/// Markdown up to the event.
fn adjust<'a>(mut event: Event<'a>, before: &str, hub: Option<&Url>) -> Event<'a> {
    let is_emphasis = matches!(
        event,
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
    );
    if is_emphasis && before.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return Event::Text("*".into());
    }
    if let Event::Start(Tag::Link { dest_url, .. }) = &mut event
        && let Some(hub) = hub
        && let Some(address) = page_address(dest_url, hub)
    {
        *dest_url = address.into();
    }
    event
}

/// Builds rich text from the events of a Markdown parser.
#[derive(Default)]
struct RichWriter {
    rich: RichText,
    /// Each open tag: where its text starts, and what closing it does.
    open: Vec<(usize, Closing)>,
    /// The kinds of style that are open. Telegram lets none of them nest in itself.
    styles: Vec<std::mem::Discriminant<Style>>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// Where the latest list item's text starts.
    item_start: Option<usize>,
}

/// What the end of a tag does.
enum Closing {
    Nothing,
    Style(Style),
    List,
    /// A link that Telegram would drop or refuse: its address is written out.
    Address(String),
}

impl RichWriter {
    fn write(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open_tag(tag),
            Event::End(_) => self.close_tag(),
            Event::Code(code) if self.styles.is_empty() => {
                self.rich.push_styled(&code, Style::Code)
            }
            // Code may not stand inside other formatting.
            Event::Code(text) | Event::Text(text) | Event::Html(text) => {
                self.rich.text.push_str(&text)
            }
            Event::InlineHtml(html) => self.rich.text.push_str(&html),
            Event::SoftBreak | Event::HardBreak => self.rich.text.push('\n'),
            Event::TaskListMarker(done) => {
                self.rich.text.push_str(if done { "✓ " } else { "○ " })
            }
            Event::Rule => {
                self.start_block();
                self.rich.text.push_str("———");
            }
            Event::FootnoteReference(_) | Event::InlineMath(_) | Event::DisplayMath(_) => {}
        }
    }

    fn open_tag(&mut self, tag: Tag) {
        let mut closing = self.start(tag);
        if let Closing::Style(style) = &closing {
            let kind = std::mem::discriminant(style);
            if self.styles.contains(&kind) {
                closing = Closing::Nothing;
            } else {
                self.styles.push(kind);
            }
        }
        self.open.push((self.rich.text.len(), closing));
    }

    /// Writes what comes before a tag's text, and returns what closing it will do.
    fn start(&mut self, tag: Tag) -> Closing {
        use Tag::*;
        if matches!(
            tag,
            Paragraph | Heading { .. } | BlockQuote(_) | CodeBlock(_) | HtmlBlock | List(_)
        ) {
            self.start_block();
        }
        match tag {
            Heading { .. } | Strong => Closing::Style(Style::Bold),
            Emphasis => Closing::Style(Style::Italic),
            Strikethrough => Closing::Style(Style::Struck),
            BlockQuote(_) => Closing::Style(Style::Quote),
            CodeBlock(CodeBlockKind::Indented) => Closing::Style(Style::Block(None)),
            CodeBlock(CodeBlockKind::Fenced(info)) => {
                let language = info
                    .split_whitespace()
                    .next()
                    .filter(|name| name.len() <= 32);
                Closing::Style(Style::Block(language.map(Into::into)))
            }
            Link { dest_url, .. } | Image { dest_url, .. } => match Url::parse(&dest_url) {
                Ok(url) if opens_in_telegram(&url) => Closing::Style(Style::Link(url)),
                _ => Closing::Address(dest_url.into_string()),
            },
            List(first) => {
                self.lists.push(first);
                Closing::List
            }
            Item => {
                self.start_item();
                Closing::Nothing
            }
            _ => Closing::Nothing,
        }
    }

    fn close_tag(&mut self) {
        let Some((start, closing)) = self.open.pop() else {
            return;
        };
        match closing {
            Closing::Nothing => {}
            Closing::List => {
                self.lists.pop();
            }
            Closing::Address(address)
                if address.is_empty() || self.rich.text[start..] == address => {}
            Closing::Address(address) => self.rich.text.push_str(&format!(" ({address})")),
            Closing::Style(style) => {
                self.styles.pop();
                if let Style::Link(url) = &style
                    && start == self.rich.text.len()
                {
                    self.rich.text.push_str(url.as_str());
                }
                self.rich.style_from(start, style);
            }
        }
    }

    /// Starts a block: on a new line inside a list, after an empty one elsewhere.
    fn start_block(&mut self) {
        if self.item_start != Some(self.rich.text.len()) {
            self.break_lines(if self.lists.is_empty() { 2 } else { 1 });
        }
    }

    fn break_lines(&mut self, wanted: usize) {
        let text = &mut self.rich.text;
        if !text.is_empty() {
            let present = text
                .bytes()
                .rev()
                .take(wanted)
                .take_while(|byte| *byte == b'\n')
                .count();
            text.push_str(&"\n".repeat(wanted - present));
        }
    }

    fn start_item(&mut self) {
        self.break_lines(1);
        let depth = self.lists.len().saturating_sub(1).min(MAX_INDENT);
        self.rich.text.push_str(&"   ".repeat(depth));
        match self.lists.last_mut() {
            Some(Some(number)) => {
                self.rich.text.push_str(&format!("{number}. "));
                *number += 1;
            }
            _ => self.rich.text.push_str("• "),
        }
        self.item_start = Some(self.rich.text.len());
    }
}

fn page_address(link: &str, hub: &Url) -> Option<String> {
    let page = link.strip_prefix("kb:")?;
    let id = page.split('#').next()?;
    id.parse::<u64>()
        .is_ok()
        .then(|| format!("{hub}pages/{page}"))
}

fn opens_in_telegram(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.host_str().is_some_and(|host| host.contains('.'))
}
