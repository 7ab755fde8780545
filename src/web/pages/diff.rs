//! The difference between two texts, word by word.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use super::verbatim;

/// Lines kept on each side of a change.
const CONTEXT: usize = 2;
/// After this the rest is shown as replaced.
const PATIENCE: Duration = Duration::from_millis(200);

/// Runs of text, each `same`, `removed`, `added`, or a `gap` where unchanged lines are left out.
pub fn runs(before: &str, after: &str) -> Vec<Value> {
    let [before, after] = [before, after].map(|text| {
        if text.is_empty() {
            String::new()
        } else {
            format!("{text}\n")
        }
    });
    let deadline = Instant::now() + PATIENCE;
    let lines = TextDiff::configure()
        .deadline(deadline)
        .diff_lines(&before, &after);
    let [old, new] = [&before, &after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut runs: Vec<(&str, String)> = Vec::new();
    let mut add = |kind, text: &str| match runs.last_mut() {
        Some((last, run)) if *last == kind => run.push_str(text),
        _ => runs.push((kind, text.into())),
    };
    for (number, group) in lines.grouped_ops(CONTEXT).iter().enumerate() {
        if number > 0 {
            add("gap", "⋯");
        }
        for step in group {
            let [old, new] = [(&old, step.old_range()), (&new, step.new_range())]
                .map(|(lines, range)| lines.get(range).unwrap_or_default().concat());
            for word in TextDiff::configure()
                .deadline(deadline)
                .diff_unicode_words(&old, &new)
                .iter_all_changes()
            {
                add(
                    match word.tag() {
                        ChangeTag::Equal => "same",
                        ChangeTag::Delete => "removed",
                        ChangeTag::Insert => "added",
                    },
                    word.value(),
                );
            }
        }
    }
    let mut shown = Vec::new();
    let mut previous = "";
    for (kind, text) in joined(runs) {
        // A line break that is all of a change would otherwise show as nothing.
        let is_blank_change = matches!(kind, "added" | "removed") && text.trim().is_empty();
        let text = if is_blank_change {
            text.replace('\n', "↵\n")
        } else {
            text
        };
        let replaces = (previous, kind) == ("removed", "added");
        shown.push(json!({ "kind": kind, "text": verbatim::reveal(&text), "replaces": replaces }));
        previous = kind;
    }
    shown
}

/// Changed words with only a space between them read better as one phrase struck out and one
/// written in.
fn joined(runs: Vec<(&str, String)>) -> Vec<(&str, String)> {
    let mut out = Vec::new();
    let mut removed = String::new();
    let mut added = String::new();
    for (kind, text) in runs.into_iter().chain([("same", String::new())]) {
        match kind {
            "removed" => removed += &text,
            "added" => added += &text,
            _ if text == " " && !removed.is_empty() && !added.is_empty() => {
                [&mut removed, &mut added]
                    .into_iter()
                    .for_each(|run| run.push(' '))
            }
            _ => out.extend([
                ("removed", std::mem::take(&mut removed)),
                ("added", std::mem::take(&mut added)),
                (kind, text),
            ]),
        }
    }
    out.retain(|(_, text)| !text.is_empty());
    out
}
