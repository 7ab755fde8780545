//! The stream of a reply in Chat Completions.

use serde_json::{Value, json};

use super::{CALL_EXTRAS, THINKING_CHUNK};
use crate::engine::{
    Tokens,
    incoming::{PartialCall, PartialReply, StopReason, append, array, count, string},
};

pub fn read(event: &Value, incoming: &mut PartialReply) {
    let choice = &event["choices"][0];
    // A server that ignores `stream` sends the whole message at once.
    let delta = choice.get("delta").unwrap_or(&choice["message"]);
    read_content(&delta["content"], incoming);
    incoming.refusal.push_str(string(&delta["refusal"]));
    for field in ["reasoning_content", "reasoning"] {
        add_thinking(field, string(&delta[field]), incoming);
    }
    for piece in array(&delta["reasoning_details"]) {
        add_detail(piece, incoming);
    }
    for piece in array(&delta["tool_calls"]) {
        add_to_call(piece, incoming);
    }
    if let Some(reason) = choice["finish_reason"]
        .as_str()
        .filter(|reason| !reason.is_empty())
    {
        incoming.ending = Some(ending(reason));
    }
    let usage = [&event["usage"], &event["x_groq"]["usage"], &choice["usage"]];
    if let Some(usage) = usage
        .into_iter()
        .find(|usage| usage["prompt_tokens"].is_number())
    {
        incoming.tokens = Some(tokens(usage));
    }
}

/// The fields that go back with this reply.
fn echo(incoming: &mut PartialReply) -> &mut Value {
    incoming.parts.resize(1, json!({}));
    &mut incoming.parts[0]
}

fn read_content(content: &Value, incoming: &mut PartialReply) {
    incoming.text.push_str(string(content));
    for chunk in array(content) {
        incoming.text.push_str(string(&chunk["text"]));
        for thought in array(&chunk["thinking"]) {
            add_thinking(THINKING_CHUNK, string(&thought["text"]), incoming);
        }
    }
}

fn add_thinking(field: &str, text: &str, incoming: &mut PartialReply) {
    if !text.is_empty() {
        incoming.thinking_bytes += text.len();
        append(&mut echo(incoming)[field], text);
    }
}

/// Joins the pieces of one of OpenRouter's `reasoning_details`.
fn add_detail(piece: &Value, incoming: &mut PartialReply) {
    let Some(fields) = piece.as_object() else {
        return;
    };
    incoming.thinking_bytes += fields
        .values()
        .map(|value| string(value).len())
        .max()
        .unwrap_or(0);
    let details = &mut echo(incoming)["reasoning_details"];
    let Some(details) = details.as_array_mut() else {
        *details = json!([piece]);
        return;
    };
    let is_continued = |last: &&mut Value| {
        last["type"] == piece["type"] && last["index"] == piece["index"] && piece["data"].is_null()
    };
    let Some(last) = details.last_mut().filter(is_continued) else {
        details.push(piece.clone());
        return;
    };
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        match name.as_str() {
            "text" | "summary" => append(&mut last[name], string(value)),
            _ if value == "" => {}
            _ => last[name] = value.clone(),
        }
    }
}

/// Some servers give every call the same index, or none. A new id with a name then begins a new
/// call.
fn add_to_call(piece: &Value, incoming: &mut PartialReply) {
    let index = piece["index"].as_u64();
    let id = string(&piece["id"]);
    let function = &piece["function"];
    let name = string(&function["name"]);
    let is_another = |call: &PartialCall| {
        !name.is_empty() && !id.is_empty() && !call.id.is_empty() && call.id != id
    };
    let known = incoming.calls.iter().rposition(|call| call.index == index);
    let at = known
        .filter(|at| !is_another(&incoming.calls[*at]))
        .unwrap_or(incoming.calls.len());
    if at == incoming.calls.len() {
        incoming.calls.push(PartialCall {
            index,
            ..PartialCall::default()
        });
    }
    let call = &mut incoming.calls[at];
    if call.id.is_empty() {
        call.id = id.into();
    }
    if call.name.is_empty() {
        call.name = name.into();
    }
    match &function["arguments"] {
        whole @ Value::Object(_) => call.arguments = whole.to_string(),
        more => call.arguments.push_str(string(more)),
    }
    if piece["extra_content"].is_object() {
        echo(incoming)[CALL_EXTRAS][at.to_string()] = piece["extra_content"].clone();
    }
}

fn ending(reason: &str) -> StopReason {
    match reason {
        "length" | "model_length" | "max_tokens" => StopReason::Cut,
        "content_filter" | "sensitive" => StopReason::Blocked(reason.into()),
        "error" | "abort" | "network_error" | "insufficient_system_resource" => {
            StopReason::Broken(reason.into())
        }
        _ => StopReason::Complete,
    }
}

fn tokens(usage: &Value) -> Tokens {
    let details = &usage["prompt_tokens_details"];
    let cache_read = count(&details["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"]));
    let cache_write = count(&details["cache_write_tokens"]);
    let prompt = count(&usage["prompt_tokens"]);
    Tokens {
        input: (prompt - cache_read - cache_write).max(0),
        // xAI and Google count reasoning only in the total.
        output: count(&usage["completion_tokens"]).max(count(&usage["total_tokens"]) - prompt),
        cache_read,
        cache_write,
        reasoning: count(&usage["completion_tokens_details"]["reasoning_tokens"]),
    }
}
