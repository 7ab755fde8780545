//! The difference between two texts, word by word.

use std::{
    mem,
    time::{Duration, Instant},
};

use serde::Serialize;
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use super::verbatim;

/// How many lines are kept on each side of a change.
const CONTEXT: usize = 2;
/// After this long the rest is shown as replaced.
const TIME_LIMIT: Duration = Duration::from_millis(200);

/// What has happened to a stretch of text.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum SpanKind {
    Same,
    Removed,
    Added,
    /// Unchanged lines are left out here.
    Gap,
}

type Span = (SpanKind, String);

/// The spans of the difference, as `diff.html` takes them.
pub fn runs(before: &str, after: &str) -> Vec<Value> {
    let mut shown = Vec::new();
    let mut previous = None;
    for (kind, mut text) in join_phrases(word_spans(before, after)) {
        // A line break that is all of a change would otherwise show as nothing.
        if matches!(kind, SpanKind::Added | SpanKind::Removed) && text.trim().is_empty() {
            text = text.replace('\n', "↵\n");
        }
        let replaces = previous == Some(SpanKind::Removed) && kind == SpanKind::Added;
        shown.push(json!({ "kind": kind, "text": verbatim::reveal(&text), "replaces": replaces }));
        previous = Some(kind);
    }
    shown
}

/// Finds the lines that differ, and then the words that differ within them.
fn word_spans(before: &str, after: &str) -> Vec<Span> {
    let before = with_line_end(before);
    let after = with_line_end(after);
    let deadline = Instant::now() + TIME_LIMIT;
    let mut differ = TextDiff::configure();
    differ.deadline(deadline);
    let old_lines: Vec<&str> = before.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = after.split_inclusive('\n').collect();
    let groups = differ.diff_lines(&before, &after).grouped_ops(CONTEXT);
    let mut spans = Vec::new();
    for (number, group) in groups.iter().enumerate() {
        if number > 0 {
            append(&mut spans, SpanKind::Gap, "⋯");
        }
        for step in group {
            let old = old_lines.get(step.old_range()).unwrap_or_default().concat();
            let new = new_lines.get(step.new_range()).unwrap_or_default().concat();
            for word in differ.diff_unicode_words(&old, &new).iter_all_changes() {
                let kind = match word.tag() {
                    ChangeTag::Equal => SpanKind::Same,
                    ChangeTag::Delete => SpanKind::Removed,
                    ChangeTag::Insert => SpanKind::Added,
                };
                append(&mut spans, kind, word.value());
            }
        }
    }
    spans
}

fn with_line_end(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("{text}\n")
    }
}

fn append(spans: &mut Vec<Span>, kind: SpanKind, text: &str) {
    match spans.last_mut() {
        Some((last, span)) if *last == kind => span.push_str(text),
        _ => spans.push((kind, text.into())),
    }
}

/// Changed words with only a space between them read better as one phrase struck out and one
/// written in.
fn join_phrases(spans: Vec<Span>) -> Vec<Span> {
    let mut joined = Vec::new();
    let mut removed = String::new();
    let mut added = String::new();
    for (kind, text) in spans {
        match kind {
            SpanKind::Removed => removed += &text,
            SpanKind::Added => added += &text,
            SpanKind::Same if text == " " && !removed.is_empty() && !added.is_empty() => {
                removed.push(' ');
                added.push(' ');
            }
            SpanKind::Same | SpanKind::Gap => {
                joined.push((SpanKind::Removed, mem::take(&mut removed)));
                joined.push((SpanKind::Added, mem::take(&mut added)));
                joined.push((kind, text));
            }
        }
    }
    joined.push((SpanKind::Removed, removed));
    joined.push((SpanKind::Added, added));
    joined.retain(|(_, text)| !text.is_empty());
    joined
}
