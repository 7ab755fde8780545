//! What a change has held that must not leave it unseen. An agent's amendments of its own words
//! leave no trace.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{EditorContent, ItemContent};

/// The lines of a change that its card names once they are no longer in it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DisplacedLines {
    /// The title that a reviewer has written.
    title: Option<String>,
    /// The lines that a reviewer has written.
    reviewed: Vec<String>,
    /// The lines that clashed with someone else's when a stale change was redone.
    set_aside: Vec<String>,
}

impl DisplacedLines {
    /// A reviewer was shown `start`, and has made it `typed`.
    pub(super) fn note_review(&mut self, start: &EditorContent, typed: &EditorContent) {
        let shown: HashSet<&str> = start.content.lines().collect();
        let kept: HashSet<&str> = typed.content.lines().collect();
        self.reviewed
            .retain(|line| kept.contains(line.as_str()) || !shown.contains(line.as_str()));
        add_distinct(
            &mut self.reviewed,
            typed.content.lines().filter(|line| !shown.contains(line)),
        );
        if typed.title != start.title {
            self.title = Some(typed.title.clone());
        }
    }

    pub(super) fn note_set_aside(&mut self, lines: Vec<&str>) {
        let reviewed: HashSet<&str> = self.reviewed.iter().map(String::as_str).collect();
        add_distinct(
            &mut self.set_aside,
            lines.into_iter().filter(|line| !reviewed.contains(line)),
        );
    }

    /// The agent has written its whole text anew.
    pub(super) fn forget_set_aside(&mut self) {
        self.set_aside.clear();
    }

    /// What a reviewer wrote that the item would not have.
    pub fn lost_from_review(&self, doc: &ItemContent) -> Vec<&str> {
        let title = self.title.as_deref().filter(|title| *title != doc.title);
        title
            .into_iter()
            .chain(missing(&self.reviewed, doc))
            .collect()
    }

    /// What was set aside and has not been written again.
    pub fn lost_in_redoing(&self, doc: &ItemContent) -> Vec<&str> {
        missing(&self.set_aside, doc)
    }
}

fn add_distinct<'a>(known: &mut Vec<String>, lines: impl Iterator<Item = &'a str>) {
    let mut seen: HashSet<String> = known.iter().cloned().collect();
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let is_new = seen.insert(line.into());
        if is_new {
            known.push(line.into());
        }
    }
}

fn missing<'a>(lines: &'a [String], doc: &ItemContent) -> Vec<&'a str> {
    let present: HashSet<&str> = doc.content.lines().filter(|_| !doc.deleted).collect();
    lines
        .iter()
        .map(String::as_str)
        .filter(|line| !present.contains(line))
        .collect()
}
