//! MCP servers can have more tools than a prompt has room for. Then the model finds those that it
//! needs.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, Perform, Resume, Risk, Tool, ToolSubject, arguments};
use crate::{
    engine::{ToolCall, ToolSpec},
    run::Exposure,
    text,
};

/// OpenAI takes 128 tools in all.
const MAX_LOADED: usize = 90;
const MAX_FOUND: usize = 8;

/// Find tools of the connected MCP servers. Those found can be called from your next step on.
#[derive(Deserialize, JsonSchema)]
pub struct FindTools {
    /// A few English words for what the tool does, or its name.
    query: String,
}

impl Tool for FindTools {
    const NAME: &str = "find_tools";
    const SUBJECT: ToolSubject = ToolSubject::Text("query");
    const RESUME: Resume<Self> = Resume::RETRY;

    fn is_offered(caller: &Caller) -> bool {
        !caller.context.remote.is_empty()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::ReadOnly)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Perform for FindTools {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let foreign = caller.foreign_specs();
        let lines = search(&foreign, &self.query)
            .map(|spec| format!("{}: {}", spec.name, text::line(&spec.description, 150)));
        let found = lines.collect::<Vec<_>>().join("\n");
        if found.is_empty() {
            return Ok("No tool matches. Try other words, or a server's name.".into());
        }
        Ok(found)
    }
}

impl Caller<'_> {
    fn foreign_specs(&self) -> Vec<&Arc<ToolSpec>> {
        self.offered()
            .map(|offer| offer.spec())
            .filter(|spec| spec.is_foreign)
            .collect()
    }

    /// All the run's tools if the servers' fit in `room` bytes. Otherwise the hub's own, and those
    /// lately found or used.
    pub(super) fn loaded_specs(&self, room: usize, calls: &[&ToolCall]) -> Vec<Arc<ToolSpec>> {
        let (foreign, own): (Vec<_>, Vec<_>) = self
            .offered()
            .map(|offer| offer.spec())
            .partition(|spec| spec.is_foreign);
        let all_fit = foreign.len() <= MAX_LOADED
            && foreign.iter().map(|spec| spec.size).sum::<usize>() <= room;
        if all_fit {
            return own
                .into_iter()
                .filter(|spec| spec.name != FindTools::NAME)
                .chain(foreign)
                .cloned()
                .collect();
        }
        let wanted = recently_wanted(&foreign, room, calls);
        let own = own.into_iter().map(|spec| {
            if spec.name == FindTools::NAME {
                self.with_server_names(spec)
            } else {
                spec.clone()
            }
        });
        let loaded = foreign
            .into_iter()
            .filter(|spec| wanted.contains(&spec.name.as_str()));
        own.chain(loaded.cloned()).collect()
    }

    /// The spec of this tool, with the servers named in its description.
    fn with_server_names(&self, spec: &ToolSpec) -> Arc<ToolSpec> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for tool in &self.context.remote {
            *counts.entry(&tool.server).or_default() += 1;
        }
        let servers: Vec<String> = counts
            .iter()
            .map(|(server, count)| format!("{server} ({count} tools)"))
            .collect();
        let description = format!("{} The servers: {}.", spec.description, servers.join(", "));
        ToolSpec::new(spec.name.clone(), description, spec.schema.clone())
    }
}

/// The names of the tools that the latest calls have found or used, for as long as they fit.
fn recently_wanted<'a>(
    foreign: &[&'a Arc<ToolSpec>],
    mut room: usize,
    calls: &[&ToolCall],
) -> Vec<&'a str> {
    let mut names = Vec::new();
    for call in calls.iter().rev() {
        let query = query_of(call).unwrap_or_default();
        let used = foreign
            .iter()
            .copied()
            .filter(|spec| spec.name == call.name);
        for spec in search(foreign, &query).chain(used) {
            if spec.size <= room && names.len() < MAX_LOADED && !names.contains(&spec.name.as_str())
            {
                room -= spec.size;
                names.push(spec.name.as_str());
            }
        }
    }
    names
}

/// What was looked for, if the call is one of this tool.
fn query_of(call: &ToolCall) -> Option<String> {
    if call.name != FindTools::NAME {
        return None;
    }
    let arguments: FindTools = arguments::parse(call).ok()?;
    Some(arguments.query)
}

/// The tools that match, best first. A word counts for more in a name than in a description.
fn search<'a>(
    foreign: &[&'a Arc<ToolSpec>],
    query: &str,
) -> impl Iterator<Item = &'a Arc<ToolSpec>> + use<'a> {
    let query = text::words(query);
    let words: Vec<&str> = query
        .split_whitespace()
        .take(20)
        .map(|word| word.trim_end_matches('s'))
        .collect();
    let hits = |text: &str| {
        let text = text::fold(text);
        words
            .iter()
            .filter(|word| !word.is_empty() && text.contains(**word))
            .count()
    };
    let mut scored = Vec::new();
    if !words.is_empty() {
        scored.extend(
            foreign
                .iter()
                .map(|spec| (hits(&spec.name) * 3 + hits(&spec.description), *spec)),
        );
    }
    scored.sort_by_key(|(score, spec)| (Reverse(*score), spec.name.len()));
    scored
        .into_iter()
        .filter(|(score, _)| *score > 0)
        .take(MAX_FOUND)
        .map(|(_, spec)| spec)
}
