//! What a coding engine says of its work, gathered into steps.

use std::{
    collections::HashMap,
    path::{Component, Path, PathBuf},
};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, SessionUpdate, ToolCallUpdate, UsageUpdate,
};
use serde_json::{Value, json};

use super::{
    adapter::Adapter,
    protocol::{EngineToolUse, JobEvent},
};
use crate::text;

/// What the hub's MCP server is called in a session.
pub const SERVER: &str = "adjutant";
/// The tools of that server. OpenCode joins a server's name and a tool's with `_`, so only the
/// whole name is telling.
pub const KNOWLEDGE_TOOLS: &str = "search_knowledge find list_pages get_document list_documents list_templates get_template list_tasks get_task \
    get_proposed_change create_page update_page rename_page move_page delete_page create_task update_task \
    set_task_status delete_task";
/// An act's tool when the hub has none like it.
const OTHER: &str = "other";
const MAX_TEXT: usize = 100_000;
const MAX_OUTPUT: usize = 8_000;
const MAX_TARGET: usize = 20_000;

pub struct SessionUpdates {
    folder: PathBuf,
    pub adapter: Adapter,
    pub said: String,
    /// The engine was given the hub's MCP server.
    pub has_knowledge: bool,
    /// It is signed in with a subscription, so the cost that it reports is only what the API would
    /// have charged.
    pub is_subscribed: bool,
    /// It has gone past what its subscription includes, which is paid for.
    is_in_overage: bool,
    /// Codex reports an error of its provider as a status and a message, and then ends its turn as
    /// usual.
    pub has_failed: bool,
    /// Each unfinished call, with every update laid over it.
    calls: HashMap<String, Value>,
}

impl SessionUpdates {
    pub fn new(folder: PathBuf, adapter: Adapter) -> SessionUpdates {
        SessionUpdates {
            folder,
            adapter,
            said: String::new(),
            has_knowledge: false,
            is_subscribed: false,
            is_in_overage: false,
            has_failed: false,
            calls: HashMap::new(),
        }
    }

    pub fn is_in_a_call(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn take(&mut self, update: SessionUpdate) -> Option<JobEvent> {
        let fields = match update {
            SessionUpdate::AgentMessageChunk(ContentChunk {
                content: ContentBlock::Text(piece),
                ..
            }) => {
                self.said += text::head(&piece.text, MAX_TEXT.saturating_sub(self.said.len()));
                return None;
            }
            SessionUpdate::UsageUpdate(usage) => return self.spent(usage),
            SessionUpdate::SessionInfoUpdate(info) => {
                self.note_status(&json!(info.meta));
                return None;
            }
            SessionUpdate::ToolCall(call) => {
                let fields = json!(call);
                // A new call inherits nothing from an unfinished one of the same id.
                self.calls.remove(&fields["toolCallId"].to_string());
                fields
            }
            SessionUpdate::ToolCallUpdate(update) => json!(update),
            _ => return None,
        };
        let id = fields["toolCallId"].to_string();
        let before = self
            .calls
            .get(&fields["toolCallId"].to_string())
            .map(|call| self.act(call).target);
        let call = self.merged(fields);
        let act = self.act(&call);
        if !matches!(call["status"].as_str(), Some("completed" | "failed")) {
            return (before.as_ref() != Some(&act.target)).then_some(JobEvent::Doing(act));
        }
        self.calls.remove(&id);
        let blocks = call["content"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|block| block["content"]["text"].as_str());
        let output = format!(
            "{}{}",
            if call["status"] == "failed" {
                "Error: "
            } else {
                ""
            },
            blocks.collect::<Vec<_>>().join("\n")
        );
        Some(JobEvent::Did {
            said: std::mem::take(&mut self.said),
            act,
            output: text::head(&output, MAX_OUTPUT).into(),
        })
    }

    fn spent(&mut self, usage: UsageUpdate) -> Option<JobEvent> {
        self.is_in_overage |= json!(usage.meta)["_claude/rateLimit"]["isUsingOverage"] == true;
        let cost = usage.cost.filter(|cost| cost.currency == "USD")?;
        if self.is_subscribed && !self.is_in_overage {
            return Some(JobEvent::Spent(0));
        }
        crate::accounting::money::from_dollars(cost.amount).map(JobEvent::Spent)
    }

    fn note_status(&mut self, meta: &Value) {
        match meta["codex"]["threadStatus"]["type"].as_str() {
            Some("systemError") => {
                self.has_failed = true;
                self.said.clear();
            }
            Some("active") => self.has_failed = false,
            _ => {}
        }
    }

    pub fn asked(&mut self, update: &ToolCallUpdate) -> EngineToolUse {
        let call = self.merged(json!(update));
        self.act(&call)
    }

    fn merged(&mut self, fields: Value) -> Value {
        let call = self
            .calls
            .entry(fields["toolCallId"].to_string())
            .or_default();
        for (name, value) in fields
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null() && **value != json!({}))
        {
            match (call[name].as_object_mut(), value.as_object()) {
                (Some(known), Some(more)) if name == "_meta" => known.extend(more.clone()),
                _ => call[name] = value.clone(),
            }
        }
        call.clone()
    }

