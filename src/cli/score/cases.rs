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

pub struct ScoreCase {
    pub request: &'static str,
    /// What it replies to.
    pub quoted: Option<&'static str>,
    /// As the file has it.
    pub label: &'static str,
    right: Vec<(&'static str, Map<String, Value>)>,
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
            right: label.split(" || ").map(answer).collect::<Option<_>>()?,
        })
    }

    pub fn language(&self) -> Language {
        if self
            .request
            .contains(|letter| ('а'..='я').contains(&letter))
        {
            Language::Ru
        } else {
            Language::En
        }
    }

    pub fn is_met_by(&self, reply: &ModelReply, now: LocalNow) -> bool {
        self.right
            .iter()
            .any(|(tool, wanted)| match reply.calls.first() {
                None => *tool == "-" && !reply.text.is_empty(),
                Some(ToolCall {
                    name, arguments, ..
                }) => {
                    name == tool
                        && arguments.is_object()
                        && wanted
                            .iter()
                            .all(|(name, wanted)| fits(name, wanted, &arguments[name], now))
                }
            })
    }
}

fn fits(name: &str, wanted: &Value, given: &Value, now: LocalNow) -> bool {
    let words = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    match wanted {
        _ if given.is_null() => false,
        Value::String(when) if name == "when" => {
            times(&words(given), now).is_some_and(|given| Some(given) == times(when, now))
        }
        Value::String(parts) => parts
            .split('|')
            .any(|part| text::fold(&words(given)).contains(&text::fold(part))),
        exact => words(exact) == words(given),
    }
}

/// The next three, as the hub would read the words.
fn times(words: &str, now: LocalNow) -> Option<Vec<crate::time::clock::Timestamp>> {
    let (schedule, _) = phrase::read_when(words, now)?.ok()?;
    let first = schedule.next(now.moment, now.zone);
    Some(
        std::iter::successors(first, |last| schedule.next(*last, now.zone))
            .take(3)
            .collect(),
    )
}
