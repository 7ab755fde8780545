//! Formatted text with no markup in it: the characters a person sees, and styles over ranges of
//! them. Nothing in the text can be mistaken for formatting, and any cut of it is still valid.

mod markdown;
mod split;
mod table;

use std::ops::Range;

/// Plain characters, and the styles over them in the order in which they start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RichText {
    pub text: String,
    pub spans: Vec<Span>,
}

/// One style over a range of the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// The range, in bytes.
    pub range: Range<usize>,
    pub style: Style,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Style {
    Bold,
    Italic,
    Struck,
    Code,
    /// A block of code, with its language.
    Block(Option<String>),
    Quote,
    Link(url::Url),
}

impl RichText {
    fn push_styled(&mut self, text: &str, style: Style) {
        let start = self.text.len();
        self.text.push_str(text);
        self.style_from(start, style);
    }

    /// Styles everything from `start` on, leaving out the line breaks at its end.
    fn style_from(&mut self, start: usize, style: Style) {
        let end = self.text.trim_end_matches('\n').len();
        if end > start {
            self.spans.push(Span {
                range: start..end,
                style,
            });
        }
    }

    pub fn links(&self) -> impl Iterator<Item = &url::Url> {
        self.spans.iter().filter_map(|span| {
            if let Style::Link(url) = &span.style {
                Some(url)
            } else {
                None
            }
        })
    }

    /// The text with each link's address written out, for a place that shows no formatting.
    pub fn plain(&self) -> String {
        let mut out = String::new();
        let mut done = 0;
        for span in &self.spans {
            if let Style::Link(url) = &span.style
                && span.range.start >= done
                && self.text[span.range.clone()].trim_end_matches('/')
                    != url.as_str().trim_end_matches('/')
            {
                out.push_str(&format!("{} ({url})", &self.text[done..span.range.end]));
                done = span.range.end;
            }
        }
        out + &self.text[done..]
    }
}