    fn act(&self, call: &Value) -> EngineToolUse {
        let input = &call["rawInput"];
        let title = call["title"].as_str().unwrap_or_default();
        let described = if input.is_null() {
            title.to_owned()
        } else {
            format!("{title} {input}")
        };
        if let Some((server, tool)) = self.mcp_tool(call) {
            let name = format!("{server}: {tool}");
            let target = if title == name {
                described
            } else {
                format!("{name} {described}")
            };
            let is_confined = self.has_knowledge && server == SERVER && is_knowledge_tool(tool);
            return EngineToolUse {
                tool: OTHER.into(),
                target: text::clip(&target, MAX_TARGET).into(),
                is_confined,
            };
        }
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
            Path::new(path)
                .strip_prefix(&self.folder)
                .map_or(path.to_string(), |inside| inside.display().to_string())
        };
        let files = paths.iter().map(shown).collect::<Vec<_>>().join("\n");
        let is_inside = paths.iter().all(|path| self.holds(path));
        let words = input["command"]
            .as_array()
            .map(|words| shell_words::join(words.iter().filter_map(Value::as_str)));
        let (tool, target, is_confined) = match (
            call["kind"].as_str().unwrap_or(OTHER),
            input["url"].as_str(),
        ) {
            ("execute", _) => (
                "run_command",
                input["command"]
                    .as_str()
                    .map(Into::into)
                    .or(words)
                    .unwrap_or(title.into()),
                false,
            ),
            ("read" | "search", _) if !paths.is_empty() => ("read_file", files, is_inside),
            ("edit" | "delete" | "move", _) if !paths.is_empty() => {
                ("write_file", files, is_inside)
            }
            ("fetch", Some(url)) => ("fetch_url", url.into(), false),
            (kind, _) => (kind, described, false),
        };
        EngineToolUse {
            tool: tool.into(),
            target: text::clip(&target, MAX_TARGET).into(),
            is_confined,
        }
    }

    /// OpenCode has no field for the server, and titles a call of kind `other` with the tool's own
    /// name.
    fn mcp_tool<'a>(&self, call: &'a Value) -> Option<(&'a str, &'a str)> {
        if self.adapter != Adapter::OpenCode {
            return self.adapter.mcp_tool(call);
        }
        let (server, tool) = call["title"].as_str()?.split_once('_')?;
        let kind = call["kind"].as_str().unwrap_or(OTHER);
        (kind == OTHER && server == SERVER && is_knowledge_tool(tool)).then_some((server, tool))
    }

    /// Hidden files and OpenCode's own do not count, since an engine takes its permissions from
    /// them.
    fn holds(&self, path: &str) -> bool {
        let path = self.folder.join(path);
        let is_plain = |part: Component| matches!(part, Component::Normal(name) if !text::matches_any(".*|opencode.json*", &text::fold(&name.to_string_lossy())));
        let real = path
            .ancestors()
            .find(|above| above.symlink_metadata().is_ok())
            .and_then(|above| above.canonicalize().ok());
        let is_inside = |path: &Path| {
            path.strip_prefix(&self.folder)
                .is_ok_and(|inside| inside.components().all(is_plain))
        };
        is_inside(&path) && real.is_some_and(|real| is_inside(&real))
    }
}

fn is_knowledge_tool(name: &str) -> bool {
    KNOWLEDGE_TOOLS.split_whitespace().any(|tool| tool == name)
}

impl EngineToolUse {
    /// The hub's MCP server puts such a call through the gate and into the audit log itself.
    pub fn is_knowledge_call(&self) -> bool {
        self.is_confined && self.tool == OTHER
    }
}
