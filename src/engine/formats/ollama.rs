//! Ollama's own API. Unlike its compatible one, it lets a request set the context size and forbid a
//! silent cut.

use serde_json::{Value, json};

use super::{OutgoingRequest, WireFormat, function_tool};
use crate::engine::{
    Tokens, ToolCall,
    history::HistoryItem,
    incoming::{PartialReply, StopReason, append, array, count, string},
};

pub struct Ollama;

impl WireFormat for Ollama {
    fn path(&self, _: &str) -> String {
        "api/chat".into()
    }

    fn body(&self, outgoing: &OutgoingRequest) -> Value {
        let system = json!({ "role": "system", "content": outgoing.system });
        let mut body = json!({
            "model": outgoing.model.name,
            "stream": true,
            "truncate": false,
            "options": { "num_ctx": outgoing.profile.usable_context() },
        });
        body["messages"] = [system]
            .into_iter()
            .chain(outgoing.items.iter().flat_map(messages))
            .collect();
        if let Some(output) = outgoing.profile.output {
            body["options"]["num_predict"] = output.into();
        }
        if !outgoing.tools.is_empty() {
            body["tools"] = outgoing
                .tools
                .iter()
                .map(|tool| function_tool(tool))
                .collect();
        }
        body
    }

    fn read(&self, event: &Value, incoming: &mut PartialReply) {
        let message = &event["message"];
        incoming.text.push_str(string(&message["content"]));
        let thinking = string(&message["thinking"]);
        if !thinking.is_empty() {
            incoming.thinking_bytes += thinking.len();
            incoming.parts.resize(1, Value::Null);
            append(&mut incoming.parts[0], thinking);
        }
        for call in array(&message["tool_calls"]) {
            incoming.add_call(
                &call["id"],
                &call["function"]["name"],
                &call["function"]["arguments"],
            );
        }
        if event["done"] == true {
            let is_cut = event["done_reason"] == "length";
            let ending = if is_cut {
                StopReason::Cut
            } else {
                StopReason::Complete
            };
            incoming.ending = Some(ending);
            let input = count(&event["prompt_eval_count"]);
            let output = count(&event["eval_count"]);
            incoming.tokens = Some(Tokens {
                input,
                output,
                ..Tokens::default()
            });
        }
    }

    fn echo(&self, mut thinking: Vec<Value>) -> Option<Value> {
        thinking.pop()
    }
}

fn messages(item: &HistoryItem) -> Vec<Value> {
    match item {
        HistoryItem::User { text, pictures } => {
            let mut message = json!({ "role": "user", "content": text });
            if !pictures.is_empty() {
                message["images"] = pictures
                    .iter()
                    .map(|picture| picture.base64.as_str())
                    .collect();
            }
            vec![message]
        }
        HistoryItem::Assistant { text, calls, echo } => {
            let mut message = json!({ "role": "assistant", "content": text });
            if let Some(thinking) = echo {
                message["thinking"] = (*thinking).clone();
            }
            if !calls.is_empty() {
                message["tool_calls"] = calls.iter().map(tool_call).collect();
            }
            vec![message]
        }
        HistoryItem::Results(results) => results
            .iter()
            .map(|(call, text)| tool_result(call, text))
            .collect(),
    }
}

fn tool_call(call: &ToolCall) -> Value {
    json!({ "function": { "name": call.name, "arguments": call.arguments } })
}

fn tool_result(call: &ToolCall, text: &str) -> Value {
    json!({ "role": "tool", "tool_name": call.name, "content": text })
}
