//! The everyday requests in `data/answers.txt`, and whether a reply is the one that a request should lead to.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::{
    engine::{Call, Reply},
    locale::Language,
    text,
    triggers::phrase::{self, Now},
};

pub struct Case {
    pub request: &'static str,
    /// What it replies to.
    pub quoted: Option<&'static str>,
    /// As the file has it.
    pub label: &'static str,
    right: Vec<(&'static str, Map<String, Value>)>,
}

pub fn all() -> Result<Vec<Case>> {
    let lines = include_str!("../../../data/answers.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| Case::read(line).context(line)).collect()
}

impl Case {
    fn read(line: &'static str) -> Option<Case> {
        let (request, label) = line.split_once(" => ")?;
        let reply = request.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let answer = |answer: &'static str| {
            let (tool, arguments) = answer.split_once(' ').unwrap_or((answer, "{}"));
            Some((tool, serde_json::from_str(arguments).ok()?))
        };
        Some(Case {
            request: reply.map_or(request, |(_, request)| request),
            quoted: reply.map(|(quoted, _)| quoted),
            label,
            right: label.split(" || ").map(answer).collect::<Option<_>>()?,
        })
    }

    pub fn language(&self) -> Language {
        if self.request.contains(|letter| ('а'..='я').contains(&letter)) { Language::Ru } else { Language::En }
    }

    pub fn is_met_by(&self, reply: &Reply, now: Now) -> bool {
        self.right.iter().any(|(tool, wanted)| match reply.calls.first() {
            None => *tool == "-" && !reply.text.is_empty(),
            Some(Call { name, arguments, .. }) => {
                name == tool
                    && arguments.is_object()
                    && wanted.iter().all(|(name, wanted)| fits(name, wanted, &arguments[name], now))
            }
        })
    }
}

fn fits(name: &str, wanted: &Value, given: &Value, now: Now) -> bool {
    let words = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    match wanted {
        _ if given.is_null() => false,
        Value::String(when) if name == "when" => {
            times(&words(given), now).is_some_and(|given| Some(given) == times(when, now))
        }
        Value::String(parts) => parts.split('|').any(|part| text::fold(&words(given)).contains(&text::fold(part))),
        exact => words(exact) == words(given),
    }
}

/// The next three, as the hub would read the words.
fn times(words: &str, now: Now) -> Option<Vec<crate::clock::Moment>> {
    let (schedule, _) = phrase::read_when(words, now)?.ok()?;
    let first = schedule.next(now.moment, now.zone);
    Some(std::iter::successors(first, |last| schedule.next(*last, now.zone)).take(3).collect())
}
