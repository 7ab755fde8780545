//! `MEMORY.md` and `USER.md` as facts: one for each paragraph, item or row, under its heading.

use std::mem::take;

use anyhow::Result;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::{Move, report::MovedThing};
use crate::{
    attention::Chat,
    chat::memory::{MAX_MEMORY_CHARS, Memory},
    store::Tx,
    text,
};

/// How the passages begin with which OpenClaw explains a new `USER.md` to its model.
const TEMPLATE: [&str; 11] = [
    "Store stable user",
    "Use one directive",
    "Begin each directive",
    "Record the observation",
    "When a preference changes",
    "Keep stable communication",
    "Save this file",
    "Replace the example",
    "Agent workspace",
    "Learn about the person",
    "The more you know",
];
const MAX_PREFIX: usize = 120;

impl Move<'_> {
    /// The newest facts are the ones in the prompt, so those about the person go last.
    pub(super) async fn take_facts(&mut self, tx: &mut Tx, chat: &Chat) -> Result<()> {
        let mut facts = Vec::new();
        for name in ["MEMORY.md", "USER.md"] {
            let text = self.without_keys(name)?;
            let found = facts_in(&text);
            if found.is_empty() && !text.is_empty() {
                self.report
                    .left(MovedThing::File, name, msg!("openclaw-blank"));
            }
            facts.extend(found);
        }
        let added = Memory::add_all(tx, chat, &facts).await?;
        self.report
            .counted(MovedThing::Facts, added, facts.len() - added);
        Ok(())
    }
}

#[derive(Default)]
struct FactReader {
    facts: Vec<String>,
    /// The headings above the passage, with their levels. A file's title is not among them.
    headings: Vec<(HeadingLevel, String)>,
    /// What each list or table around the passage stands under.
    parents: Vec<String>,
    passage: String,
    /// The paragraph just read, if a list after it would belong to it.
    lead: String,
    /// A comment has said that the next passage no longer holds, or is only an example.
    skips_next: bool,
}

fn facts_in(markdown: &str) -> Vec<String> {
    // The template's hints, such as `_(optional)_`, stand where a value would.
    let hint = pattern!(r"(?m)(^[ \t]*|:\**[ \t]+)[_*]\([^\n]*\)[_*][ \t]*$");
    let markdown = hint.replace_all(markdown, "$1");
    let on_one_line = |comment: &regex::Captures| comment[0].replace('\n', " ");
    let markdown = pattern!(r"(?s)<!--.*?-->").replace_all(&markdown, on_one_line);
    let mut reader = FactReader::default();
    Parser::new_ext(&markdown, Options::ENABLE_TABLES).for_each(|event| reader.read(event));
    reader.facts
}

impl FactReader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(words) | Event::Code(words) => self.passage += &words,
            Event::SoftBreak | Event::HardBreak => self.passage.push(' '),
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.contains("://") => {
                self.passage += &format!("{dest_url} ");
            }
            Event::Html(html) | Event::InlineHtml(html) if html.starts_with("<!--") => {
                self.skips_next = html.contains("superseded") || html.contains("YYYY");
                self.passage += html.split_once("-->").map_or("", |(_, after)| after);
            }
            Event::Html(html) | Event::InlineHtml(html) => self.passage += &html,
            Event::End(TagEnd::TableCell) => self.passage += "; ",
            Event::End(TagEnd::TableHead) => {
                let columns = take(&mut self.passage);
                self.parents.push(columns.trim_end_matches("; ").into());
            }
            Event::End(TagEnd::Heading(level)) => self.end_heading(level),
            Event::Start(Tag::List(_)) => {
                let parent = take(&mut self.lead) + &self.passage;
                self.end_passage();
                self.parents.push(parent);
            }
            Event::End(TagEnd::List(_) | TagEnd::Table) => drop(self.parents.pop()),
            Event::End(TagEnd::Paragraph) => {
                let leads = !self.parents.is_empty() || self.passage.trim_end().ends_with(':');
                self.lead = if leads {
                    self.passage.clone()
                } else {
                    String::new()
                };
                self.end_passage();
            }
            Event::End(TagEnd::Item | TagEnd::TableRow | TagEnd::CodeBlock | TagEnd::HtmlBlock) => {
                self.lead.clear();
                self.end_passage();
            }
            _ => {}
        }
    }

    fn end_heading(&mut self, level: HeadingLevel) {
        let heading = take(&mut self.passage);
        self.lead.clear();
        self.headings.retain(|(above, _)| *above < level);
        let is_title = level == HeadingLevel::H1 && self.facts.is_empty();
        if !is_title && heading != "Directives" {
            self.headings.push((level, heading));
        }
    }

    /// Keeps the passage, after all that it stands under.
    fn end_passage(&mut self) {
        let passage = take(&mut self.passage);
        let passage = passage.trim().trim_end_matches(';');
        if passage.is_empty() || take(&mut self.skips_next) {
            return;
        }
        let is_template = passage.contains("YYYY-MM-DD | status")
            || TEMPLATE.iter().any(|start| passage.starts_with(start));
        // An empty field, or the lead of a list, whose items each repeat it.
        let is_label = passage.ends_with(':') && passage.chars().count() < MAX_PREFIX / 2;
        if is_template || is_label {
            return;
        }
        let headings = self.headings.iter().map(|(_, heading)| heading);
        let above: Vec<&str> = headings
            .chain(&self.parents)
            .map(|words| words.trim().trim_end_matches(':'))
            .filter(|words| !words.is_empty())
            .collect();
        let prefix = match text::line(&above.join(": "), MAX_PREFIX) {
            none if none.is_empty() => none,
            above => above + ": ",
        };
        let parts = in_parts(passage, MAX_MEMORY_CHARS - prefix.chars().count());
        self.facts
            .extend(parts.iter().map(|part| format!("{prefix}{part}")));
    }
}

/// Splits a passage between its words into parts of at most `limit` characters.
fn in_parts(passage: &str, limit: usize) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for word in passage.split_whitespace() {
        let letters: Vec<char> = word.chars().collect();
        for piece in letters.chunks(limit) {
            match parts.last_mut() {
                Some(last) if last.chars().count() + piece.len() < limit => {
                    last.push(' ');
                    last.extend(piece);
                }
                _ => parts.push(piece.iter().collect()),
            }
        }
    }
    parts
}
