//! What a coding engine says of its work, gathered into steps.

use std::{collections::HashMap, path::PathBuf};

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, SessionUpdate, ToolCallUpdate, UsageUpdate,
};
use serde_json::{Value, json};

use super::{adapter::Adapter, tool_use::ToolCallReader};
use crate::{
    computer::protocol::{EngineToolUse, JobEvent},
    text,
};

const MAX_TEXT: usize = 100_000;
const MAX_OUTPUT: usize = 8_000;

/// The state that a session's updates add up to.
pub struct SessionUpdates {
    folder: PathBuf,
    pub adapter: Adapter,
    /// What the engine has written since its last call ended.
    pub pending_text: String,
    /// Whether the engine was given the hub's MCP server.
    pub has_knowledge: bool,
    /// Whether the engine is signed in with a subscription, so that the cost that it reports is
    /// only what the API would have charged.
    pub is_subscribed: bool,
    /// Whether the engine has gone past what its subscription includes, which is paid for.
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
            pending_text: String::new(),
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

    /// Takes in one update, and returns the event that it amounts to, if any.
    pub fn apply(&mut self, update: SessionUpdate) -> Option<JobEvent> {
        let fields = match update {
            SessionUpdate::AgentMessageChunk(ContentChunk {
                content: ContentBlock::Text(piece),
                ..
            }) => {
                let room = MAX_TEXT.saturating_sub(self.pending_text.len());
                self.pending_text += text::head(&piece.text, room);
                return None;
            }
            SessionUpdate::UsageUpdate(usage) => return self.record_usage(usage),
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
        self.update_call(fields)
    }

    /// A call is reported when its target is new, and again when it ends.
    fn update_call(&mut self, fields: Value) -> Option<JobEvent> {
        let id = fields["toolCallId"].to_string();
        let old_target = self.calls.get(&id).map(|call| self.tool_use(call).target);
        let call = self.merge_call(fields);
        let tool_use = self.tool_use(&call);
        let has_ended = matches!(call["status"].as_str(), Some("completed" | "failed"));
        if !has_ended {
            let is_new = old_target.as_ref() != Some(&tool_use.target);
            return is_new.then_some(JobEvent::Doing(tool_use));
        }
        self.calls.remove(&id);
        Some(JobEvent::Did {
            said: std::mem::take(&mut self.pending_text),
            act: tool_use,
            output: output_of(&call),
        })
    }

    fn record_usage(&mut self, usage: UsageUpdate) -> Option<JobEvent> {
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
                self.pending_text.clear();
            }
            Some("active") => self.has_failed = false,
            _ => {}
        }
    }

    pub fn requested_tool_use(&mut self, update: &ToolCallUpdate) -> EngineToolUse {
        let call = self.merge_call(json!(update));
        self.tool_use(&call)
    }

    /// Lays the fields over what is known of their call, and returns the whole call.
    fn merge_call(&mut self, fields: Value) -> Value {
        let call = self
            .calls
            .entry(fields["toolCallId"].to_string())
            .or_default();
        let given = fields.as_object().into_iter().flatten();
        for (name, value) in given.filter(|(_, value)| !value.is_null() && **value != json!({})) {
            match (call[name].as_object_mut(), value.as_object()) {
                (Some(known), Some(more)) if name == "_meta" => known.extend(more.clone()),
                _ => call[name] = value.clone(),
            }
        }
        call.clone()
    }

    fn tool_use(&self, call: &Value) -> EngineToolUse {
        let reader = ToolCallReader {
            folder: &self.folder,
            adapter: self.adapter,
            has_knowledge: self.has_knowledge,
        };
        reader.read(call)
    }
}

fn output_of(call: &Value) -> String {
    let blocks = call["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = blocks
        .filter_map(|block| block["content"]["text"].as_str())
        .collect();
    let prefix = if call["status"] == "failed" {
        "Error: "
    } else {
        ""
    };
    let output = format!("{prefix}{}", texts.join("\n"));
    text::head(&output, MAX_OUTPUT).into()
}
