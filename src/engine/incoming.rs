//! A reply while it streams in, and what it comes to.

use serde_json::{Value, json};

use super::{Tokens, ToolCall};
use crate::security::secrets;

/// Arguments stay far short of the depth at which the step that holds them could not be read back.
const MAX_ARGUMENT_DEPTH: usize = 64;
const MAX_NAME_LENGTH: usize = 64;

/// Why the provider says that a reply ended.
#[derive(Debug, PartialEq)]
pub(super) enum StopReason {
    Complete,
    /// The reply met a limit of length.
    Cut,
    /// The model or a filter would not answer, for this reason.
    Blocked(String),
    /// The provider could not finish it, and another try may do.
    Broken(String),
}

/// All that has arrived of a reply. Each wire format adds its events to it.
#[derive(Default)]
pub(super) struct PartialReply {
    pub text: String,
    pub calls: Vec<PartialCall>,
    /// The provider's own pieces, from which the echo is made.
    pub parts: Vec<Value>,
    /// The words in which the model has declined.
    pub refusal: String,
    pub thinking_bytes: usize,
    /// `None` until the provider has said why it stopped.
    pub ending: Option<StopReason>,
    pub tokens: Option<Tokens>,
}

/// A tool call whose arguments may still be arriving.
#[derive(Default)]
pub(super) struct PartialCall {
    /// The number by which the call's further pieces name it.
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl PartialReply {
    /// How many bytes the model has written, thinking included.
    pub fn size(&self) -> usize {
        let calls: usize = self
            .calls
            .iter()
            .map(|call| call.name.len() + call.arguments.len() + 1)
            .sum();
        self.text.len() + self.refusal.len() + self.thinking_bytes + calls
    }

    /// Adds a call that arrives in one piece.
    pub fn add_call(&mut self, id: &Value, name: &Value, arguments: &Value) {
        let arguments = arguments
            .as_str()
            .map_or_else(|| arguments.to_string(), String::from);
        self.calls.push(PartialCall {
            index: None,
            id: string(id).into(),
            name: string(name).into(),
            arguments,
        });
    }

    /// Gives every call an id of its own and a name that a provider accepts back.
    pub fn finished_calls(&self) -> Vec<ToolCall> {
        let mut calls: Vec<ToolCall> = Vec::new();
        for call in &self.calls {
            let has_own_id =
                !call.id.is_empty() && calls.iter().all(|earlier| earlier.id != call.id);
            let id = if has_own_id {
                call.id.clone()
            } else {
                format!("call_{}", secrets::token())
            };
            calls.push(ToolCall {
                id,
                name: portable_name(&call.name),
                arguments: parse_arguments(&call.arguments),
            });
        }
        calls
    }
}

fn portable_name(name: &str) -> String {
    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || "_-".contains(*c);
    let name: String = name
        .chars()
        .filter(is_allowed)
        .take(MAX_NAME_LENGTH)
        .collect();
    if name.is_empty() {
        "unnamed".into()
    } else {
        name
    }
}

/// What is not JSON stays a string, which the tool refuses.
fn parse_arguments(text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(Value::Null) => json!({}),
        Ok(arguments) if !is_deeper(&arguments, MAX_ARGUMENT_DEPTH) => arguments,
        _ if text.trim().is_empty() => json!({}),
        _ => text.into(),
    }
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    let items = value.as_array().into_iter().flatten();
    let fields = value
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values());
    levels == 0
        || items
            .chain(fields)
            .any(|value| is_deeper(value, levels - 1))
}

/// The value's text, which is empty for anything but a string.
pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The value's items, of which anything but an array has none.
pub(super) fn array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A count of tokens, which is zero when it is missing or absurd.
pub(super) fn count(value: &Value) -> i64 {
    value
        .as_i64()
        .filter(|count| (0..1 << 32).contains(count))
        .unwrap_or(0)
}

/// Adds to a string, or makes one.
pub(super) fn append(value: &mut Value, more: &str) {
    match value {
        Value::String(text) => text.push_str(more),
        _ => *value = more.into(),
    }
}
