//! The everyday requests in `data/answers.txt`, and whether a reply is the one that a request
//! should lead to.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::{
    engine::{ModelReply, ToolCall},
    text,
    triggers::phrase::{self, LocalNow},
    wording::locale::Language,
};

/// One request, with the first moves that count as right.
pub struct ScoreCase {
    pub request: &'static str,
    /// The message that the request replies to.
    pub quoted: Option<&'static str>,
    /// The right moves, as the file writes them.
    pub label: &'static str,
    /// Each right move: a tool, or `-` for plain text, and the arguments that it must have.
    accepted: Vec<(&'static str, Map<String, Value>)>,
}

pub fn all() -> Result<Vec<ScoreCase>> {
    let lines = include_str!("../../../data/answers.txt").lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| ScoreCase::read(line).context(line))
        .collect()
}

impl ScoreCase {
    fn read(line: &'static str) -> Option<ScoreCase> {
        let (request, label) = line.split_once(" => ")?;
        let reply = request
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] "));
        let answer = |answer: &'static str| {
            let (tool, arguments) = answer.split_once(' ').unwrap_or((answer, "{}"));
            Some((tool, serde_json::from_str(arguments).ok()?))
        };
        Some(ScoreCase {
            request: reply.map_or(request, |(_, request)| request),
            quoted: reply.map(|(quoted, _)| quoted),
            label,
            accepted: label.split(" || ").map(answer).collect::<Option<_>>()?,
        })
    }

    pub fn language(&self) -> Language {
        let is_cyrillic = |letter: char| ('а'..='я').contains(&letter);
        if self.request.contains(is_cyrillic) {
            Language::Ru
        } else {
            Language::En
        }
    }

    pub fn is_met_by(&self, reply: &ModelReply, now: LocalNow) -> bool {
        self.accepted
            .iter()
            .any(|(tool, wanted)| match reply.calls.first() {
                None => *tool == "-" && !reply.text.is_empty(),
                Some(call) => call.name == *tool && has_arguments(call, wanted, now),
            })
    }
}

fn has_arguments(call: &ToolCall, wanted: &Map<String, Value>, now: LocalNow) -> bool {
    call.arguments.is_object()
        && wanted
            .iter()
            .all(|(name, wanted)| argument_matches(name, wanted, &call.arguments[name], now))
}

fn argument_matches(name: &str, wanted: &Value, given: &Value, now: LocalNow) -> bool {
    let words = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    if given.is_null() {
        return false;
    }
    match wanted {
        Value::String(when) if name == "when" => {
            next_times(&words(given), now).is_some_and(|given| Some(given) == next_times(when, now))
        }
        Value::String(parts) => parts
            .split('|')
            .any(|part| text::fold(&words(given)).contains(&text::fold(part))),
        exact => words(exact) == words(given),
    }
}

/// The next three times that the words mean, as the hub would read them.
fn next_times(words: &str, now: LocalNow) -> Option<Vec<crate::time::clock::Timestamp>> {
    let (schedule, _) = phrase::read_when(words, now)?.ok()?;
    let first = schedule.next(now.moment, now.zone);
    let upcoming = std::iter::successors(first, |last| schedule.next(*last, now.zone));
    Some(upcoming.take(3).collect())
}
