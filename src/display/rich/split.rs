//! Cuts long text into parts at sensible places. A style that crosses a cut goes on in the next
//! part.

use super::{RichText, Span};
use crate::text;

impl RichText {
    /// Parts of at most `units` UTF-16 units and about `max_spans` spans. Only white space at a cut
    /// is lost.
    pub fn split(&self, units: usize, max_spans: usize) -> Vec<RichText> {
        let mut parts = Vec::new();
        let mut start = 0;
        let mut open = Vec::<&Span>::new();
        let mut ahead = &self.spans[..];
        while start < self.text.len() {
            let first_extra_span = ahead
                .get(max_spans)
                .map(|span| span.range.start)
                .filter(|at| *at > start);
            let rest = &self.text[start..];
            let room = bytes_that_fit(rest, units)
                .min(first_extra_span.map_or(usize::MAX, |at| at - start));
            let length = if room == rest.len() {
                room
            } else {
                best_cut(rest, room)
            };
            let end = start + length;

            let (begun, later) =
                ahead.split_at(ahead.partition_point(|span| span.range.start < end));
            open.extend(begun);
            parts.extend(self.part(start, end, &open));
            open.retain(|span| span.range.end > end);
            start = end;
            ahead = later;
        }
        parts
    }

    fn part(&self, start: usize, end: usize, spans: &[&Span]) -> Option<RichText> {
        let text = self.text[start..end].trim_start_matches('\n');
        let start = end - text.len();
        let text = text.trim_end();
        let within = |span: &&Span| {
            let range = span.range.start.saturating_sub(start)
                ..span.range.end.saturating_sub(start).min(text.len());
            (!range.is_empty()).then(|| Span {
                range,
                style: span.style.clone(),
            })
        };
        (!text.is_empty()).then(|| RichText {
            text: text.into(),
            spans: spans.iter().filter_map(within).collect(),
        })
    }
}

/// How many bytes of `text` fit in `units`.
fn bytes_that_fit(text: &str, units: usize) -> usize {
    let mut used = 0;
    for (at, c) in text.char_indices() {
        used += c.len_utf16();
        if used > units {
            return at;
        }
    }
    text.len()
}

/// The best place to cut within `room` bytes: a paragraph, a line, a sentence, a word, a character.
fn best_cut(text: &str, room: usize) -> usize {
    let window = text::head(text, room);
    let after = |mark: &&str| {
        window
            .rfind(mark)
            .filter(|at| *at >= room / 2)
            .map(|at| at + mark.len())
    };
    ["\n\n", "\n", ". ", " "]
        .iter()
        .find_map(after)
        .unwrap_or(window.len())
}
