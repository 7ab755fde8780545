//! Adds OpenClaw's MCP servers to `mcp.json`, whose own text and comments stay.

use anyhow::Result;
use serde_json::{Map, Value};

use super::{Move, report::MovedThing};
use crate::{config, wording::locale::Msg};

/// The fields that mean the same here.
const SHARED_FIELDS: [&str; 7] = [
    "command",
    "args",
    "env",
    "cwd",
    "url",
    "headers",
    "description",
];
pub(super) const FILE: &str = "mcp.json";
const EMPTY_FILE: &str = "{\n  \"mcpServers\": {}\n}\n";

impl Move<'_> {
    /// The new text of the hub's file of servers, if there are any to add.
    pub(super) fn take_servers(&mut self) -> Result<Option<String>> {
        let own = config::file_text(&self.config.home.join(FILE))?;
        let own = if own.trim().is_empty() {
            EMPTY_FILE
        } else {
            &own
        };
        let known: Value = json5::from_str(own)?;
        let known = known.get("mcpServers").unwrap_or(&known["servers"]);

        let mut added = Map::new();
        for (name, server) in self.source.section("/mcp/servers") {
            if known.get(&name).is_some() {
                self.report.present(MovedThing::Server, name);
            } else if let Some(why) = obstacle(&server) {
                self.report.left(MovedThing::Server, name, why);
            } else {
                let entry = self.take_server(&name, server);
                added.insert(name, entry);
            }
        }
        if added.is_empty() {
            return Ok(None);
        }
        let has_others = known.as_object().is_some_and(|known| !known.is_empty());
        Ok(Some(with_servers(own, &added, has_others)?))
    }

    fn take_server(&mut self, name: &str, server: Value) -> Value {
        let mut entry = Map::new();
        let mut dropped = Vec::new();
        for (field, value) in server.as_object().cloned().into_iter().flatten() {
            match field.as_str() {
                "enabled" if value == false => drop(entry.insert("disabled".into(), true.into())),
                "enabled" | "transport" | "type" => {}
                "env" | "headers" => drop(entry.insert(field, as_texts(value))),
                shared if SHARED_FIELDS.contains(&shared) => drop(entry.insert(field, value)),
                _ => dropped.push(field),
            }
        }
        let entry = self.with_own_variables(entry.into());
        if dropped.is_empty() {
            self.report.taken(MovedThing::Server, name);
        } else {
            let note = msg!("openclaw-without", names = dropped.join(", "));
            self.report.noted(MovedThing::Server, name, note);
        }
        entry
    }

    /// Carries in the variables that a server names. They get a prefix, so that one such as
    /// `DATABASE_URL` cannot become a setting of the hub.
    fn with_own_variables(&mut self, entry: Value) -> Value {
        match entry {
            Value::Array(items) => items
                .into_iter()
                .map(|item| self.with_own_variables(item))
                .collect(),
            Value::Object(fields) => fields
                .into_iter()
                .map(|(name, field)| (name, self.with_own_variables(field)))
                .collect(),
            Value::String(text) => {
                let rename = |found: &regex::Captures| {
                    let Some(value) = self.source.vars.get(&found[1]) else {
                        return found[0].to_owned();
                    };
                    let name = format!("OPENCLAW_{}", &found[1]);
                    self.settings.insert(name.clone(), value.into());
                    format!("${{{name}}}")
                };
                pattern!(r"\$\{(\w+)\}").replace_all(&text, rename).into()
            }
            other => other,
        }
    }
}

/// OpenClaw also takes numbers and booleans as the values of variables.
fn as_texts(mut pairs: Value) -> Value {
    for value in pairs.as_object_mut().into_iter().flat_map(Map::values_mut) {
        if !value.is_string() {
            *value = value.to_string().into();
        }
    }
    pairs
}

/// Why the hub cannot use the server as it is set up.
fn obstacle(server: &Value) -> Option<Msg> {
    let url = server["url"].as_str().unwrap_or_default();
    let transport = server["transport"].as_str().or(server["type"].as_str());
    let is_sse = transport.map_or(pattern!(r"/sse/?(\?|$)").is_match(url), |named| {
        named == "sse"
    });
    if is_sse {
        Some(msg!("openclaw-sse"))
    } else if server["auth"] == "oauth" {
        Some(msg!("openclaw-sign-in"))
    } else if server["command"].is_string() == server["url"].is_string() {
        Some(msg!("mcp-needs-place"))
    } else {
        None
    }
}

/// The file's text, with these servers ahead of any that it has.
fn with_servers(file: &str, added: &Map<String, Value>, has_others: bool) -> Result<String> {
    let opening = pattern!(r#"(?m)^[^/\n]*?\b(?:mcpServers|servers)["']?\s*:\s*\{"#).find(file);
    let Some(opening) = opening else {
        anyhow::bail!("mcp.json has no mcpServers");
    };
    let entries: Vec<String> = added
        .iter()
        .map(|(name, entry)| format!("\n    {}: {entry}", Value::from(name.as_str())))
        .collect();
    let (before, after) = file.split_at(opening.end());
    let joint = if has_others { "," } else { "\n  " };
    Ok(format!("{before}{}{joint}{after}", entries.join(",")))
}
