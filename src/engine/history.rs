//! A request's messages as one provider can take them, whichever models wrote them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{ModelMessage, ModelRequest, Picture, ToolCall, ToolSpec};
use crate::text;

/// Every provider accepts an id of this many letters and digits, and Mistral no other.
pub(super) const PORTABLE_ID_LENGTH: usize = 9;

/// What a provider wants back unchanged with a reply: thinking, signatures and the like, in its own
/// form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProviderEcho {
    /// The format, host and model that the echo came from. It means nothing to any other.
    model: String,
    /// The digest of everything said before, for a provider that binds its echo to that.
    prefix: Option<String>,
    #[serde(default)]
    native: Value,
}

/// One message, ready to be written in a provider's format.
pub(super) enum HistoryItem<'a> {
    User {
        text: &'a str,
        pictures: Vec<&'a Picture>,
    },
    Assistant {
        text: &'a str,
        calls: Vec<ToolCall>,
        echo: Option<&'a Value>,
    },
    Results(Vec<(ToolCall, &'a str)>),
}

/// The model that a request is for.
pub(super) struct TargetModel<'a> {
    /// Its format, host and name.
    pub name: String,
    /// Whether its thinking is valid only after exactly the same history.
    pub binds_thinking: bool,
    pub accepts_id: &'a dyn Fn(&str) -> bool,
}

/// A request's messages, with the ids and echoes that its model accepts.
pub(super) struct ModelHistory<'a> {
    pub items: Vec<HistoryItem<'a>>,
    /// What the reply's echo will be valid for.
    stamp: ProviderEcho,
}

impl<'a> ModelHistory<'a> {
    pub fn of(
        request: &'a ModelRequest,
        tools: &[&ToolSpec],
        target: TargetModel,
    ) -> ModelHistory<'a> {
        let initial_digest = || Sha256::new_with_prefix(json!([request.system, tools]).to_string());
        let mut digest = target.binds_thinking.then(initial_digest);
        let mut used_ids = HashSet::new();
        let mut items = Vec::new();
        for (at, message) in request.messages.iter().enumerate() {
            let item = match message {
                ModelMessage::User(text) => {
                    let pictures = request
                        .pictures
                        .iter()
                        .filter(|picture| picture.message == at);
                    HistoryItem::User {
                        text,
                        pictures: pictures.collect(),
                    }
                }
                ModelMessage::Assistant(reply) => {
                    let prefix = digest_so_far(&digest);
                    let echo = reply
                        .echo
                        .as_ref()
                        .filter(|echo| echo.model == target.name && echo.prefix == prefix);
                    let calls = reply
                        .calls
                        .iter()
                        .map(|call| portable_call(call, &mut used_ids, target.accepts_id));
                    HistoryItem::Assistant {
                        text: &reply.text,
                        calls: calls.collect(),
                        echo: echo.map(|echo| &echo.native),
                    }
                }
                ModelMessage::Results(results) => {
                    let Some(HistoryItem::Assistant { calls, .. }) = items.last() else {
                        continue;
                    };
                    let texts = results.iter().map(|(_, text)| or_placeholder(text));
                    HistoryItem::Results(calls.iter().cloned().zip(texts).collect())
                }
            };
            if let Some(digest) = &mut digest {
                digest.update(item.fingerprint().to_string());
            }
            items.push(item);
        }
        ModelHistory {
            items,
            stamp: ProviderEcho {
                model: target.name,
                prefix: digest_so_far(&digest),
                native: Value::Null,
            },
        }
    }

    /// The echo of the reply to this history.
    pub fn echo(&self, native: Value) -> ProviderEcho {
        ProviderEcho {
            native,
            ..self.stamp.clone()
        }
    }
}

impl HistoryItem<'_> {
    fn fingerprint(&self) -> Value {
        match self {
            HistoryItem::User { text, pictures } => {
                let sizes: Vec<usize> = pictures
                    .iter()
                    .map(|picture| picture.base64.len())
                    .collect();
                json!([text, sizes])
            }
            HistoryItem::Assistant { text, calls, echo } => json!([text, calls, echo.is_some()]),
            HistoryItem::Results(results) => json!(results),
        }
    }
}

fn or_placeholder(output: &str) -> &str {
    if output.is_empty() {
        "(No output.)"
    } else {
        output
    }
}

fn digest_so_far(digest: &Option<Sha256>) -> Option<String> {
    digest.clone().map(|digest| hex::encode(digest.finalize()))
}

/// Providers refuse an id that is repeated or not of their form, and arguments that are not an
/// object, even when their own model wrote them.
fn portable_call(
    call: &ToolCall,
    used_ids: &mut HashSet<String>,
    accepts_id: &dyn Fn(&str) -> bool,
) -> ToolCall {
    let mut id = call.id.clone();
    if !accepts_id(&id) || used_ids.contains(&id) {
        id = text::digest(&format!("{id} {}", used_ids.len()))[..PORTABLE_ID_LENGTH].into();
    }
    used_ids.insert(id.clone());
    let arguments = if call.arguments.is_object() {
        call.arguments.clone()
    } else {
        json!({})
    };
    ToolCall {
        id,
        name: call.name.clone(),
        arguments,
    }
}
