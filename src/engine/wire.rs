//! The hub's messages to genai's, and genai's back.

use genai::{
    ModelIden,
    adapter::AdapterKind,
    chat::{CacheControl, ChatMessage, ChatRequest, ContentPart, MessageContent, Tool, ToolCall, ToolResponse, Usage},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Call, Message, Request, Tokens};
use crate::secrets;

/// Far short of the depth at which the step that holds them could not be read back.
const DEEPEST_ARGUMENTS: usize = 64;

/// The request, and the digest of it that the reply's thinking will be bound to, if the provider binds it.
pub(super) fn request(request: &Request, model: &ModelIden) -> (ChatRequest, Option<String>) {
    let anthropic = model.adapter_kind == AdapterKind::Anthropic;
    let mut said = anthropic.then(|| Sha256::new_with_prefix(json!([request.system, request.tools]).to_string()));
    let prefix = |said: &Option<Sha256>| said.clone().map(|said| hex::encode(said.finalize()));

    let mut messages = vec![ChatMessage::system(&request.system)];
    for (at, message) in request.messages.iter().enumerate() {
        let message = match message {
            Message::User(text) => {
                let pictures = request.pictures.iter().filter(|picture| picture.message == at);
                let pictures = pictures
                    .map(|picture| ContentPart::from_binary_base64(picture.kind, picture.base64.as_str(), None));
                ChatMessage::user(MessageContent::from_parts(
                    [ContentPart::from_text(text)].into_iter().chain(pictures).collect::<Vec<_>>(),
                ))
            }
            Message::Assistant(reply) => {
                let mut parts = reply.echo.as_ref().map(|echo| echo.replay(model, &prefix(&said))).unwrap_or_default();
                parts.extend((!reply.text.is_empty()).then(|| ContentPart::from_text(&reply.text)));
                parts.extend(reply.calls.iter().map(|call| outgoing(call).into()));
                ChatMessage::assistant(MessageContent::from_parts(parts))
            }
            Message::Results(results) => {
                let part =
                    |(call, text): &(Call, String)| ToolResponse::new(&call.id, text).with_fn_name(&call.name).into();
                ChatMessage::tool(MessageContent::from_parts(results.iter().map(part).collect::<Vec<ContentPart>>()))
            }
        };
        if let Some(said) = &mut said {
            said.update(json!(message.content).to_string());
        }
        messages.push(message);
    }
    // Anthropic caches only up to the places that are marked.
    for marked in [0, messages.len() - 1].into_iter().filter(|_| anthropic) {
        messages[marked].options = Some(CacheControl::Ephemeral.into());
    }

    let tools = request.tools.iter();
    let tools = tools
        .map(|tool| Tool::new(tool.name.clone()).with_description(&tool.description).with_schema(tool.schema.clone()));
    let mut wire = ChatRequest::new(messages);
    wire.tools = (!request.tools.is_empty()).then(|| tools.collect());
    (wire, prefix(&said))
}

/// Providers refuse a history whose arguments are not an object, even when their own model wrote them.
fn outgoing(call: &Call) -> ToolCall {
    let fn_arguments = if call.arguments.is_object() { call.arguments.clone() } else { json!({}) };
    ToolCall { call_id: call.id.clone(), fn_name: call.name.clone(), fn_arguments, thought_signatures: None }
}

/// Gives every call an id of its own and a name that a provider accepts back.
pub(super) fn calls(wire: Vec<ToolCall>) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    for call in wire {
        let usable = !call.call_id.is_empty() && calls.iter().all(|earlier| earlier.id != call.call_id);
        let name = call.fn_name.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(64);
        calls.push(Call {
            id: if usable { call.call_id } else { format!("call_{}", secrets::token()) },
            name: Some(name.collect::<String>()).filter(|name| !name.is_empty()).unwrap_or("unnamed".into()),
            arguments: match call.fn_arguments {
                Value::Null => json!({}),
                Value::String(text) if text.trim().is_empty() => json!({}),
                arguments if is_deeper(&arguments, DEEPEST_ARGUMENTS) => arguments.to_string().into(),
                arguments => arguments,
            },
        });
    }
    calls
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    let inner = value.as_array().into_iter().flatten();
    let mut inner = inner.chain(value.as_object().into_iter().flat_map(|fields| fields.values()));
    levels == 0 || inner.any(|value| is_deeper(value, levels - 1))
}

/// genai counts cached tokens inside the prompt's, for every provider.
pub(super) fn tokens(usage: Usage) -> Option<Tokens> {
    let count = |tokens: Option<i32>| i64::from(tokens.unwrap_or(0).max(0));
    let cached = usage.prompt_tokens_details.unwrap_or_default();
    let (cache_read, cache_write) = (count(cached.cached_tokens), count(cached.cache_creation_tokens));
    Some(Tokens {
        input: (i64::from(usage.prompt_tokens?) - cache_read - cache_write).max(0),
        output: count(usage.completion_tokens),
        cache_read,
        cache_write,
        reasoning: count(usage.completion_tokens_details.and_then(|details| details.reasoning_tokens)),
    })
}
