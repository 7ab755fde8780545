//! The coding engines of this computer: those in `engines.json`, and the known ones that are
//! installed.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde::Deserialize;

use super::{Vars, vars};
use crate::text;

/// Each row is an engine, a program that shows it to be installed, and its command. The first that
/// fits is used. Without `@latest`, npm settles for whichever old release names the installed
/// Node.js.
const KNOWN: [(&str, &str, &str); 6] = [
    ("claude", "claude-agent-acp", "claude-agent-acp"),
    (
        "claude",
        "claude",
        "npx -y @agentclientprotocol/claude-agent-acp@latest",
    ),
    ("codex", "codex-acp", "codex-acp"),
    (
        "codex",
        "codex",
        "npx -y @agentclientprotocol/codex-acp@latest",
    ),
    ("gemini", "gemini", "gemini --acp"),
    ("opencode", "opencode", "opencode acp"),
];

/// How one coding engine is started.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EngineConfig {
    #[serde(skip)]
    pub name: String,
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The ACP session mode, in place of the one in which it asks.
    pub mode: Option<String>,
    /// Seconds of silence after which it is taken to hang.
    pub patience: Option<u64>,
}

impl EngineConfig {
    pub fn known_names() -> impl Iterator<Item = &'static str> {
        KNOWN.iter().map(|(name, ..)| *name)
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &str> {
        self.env
            .iter()
            .filter(|(name, _)| vars::is_secret(name))
            .map(|(_, value)| value.as_str())
    }
}

pub(super) fn read(home: &Path, vars: &Vars) -> Result<Vec<EngineConfig>> {
    let path = home.join("engines.json");
    let text = vars::file_text(&path)?;
    let json = if text.trim().is_empty() { "{}" } else { &text };
    let listed: BTreeMap<String, EngineConfig> =
        json5::from_str(json).map_err(|error| vars::unusable(&path, error))?;
    let mut engines: Vec<_> = listed
        .into_iter()
        .map(|(name, engine)| EngineConfig {
            name: text::fold(name.trim()),
            ..engine
        })
        .collect();
    let detects = vars.parse("ADJUTANT_ENGINES", "auto", |value| {
        match value.to_ascii_lowercase().as_str() {
            "auto" => Some(true),
            "off" => Some(false),
            _ => None,
        }
    })?;
    if detects == Some(false) {
        return Ok(engines);
    }
    for (name, program, command) in KNOWN {
        if engines.iter().all(|engine| engine.name != name) && which::which(program).is_ok() {
            let (command, args) = text::first_word(command);
            let args = args.split_whitespace().map(Into::into).collect();
            engines.push(EngineConfig {
                name: name.into(),
                command: command.into(),
                args,
                ..Default::default()
            });
        }
    }
    Ok(engines)
}
