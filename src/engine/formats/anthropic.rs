//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{OutgoingRequest, WireFormat, with_calls};
use crate::engine::{
    Picture, ToolCall, ToolSpec,
    history::HistoryItem,
    incoming::{PartialCall, PartialReply, StopReason, append, count, string},
};

/// The API has no default, and every Claude can write this much.
const DEFAULT_MAX_TOKENS: usize = 8_192;

pub struct Anthropic;

impl WireFormat for Anthropic {
    fn path(&self, _: &str) -> String {
        "messages".into()
    }

    fn body(&self, outgoing: &OutgoingRequest) -> Value {
        let mut messages: Vec<Value> = outgoing.items.iter().map(message).collect();
        // Only what comes before a mark is cached.
        let mark = json!({ "type": "ephemeral" });
        if let Some(block) = messages
            .last_mut()
            .and_then(|last| last["content"].as_array_mut()?.last_mut())
        {
            block["cache_control"] = mark.clone();
        }
        let mut body = json!({
            "model": outgoing.model.name,
            "max_tokens": outgoing.profile.output.unwrap_or(DEFAULT_MAX_TOKENS),
            "stream": true,
            "system": [{ "type": "text", "text": outgoing.system, "cache_control": mark }],
        });
        body["messages"] = messages.into();
        if !outgoing.tools.is_empty() {
            body["tools"] = outgoing.tools.iter().copied().map(declaration).collect();
        }
        if let Some(effort) = outgoing.effort_level() {
            body["thinking"] = json!({ "type": "adaptive" });
            body["output_config"] = json!({ "effort": effort.to_string() });
        }
        if let Some(budget) = outgoing.thinking_budget()
            && turn_began_with_thinking(outgoing.items)
        {
            body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
        }
        body
    }

    fn read(&self, event: &Value, incoming: &mut PartialReply) {
        match string(&event["type"]) {
            "message_start" => read_usage(&event["message"]["usage"], incoming),
            "content_block_start" => begin_block(&event["content_block"], incoming),
            "content_block_delta" => extend_block(&event["delta"], incoming),
            "message_delta" => {
                read_usage(&event["usage"], incoming);
                incoming.ending = event["delta"]["stop_reason"]
                    .as_str()
                    .map(|reason| ending(reason, &event["delta"]));
            }
            _ => {}
        }
    }

    fn echo(&self, mut blocks: Vec<Value>) -> Option<Value> {
        blocks.retain(|block| match string(&block["type"]) {
            "text" => !string(&block["text"]).trim().is_empty(),
            "thinking" => !string(&block["signature"]).is_empty(),
            kind => kind == "redacted_thinking" || kind == "tool_use",
        });
        let has_thinking = blocks
            .iter()
            .any(|block| string(&block["type"]).ends_with("thinking"));
        has_thinking.then(|| blocks.into())
    }
}

fn declaration(tool: &ToolSpec) -> Value {
    json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema })
}

fn message(item: &HistoryItem) -> Value {
    let (role, content): (_, Vec<Value>) = match item {
        HistoryItem::User { text, pictures } => {
            let images = pictures.iter().copied().map(image_block);
            ("user", images.chain([text_block(text)]).collect())
        }
        HistoryItem::Assistant { text, calls, echo } => {
            ("assistant", assistant_blocks(text, calls, *echo))
        }
        HistoryItem::Results(results) => {
            let blocks = results.iter().map(|(call, text)| tool_result(call, text));
            ("user", blocks.collect())
        }
    };
    json!({ "role": role, "content": content })
}

fn assistant_blocks(text: &str, calls: &[ToolCall], echo: Option<&Value>) -> Vec<Value> {
    if let Some(echo) = echo {
        let is_call = |block: &Value| block["type"] == "tool_use";
        return with_calls(echo, calls, is_call, |_, call| tool_use(call));
    }
    let mut blocks = Vec::new();
    if !text.trim().is_empty() {
        blocks.push(text_block(text));
    }
    blocks.extend(calls.iter().map(tool_use));
    blocks
}

fn image_block(picture: &Picture) -> Value {
    let source = json!({ "type": "base64", "media_type": picture.kind, "data": picture.base64 });
    json!({ "type": "image", "source": source })
}

fn tool_result(call: &ToolCall, text: &str) -> Value {
    json!({ "type": "tool_result", "tool_use_id": call.id, "content": text })
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn tool_use(call: &ToolCall) -> Value {
    json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments })
}

/// Thinking on a budget cannot be switched on in the middle of a turn that began without it.
fn turn_began_with_thinking(items: &[HistoryItem]) -> bool {
    let turn = items
        .rsplit(|item| matches!(item, HistoryItem::User { .. }))
        .next()
        .unwrap_or_default();
    !matches!(
        turn.first(),
        Some(HistoryItem::Assistant { echo: None, .. })
    )
}

fn begin_block(block: &Value, incoming: &mut PartialReply) {
    if block["type"] == "tool_use" {
        let id = string(&block["id"]).into();
        let name = string(&block["name"]).into();
        incoming.calls.push(PartialCall {
            id,
            name,
            ..PartialCall::default()
        });
        incoming.parts.push(json!({ "type": "tool_use" }));
    } else if block["type"] == "text" {
        incoming.text.push_str(string(&block["text"]));
        incoming.parts.push(text_block(string(&block["text"])));
    } else if block.is_object() {
        incoming.thinking_bytes += block.to_string().len();
        incoming.parts.push(block.clone());
    }
}

fn extend_block(delta: &Value, incoming: &mut PartialReply) {
    let Some(block) = incoming.parts.last_mut() else {
        return;
    };
    match string(&delta["type"]) {
        "text_delta" => {
            incoming.text.push_str(string(&delta["text"]));
            append(&mut block["text"], string(&delta["text"]));
        }
        "input_json_delta" if block["type"] == "tool_use" => {
            if let Some(call) = incoming.calls.last_mut() {
                call.arguments.push_str(string(&delta["partial_json"]));
            }
        }
        kind @ ("thinking_delta" | "signature_delta") => {
            let field = kind.trim_end_matches("_delta");
            incoming.thinking_bytes += string(&delta[field]).len();
            append(&mut block[field], string(&delta[field]));
        }
        _ => {}
    }
}

/// Each report repeats or replaces the figures of the one before.
fn read_usage(usage: &Value, incoming: &mut PartialReply) {
    if !usage.is_object() {
        return;
    }
    let tokens = incoming.tokens.get_or_insert_default();
    tokens.input = tokens.input.max(count(&usage["input_tokens"]));
    tokens.output = tokens.output.max(count(&usage["output_tokens"]));
    tokens.cache_read = tokens
        .cache_read
        .max(count(&usage["cache_read_input_tokens"]));
    tokens.cache_write = tokens
        .cache_write
        .max(count(&usage["cache_creation_input_tokens"]));
    tokens.reasoning = tokens
        .reasoning
        .max(count(&usage["output_tokens_details"]["thinking_tokens"]));
}

fn ending(reason: &str, delta: &Value) -> StopReason {
    match reason {
        "end_turn" | "tool_use" | "stop_sequence" => StopReason::Complete,
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => StopReason::Cut,
        "refusal" => {
            let details = &delta["stop_details"];
            let explanation = details["explanation"]
                .as_str()
                .or(details["category"].as_str());
            StopReason::Blocked(explanation.unwrap_or(reason).into())
        }
        other => StopReason::Broken(other.into()),
    }
}
