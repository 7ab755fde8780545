//! Google's `generateContent` API.

use base64::prelude::*;
use serde_json::{Value, json};

use super::{OutgoingRequest, WireFormat, with_calls};
use crate::engine::{
    Picture, Tokens, ToolCall, ToolSpec,
    history::HistoryItem,
    incoming::{PartialReply, StopReason, append, array, count, string},
};

/// What Google says to sign a call with when none of its models made it.
const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub struct Gemini;

impl WireFormat for Gemini {
    fn path(&self, model: &str) -> String {
        format!(
            "models/{}:streamGenerateContent?alt=sse",
            model.trim_start_matches("models/")
        )
    }

    fn body(&self, outgoing: &OutgoingRequest) -> Value {
        let mut contents = Vec::new();
        for item in outgoing.items {
            contents.push(content(item, contents.last()));
        }
        let mut body = json!({ "systemInstruction": { "parts": [{ "text": outgoing.system }] } });
        body["contents"] = contents.into();
        if !outgoing.tools.is_empty() {
            let declarations: Vec<Value> = outgoing
                .tools
                .iter()
                .map(|tool| declaration(tool))
                .collect();
            body["tools"] = json!([{ "functionDeclarations": declarations }]);
        }
        if let Some(effort) = outgoing.effort_level() {
            body["generationConfig"]["thinkingConfig"]["thinkingLevel"] =
                effort.to_string().to_uppercase().into();
        }
        if let Some(budget) = outgoing.thinking_budget() {
            body["generationConfig"]["thinkingConfig"]["thinkingBudget"] = budget.into();
        }
        body
    }

    fn read(&self, event: &Value, incoming: &mut PartialReply) {
        let candidate = &event["candidates"][0];
        for part in array(&candidate["content"]["parts"]) {
            read_part(part, incoming);
        }
        if let Some(reason) = candidate["finishReason"].as_str() {
            incoming.ending = Some(ending(reason));
        }
        if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
            incoming.ending = Some(StopReason::Blocked(reason.into()));
        }
        let usage = &event["usageMetadata"];
        if usage["promptTokenCount"].is_number() {
            let cache_read = count(&usage["cachedContentTokenCount"]);
            let reasoning = count(&usage["thoughtsTokenCount"]);
            incoming.tokens = Some(Tokens {
                input: (count(&usage["promptTokenCount"]) - cache_read).max(0),
                output: count(&usage["candidatesTokenCount"]) + reasoning,
                cache_read,
                cache_write: 0,
                reasoning,
            });
        }
    }

    fn echo(&self, parts: Vec<Value>) -> Option<Value> {
        parts.iter().any(is_signed).then(|| parts.into())
    }
}

fn declaration(tool: &ToolSpec) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "parametersJsonSchema": tool.schema,
    })
}

fn inline_image(picture: &Picture) -> Value {
    json!({ "inlineData": { "mimeType": picture.kind, "data": picture.base64 } })
}

fn content(item: &HistoryItem, previous: Option<&Value>) -> Value {
    let (role, parts): (_, Vec<Value>) = match item {
        HistoryItem::User { text, pictures } => {
            let images = pictures.iter().copied().map(inline_image);
            ("user", images.chain([json!({ "text": text })]).collect())
        }
        HistoryItem::Assistant { text, calls, echo } => ("model", model_parts(text, calls, *echo)),
        HistoryItem::Results(results) => {
            // A result has an id only if its call has one.
            let asked = previous.map_or(&[][..], |content| array(&content["parts"]));
            let has_ids = asked
                .iter()
                .any(|part| part["functionCall"]["id"].is_string());
            let responses = results
                .iter()
                .map(|(call, text)| function_response(call, text, has_ids));
            ("user", responses.collect())
        }
    };
    json!({ "role": role, "parts": parts })
}

/// Each signature goes back on the part that it came on, and the first call always has one.
fn model_parts(text: &str, calls: &[ToolCall], echo: Option<&Value>) -> Vec<Value> {
    let mut parts = match echo {
        Some(echo) => with_calls(echo, calls, is_call, function_call),
        None => {
            let words = (!text.is_empty()).then(|| json!({ "text": text }));
            let place = json!({ "functionCall": { "id": "" } });
            words
                .into_iter()
                .chain(calls.iter().map(|call| function_call(&place, call)))
                .collect()
        }
    };
    if let Some(first) = parts.iter_mut().find(|part| is_call(part))
        && !is_signed(first)
    {
        first["thoughtSignature"] = BASE64_STANDARD.encode(FOREIGN_SIGNATURE).into();
    }
    parts
}

fn function_call(place: &Value, call: &ToolCall) -> Value {
    let mut part = place.clone();
    part["functionCall"] = json!({ "name": call.name, "args": call.arguments });
    if place["functionCall"]["id"].is_string() {
        part["functionCall"]["id"] = call.id.as_str().into();
    }
    part
}

fn function_response(call: &ToolCall, text: &str, has_id: bool) -> Value {
    let mut response = json!({ "name": call.name, "response": { "output": text } });
    if has_id {
        response["id"] = call.id.as_str().into();
    }
    json!({ "functionResponse": response })
}

fn is_call(part: &Value) -> bool {
    part["functionCall"].is_object()
}

fn is_signed(part: &Value) -> bool {
    part["thoughtSignature"].is_string()
}

fn read_part(part: &Value, incoming: &mut PartialReply) {
    let text = string(&part["text"]);
    incoming.thinking_bytes += string(&part["thoughtSignature"]).len();
    if is_call(part) {
        let call = &part["functionCall"];
        incoming.add_call(&call["id"], &call["name"], &call["args"]);
        let mut place = part.clone();
        place["functionCall"] = json!({ "id": call["id"] });
        incoming.parts.push(place);
        return;
    }
    let is_thought = part["thought"] == true;
    if is_thought {
        incoming.thinking_bytes += text.len();
    } else {
        incoming.text.push_str(text);
    }
    if is_signed(part) {
        incoming.parts.push(part.clone());
    } else if !is_thought && !text.is_empty() {
        match incoming.parts.last_mut() {
            Some(last) if !is_signed(last) && !is_call(last) => append(&mut last["text"], text),
            _ => incoming.parts.push(json!({ "text": text })),
        }
    }
}

fn ending(reason: &str) -> StopReason {
    let is_botched = reason.starts_with("MALFORMED")
        || reason.contains("TOOL_CALL")
        || reason.ends_with("UNSPECIFIED");
    match reason {
        "STOP" => StopReason::Complete,
        "MAX_TOKENS" | "CONTINUATION" => StopReason::Cut,
        "OTHER" | "MISSING_THOUGHT_SIGNATURE" => StopReason::Broken(reason.into()),
        _ if is_botched => StopReason::Broken(reason.into()),
        _ => StopReason::Blocked(reason.into()),
    }
}
