//! What a coding engine says of its work, gathered into steps.

use std::{
    collections::HashMap,
    path::{Component, Path, PathBuf},
};

use agent_client_protocol::v1::schema::{ContentBlock, ContentChunk, SessionUpdate, ToolCallUpdate};
use serde_json::{Value, json};

use super::protocol::{Act, Event};
use crate::text;

/// What the hub's MCP server is called in a session.
pub const SERVER: &str = "adjutant";
const LONGEST_TEXT: usize = 100_000;
const LONGEST_OUTPUT: usize = 8_000;

pub struct Updates {
    folder: PathBuf,
    pub said: String,
    /// Each unfinished call, with every update laid over it.
    calls: HashMap<String, Value>,
}

impl Updates {
    pub fn new(folder: PathBuf) -> Updates {
        Updates { folder, said: String::new(), calls: HashMap::new() }
    }

    pub fn is_in_a_call(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn take(&mut self, update: SessionUpdate) -> Option<Event> {
        let fields = match update {
            SessionUpdate::AgentMessageChunk(ContentChunk { content: ContentBlock::Text(piece), .. }) => {
                self.said += text::head(&piece.text, LONGEST_TEXT.saturating_sub(self.said.len()));
                return None;
            }
            SessionUpdate::UsageUpdate(usage) => {
                return crate::money::from_dollars(usage.cost.filter(|cost| cost.currency == "USD")?.amount)
                    .map(Event::Spent);
            }
            SessionUpdate::ToolCall(call) => json!(call),
            SessionUpdate::ToolCallUpdate(update) => json!(update),
            _ => return None,
        };
        let (id, before) = (
            fields["toolCallId"].to_string(),
            self.calls.get(&fields["toolCallId"].to_string()).map(|call| self.act(call).target),
        );
        let call = self.merged(fields);
        let act = self.act(&call);
        if !matches!(call["status"].as_str(), Some("completed" | "failed")) {
            return (before.as_ref() != Some(&act.target)).then_some(Event::Doing(act));
        }
        self.calls.remove(&id);
        let blocks =
            call["content"].as_array().into_iter().flatten().filter_map(|block| block["content"]["text"].as_str());
        let output = format!(
            "{}{}",
            if call["status"] == "failed" { "Error: " } else { "" },
            blocks.collect::<Vec<_>>().join("\n")
        );
        Some(Event::Did {
            said: std::mem::take(&mut self.said),
            act,
            output: text::head(&output, LONGEST_OUTPUT).into(),
        })
    }

    pub fn asked(&mut self, update: &ToolCallUpdate) -> Act {
        let call = self.merged(json!(update));
        self.act(&call)
    }

    fn merged(&mut self, fields: Value) -> Value {
        let call = self.calls.entry(fields["toolCallId"].to_string()).or_default();
        for (name, value) in
            fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && **value != json!({}))
        {
            call[name] = value.clone();
        }
        call.clone()
    }

    fn act(&self, call: &Value) -> Act {
        let (input, title) = (&call["rawInput"], call["title"].as_str().unwrap_or_default());
        let listed = ["locations", "content"]
            .into_iter()
            .flat_map(|name| call[name].as_array())
            .flatten()
            .map(|place| &place["path"]);
        let paths: std::collections::BTreeSet<&str> = listed
            .chain(["filePath", "filepath", "file_path"].map(|name| &input[name]))
            .filter_map(Value::as_str)
            .collect();
        let shown = |path: &&str| {
            Path::new(path).strip_prefix(&self.folder).map_or(path.to_string(), |inside| inside.display().to_string())
        };
        let (files, is_inside) =
            (paths.iter().map(shown).collect::<Vec<_>>().join("\n"), paths.iter().all(|path| self.holds(path)));
        let words = input["command"].as_array().map(|words| shell_words::join(words.iter().filter_map(Value::as_str)));
        let (tool, target, is_confined) = match (call["kind"].as_str().unwrap_or("other"), input["url"].as_str()) {
            ("execute", _) => {
                ("run_command", input["command"].as_str().map(Into::into).or(words).unwrap_or(title.into()), false)
            }
            ("read" | "search", _) if !paths.is_empty() => ("read_file", files, is_inside),
            ("edit" | "delete" | "move", _) if !paths.is_empty() => ("write_file", files, is_inside),
            ("fetch", Some(url)) => ("fetch_url", url.into(), false),
            (kind, _) => {
                let is_ours = kind == "other" && title.trim_start_matches("mcp__").starts_with(&format!("{SERVER}_"));
                (kind, if input.is_null() { title.into() } else { format!("{title} {input}") }, is_ours)
            }
        };
        Act { tool: tool.into(), target: text::clip(&target, 20_000).into(), is_confined }
    }

    /// Hidden files and OpenCode's own do not count, since an engine takes its permissions from them.
    fn holds(&self, path: &str) -> bool {
        let path = self.folder.join(path);
        let is_plain = |part: Component| matches!(part, Component::Normal(name) if !text::is(".*|opencode.json*", &text::fold(&name.to_string_lossy())));
        let real =
            path.ancestors().find(|above| above.symlink_metadata().is_ok()).and_then(|above| above.canonicalize().ok());
        let is_inside =
            |path: &Path| path.strip_prefix(&self.folder).is_ok_and(|inside| inside.components().all(is_plain));
        is_inside(&path) && real.is_some_and(|real| is_inside(&real))
    }
}
