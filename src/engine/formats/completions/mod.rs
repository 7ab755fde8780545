//! OpenAI's Chat Completions, as OpenAI, OpenRouter, DeepSeek, Groq, Mistral and compatible servers
//! speak it.
//!
//! Servers disagree on where reasoning goes, and some refuse a field that they do not know. So it
//! is sent back only in the field that it came in.

mod reply;
mod request;

use serde_json::Value;

use super::{OutgoingRequest, WireFormat, is_plain_id};
use crate::{
    config::{Dialect, ModelConfig},
    engine::{history::PORTABLE_ID_LENGTH, incoming::PartialReply},
};

/// In an echo: the `extra_content` of each call, by the call's place.
const CALL_EXTRAS: &str = "call_extras";
/// In an echo: the thinking that Mistral puts among the chunks of `content`.
const THINKING_CHUNK: &str = "thinking_chunk";

pub struct Completions;

impl WireFormat for Completions {
    fn path(&self, _: &str) -> String {
        "chat/completions".into()
    }

    fn body(&self, outgoing: &OutgoingRequest) -> Value {
        request::body(outgoing)
    }

    fn read(&self, event: &Value, incoming: &mut PartialReply) {
        reply::read(event, incoming);
    }

    fn echo(&self, mut parts: Vec<Value>) -> Option<Value> {
        let mut echo = parts.pop()?;
        let fields = echo.as_object_mut()?;
        // OpenRouter's details hold the same text, with its signature.
        if fields.contains_key("reasoning_details") {
            fields.remove("reasoning");
        }
        Some(echo)
    }

    fn accepts_id(&self, model: &ModelConfig, id: &str) -> bool {
        match model.dialect {
            Dialect::Mistral => {
                id.len() == PORTABLE_ID_LENGTH && id.chars().all(|c| c.is_ascii_alphanumeric())
            }
            Dialect::OpenAi | Dialect::OpenRouter => is_plain_id(id),
            // Kimi's models rely on getting back their own form, such as `functions.status:0`.
            Dialect::Common | Dialect::DeepSeek | Dialect::Groq => true,
        }
    }
}
