//! The wire formats, one file each. They do no input or output: a request becomes JSON, and events
//! become a reply.

mod anthropic;
mod completions;
mod gemini;
mod ollama;
mod responses;

use serde_json::{Value, json};

use super::{
    Effort, ModelProfile, Picture, Reasoning, ToolCall, ToolSpec, history::HistoryItem,
    incoming::PartialReply,
};
use crate::config::{ApiFormat, ModelConfig};

/// Lets OpenAI send the hub's requests to machines that have their prefix cached.
const CACHE_KEY: &str = "adjutant";

/// All that goes into one request.
pub(super) struct OutgoingRequest<'a> {
    pub model: &'a ModelConfig,
    pub profile: &'a ModelProfile,
    pub system: &'a str,
    pub items: &'a [HistoryItem<'a>],
    pub tools: &'a [&'a ToolSpec],
    pub effort: Option<Effort>,
}

/// One provider's shape of requests and replies.
pub(super) trait WireFormat: Sync {
    /// The path of a call, below the API's root.
    fn path(&self, model: &str) -> String;

    fn body(&self, outgoing: &OutgoingRequest) -> Value;

    /// Takes in one event of the stream.
    fn read(&self, event: &Value, incoming: &mut PartialReply);

    /// What of a whole reply has to be sent back with it, if anything.
    fn echo(&self, parts: Vec<Value>) -> Option<Value>;

    fn accepts_id(&self, _model: &ModelConfig, id: &str) -> bool {
        is_plain_id(id)
    }
}

pub(super) fn of(format: ApiFormat) -> &'static dyn WireFormat {
    match format {
        ApiFormat::Anthropic => &anthropic::Anthropic,
        ApiFormat::Completions => &completions::Completions,
        ApiFormat::Responses => &responses::Responses,
        ApiFormat::Gemini => &gemini::Gemini,
        ApiFormat::Ollama => &ollama::Ollama,
    }
}

impl OutgoingRequest<'_> {
    /// The effort, for a model that takes it as a word.
    fn effort_level(&self) -> Option<Effort> {
        self.effort
            .filter(|_| self.profile.reasoning == Reasoning::Effort)
    }

    /// The tokens to think with, for a model that takes a number. Half of the output is kept for
    /// the answer.
    fn thinking_budget(&self) -> Option<usize> {
        if self.profile.reasoning != Reasoning::Budget {
            return None;
        }
        let wanted = match self.effort? {
            Effort::Low => 1_024,
            Effort::Medium => 4_096,
            Effort::High => 16_000,
        };
        let budget = wanted.min(self.profile.output? / 2);
        (budget >= 1_024).then_some(budget)
    }
}

fn is_plain_id(id: &str) -> bool {
    (1..=40).contains(&id.len())
        && id
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

fn data_url(picture: &Picture) -> String {
    format!("data:{};base64,{}", picture.kind, picture.base64)
}

/// A tool as Chat Completions and Ollama declare it.
fn function_tool(tool: &ToolSpec) -> Value {
    let function = json!({ "name": tool.name, "description": tool.description });
    let mut whole = json!({ "type": "function", "function": function });
    whole["function"]["parameters"] = tool.schema.clone();
    whole
}

/// An echo holds only the places of the calls. This puts each call in its place.
fn with_calls(
    echo: &Value,
    calls: &[ToolCall],
    is_place: impl Fn(&Value) -> bool,
    fill: impl Fn(&Value, &ToolCall) -> Value,
) -> Vec<Value> {
    let mut calls = calls.iter();
    let mut parts = Vec::new();
    for part in super::incoming::array(echo) {
        if is_place(part) {
            parts.extend(calls.next().map(|call| fill(part, call)));
        } else {
            parts.push(part.clone());
        }
    }
    parts
}
