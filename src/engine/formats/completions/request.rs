//! A request in Chat Completions.

use serde_json::{Value, json};

use super::{CALL_EXTRAS, THINKING_CHUNK};
use crate::{
    config::Dialect,
    engine::{
        Picture, ToolCall,
        formats::{CACHE_KEY, OutgoingRequest, data_url, function_tool},
        history::HistoryItem,
    },
};

pub fn body(outgoing: &OutgoingRequest) -> Value {
    let dialect = outgoing.model.dialect;
    let mut body = json!({ "model": outgoing.model.name, "stream": true });
    body["messages"] = messages(outgoing).into();
    if !outgoing.tools.is_empty() {
        body["tools"] = outgoing
            .tools
            .iter()
            .map(|tool| function_tool(tool))
            .collect();
    }
    // Groq and Mistral report usage unasked, and have no such option.
    if !matches!(dialect, Dialect::Groq | Dialect::Mistral) {
        body["stream_options"] = json!({ "include_usage": true });
    }
    // A small model may never stop, and OpenRouter wants credit for the longest answer that is
    // allowed.
    if matches!(dialect, Dialect::Common | Dialect::OpenRouter)
        && let Some(output) = outgoing.profile.output
    {
        body["max_tokens"] = output.into();
    }
    if dialect == Dialect::OpenAi && outgoing.model.is_hosted {
        body["prompt_cache_key"] = CACHE_KEY.into();
    }
    if let Some(effort) = outgoing.effort_level() {
        match dialect {
            Dialect::OpenAi => body["reasoning_effort"] = effort.to_string().into(),
            Dialect::OpenRouter => body["reasoning"] = json!({ "effort": effort.to_string() }),
            Dialect::Common | Dialect::DeepSeek | Dialect::Groq | Dialect::Mistral => {}
        }
    }
    body
}

fn messages(outgoing: &OutgoingRequest) -> Vec<Value> {
    let dialect = outgoing.model.dialect;
    let mut messages = vec![json!({ "role": "system", "content": outgoing.system })];
    for item in outgoing.items {
        match item {
            HistoryItem::User { text, pictures } => {
                // Mistral refuses a user's message straight after a tool's.
                let follows_tool = messages.last().is_some_and(|last| last["role"] == "tool");
                if follows_tool && dialect == Dialect::Mistral {
                    messages.push(assistant("(Working.)", &[], None, dialect));
                }
                messages.push(user(text, pictures));
            }
            HistoryItem::Assistant { text, calls, echo } => {
                messages.push(assistant(text, calls, *echo, dialect))
            }
            HistoryItem::Results(results) => {
                for (call, text) in results {
                    messages.push(tool_result(call, text));
                }
            }
        }
    }
    if dialect == Dialect::OpenRouter && outgoing.model.name.contains("claude") {
        let last = messages.len() - 1;
        mark_for_cache(&mut messages[0]);
        mark_for_cache(&mut messages[last]);
    }
    messages
}

fn user(text: &str, pictures: &[&Picture]) -> Value {
    if pictures.is_empty() {
        return json!({ "role": "user", "content": text });
    }
    let images = pictures
        .iter()
        .map(|picture| json!({ "type": "image_url", "image_url": { "url": data_url(picture) } }));
    let content: Vec<Value> = [text_part(text)].into_iter().chain(images).collect();
    json!({ "role": "user", "content": content })
}

fn assistant(text: &str, calls: &[ToolCall], echo: Option<&Value>, dialect: Dialect) -> Value {
    let echo = echo.unwrap_or(&Value::Null);
    let mut message = json!({ "role": "assistant", "content": text });
    if text.is_empty() && dialect == Dialect::OpenRouter {
        message["content"] = Value::Null;
    }
    for field in ["reasoning_content", "reasoning", "reasoning_details"] {
        if let Some(value) = echo.get(field) {
            message[field] = value.clone();
        }
    }
    if let Some(thinking) = echo.get(THINKING_CHUNK) {
        let thinking =
            json!({ "type": "thinking", "thinking": [{ "type": "text", "text": thinking }] });
        let mut content = vec![thinking];
        if !text.is_empty() {
            content.push(text_part(text));
        }
        message["content"] = content.into();
    }
    // DeepSeek and Kimi want it on every reply, also on one that they did not write.
    if dialect == Dialect::DeepSeek && message.get("reasoning_content").is_none() {
        message["reasoning_content"] = " ".into();
    }
    if !calls.is_empty() {
        let calls = calls.iter().enumerate();
        message["tool_calls"] = calls
            .map(|(at, call)| tool_call(call, &echo[CALL_EXTRAS][at.to_string()]))
            .collect();
    }
    message
}

fn tool_call(call: &ToolCall, extra: &Value) -> Value {
    let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
    let mut tool_call = json!({ "id": call.id, "type": "function", "function": function });
    if !extra.is_null() {
        tool_call["extra_content"] = extra.clone();
    }
    tool_call
}

fn tool_result(call: &ToolCall, text: &str) -> Value {
    json!({ "role": "tool", "tool_call_id": call.id, "content": text })
}

fn text_part(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// Claude caches only what comes before a mark, and only a part of text can carry one.
fn mark_for_cache(message: &mut Value) {
    if let Some(text) = message["content"].as_str() {
        message["content"] = json!([text_part(text)]);
    }
    if let Some(part) = message["content"].get_mut(0) {
        part["cache_control"] = json!({ "type": "ephemeral" });
    }
}
