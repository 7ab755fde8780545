//! OpenAI's Responses API. Nothing is stored on its side, so reasoning travels encrypted.

use serde_json::{Value, json};

use super::{CACHE_KEY, OutgoingRequest, WireFormat, data_url, with_calls};
use crate::{
    config::predates_reasoning,
    engine::{
        Picture, Tokens, ToolCall, ToolSpec,
        history::HistoryItem,
        incoming::{PartialCall, PartialReply, StopReason, array, count, string},
    },
};

pub struct Responses;

impl WireFormat for Responses {
    fn path(&self, _: &str) -> String {
        "responses".into()
    }

    fn body(&self, outgoing: &OutgoingRequest) -> Value {
        let mut body = json!({
            "model": outgoing.model.name,
            "instructions": outgoing.system,
            "stream": true,
            "store": false,
            "prompt_cache_key": CACHE_KEY,
        });
        body["input"] = outgoing.items.iter().flat_map(input_items).collect();
        if !outgoing.tools.is_empty() {
            body["tools"] = outgoing.tools.iter().map(|tool| function(tool)).collect();
        }
        if !predates_reasoning(&outgoing.model.name) {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        // No summary is asked for: it is never shown, and only a verified organisation may have
        // one.
        if let Some(effort) = outgoing.effort_level() {
            body["reasoning"] = json!({ "effort": effort.to_string() });
        }
        body
    }

    fn read(&self, event: &Value, incoming: &mut PartialReply) {
        let delta = string(&event["delta"]);
        let index = event["output_index"].as_u64();
        match string(&event["type"]) {
            "response.output_text.delta" => incoming.text.push_str(delta),
            "response.refusal.delta" => incoming.refusal.push_str(delta),
            "response.output_item.added" => match string(&event["item"]["type"]) {
                "function_call" => incoming.calls.push(PartialCall {
                    index,
                    ..PartialCall::default()
                }),
                "message" if !incoming.text.is_empty() => incoming.text.push_str("\n\n"),
                _ => {}
            },
            "response.function_call_arguments.delta" => {
                if let Some(call) = incoming.calls.iter_mut().rfind(|call| call.index == index) {
                    call.arguments.push_str(delta);
                }
            }
            "response.output_item.done" => finish_item(&event["item"], index, incoming),
            "response.completed" | "response.incomplete" => finish(&event["response"], incoming),
            _ => {}
        }
    }

    fn echo(&self, items: Vec<Value>) -> Option<Value> {
        let is_needed = items
            .iter()
            .any(|item| item["type"] == "reasoning" || item["phase"].is_string());
        is_needed.then(|| items.into())
    }
}

/// With `strict` left out, the API would make every optional argument required.
fn function(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.schema,
        "strict": false,
    })
}

fn input_items(item: &HistoryItem) -> Vec<Value> {
    match item {
        HistoryItem::User { text, pictures } => {
            let mut content = vec![json!({ "type": "input_text", "text": text })];
            content.extend(pictures.iter().copied().map(input_image));
            vec![json!({ "role": "user", "content": content })]
        }
        HistoryItem::Assistant { text, calls, echo } => assistant_items(text, calls, *echo),
        HistoryItem::Results(results) => results
            .iter()
            .map(|(call, text)| function_output(call, text))
            .collect(),
    }
}

fn input_image(picture: &Picture) -> Value {
    json!({ "type": "input_image", "image_url": data_url(picture), "detail": "auto" })
}

fn assistant_items(text: &str, calls: &[ToolCall], echo: Option<&Value>) -> Vec<Value> {
    if let Some(echo) = echo {
        let is_call = |item: &Value| item["type"] == "function_call";
        return with_calls(echo, calls, is_call, |_, call| function_call(call));
    }
    let mut items = Vec::new();
    if !text.is_empty() {
        items.push(json!({ "role": "assistant", "content": text }));
    }
    items.extend(calls.iter().map(function_call));
    items
}

fn function_output(call: &ToolCall, text: &str) -> Value {
    json!({ "type": "function_call_output", "call_id": call.id, "output": text })
}

fn function_call(call: &ToolCall) -> Value {
    json!({
        "type": "function_call",
        "call_id": call.id,
        "name": call.name,
        "arguments": call.arguments.to_string(),
    })
}

fn finish_item(item: &Value, index: Option<u64>, incoming: &mut PartialReply) {
    match string(&item["type"]) {
        "function_call" => {
            incoming
                .calls
                .retain(|call| call.index.is_none() || call.index != index);
            incoming.add_call(&item["call_id"], &item["name"], &item["arguments"]);
            incoming.parts.push(json!({ "type": "function_call" }));
        }
        "message" => {
            let text: String = array(&item["content"])
                .iter()
                .map(|part| string(&part["text"]))
                .collect();
            let mut message = json!({ "role": "assistant", "content": text });
            if item["phase"].is_string() {
                message["phase"] = item["phase"].clone();
            }
            incoming.parts.push(message);
        }
        "reasoning" if item["encrypted_content"].is_string() => {
            incoming.thinking_bytes += string(&item["encrypted_content"]).len();
            incoming.parts.push(json!({
                "type": "reasoning",
                "id": item["id"],
                "summary": array(&item["summary"]),
                "encrypted_content": item["encrypted_content"],
            }));
        }
        _ => {}
    }
}

fn finish(response: &Value, incoming: &mut PartialReply) {
    let reason = response["incomplete_details"]["reason"].as_str();
    incoming.ending = Some(match reason {
        Some("content_filter") => StopReason::Blocked("content_filter".into()),
        None if response["status"] != "incomplete" => StopReason::Complete,
        _ => StopReason::Cut,
    });
    let usage = &response["usage"];
    let cache_read = count(&usage["input_tokens_details"]["cached_tokens"]);
    let cache_write = count(&usage["input_tokens_details"]["cache_write_tokens"]);
    incoming.tokens = usage.is_object().then(|| Tokens {
        input: (count(&usage["input_tokens"]) - cache_read - cache_write).max(0),
        output: count(&usage["output_tokens"]),
        cache_read,
        cache_write,
        reasoning: count(&usage["output_tokens_details"]["reasoning_tokens"]),
    });
}
