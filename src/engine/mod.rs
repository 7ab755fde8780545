//! Engines do the thinking. The hub keeps its own message types, so history outlives any provider.

mod api;
mod echo;
mod fault;
mod prices;
mod wire;

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::{
    api::ApiEngine,
    echo::Echo,
    fault::{Fault, FaultKind},
    prices::Profile,
};
use crate::config::{Config, ModelConfig};

#[async_trait]
pub trait Engine: Send + Sync {
    fn profile(&self) -> &Profile;

    /// `on_text` gets each piece of the answer as it is written. Dropping the future ends the call.
    async fn answer(&self, request: &Request, on_text: OnText<'_>) -> Result<Answer, Fault>;
}

pub type OnText<'a> = &'a (dyn for<'t> Fn(&'t str) + Sync);

#[derive(Default)]
pub struct Request {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Arc<ToolSpec>>,
    pub effort: Option<Effort>,
    pub pictures: Vec<Picture>,
}

pub struct Picture {
    /// The place of the message that it goes with.
    pub message: usize,
    pub kind: &'static str,
    pub base64: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    Low,
    Medium,
    High,
}

#[derive(Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// Its size in a request, in bytes.
    pub size: usize,
}

impl ToolSpec {
    pub fn new(name: String, description: String, schema: Value) -> Arc<ToolSpec> {
        let size = name.len() + description.len() + schema.to_string().len() + 80;
        Arc::new(ToolSpec { name, description, schema, size })
    }
}

pub enum Message {
    User(String),
    Assistant(Reply),
    /// One for each call of the reply before it, in order.
    Results(Vec<(Call, String)>),
}

impl Message {
    pub fn said(text: &str) -> Message {
        Message::Assistant(Reply { text: text.into(), ..Reply::default() })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub echo: Option<Echo>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// A string when the model wrote something that is not JSON.
    pub arguments: Value,
}

impl Call {
    /// Its name, and its first argument that is text.
    pub fn summary(&self) -> String {
        let arguments = self.arguments.as_object().into_iter().flatten().filter(|(name, _)| *name != "why");
        crate::text::line(
            &format!(
                "{} {}",
                self.name,
                arguments.into_iter().find_map(|(_, value)| value.as_str()).unwrap_or_default()
            ),
            120,
        )
    }
}

pub struct Answer {
    pub reply: Reply,
    /// `None` when the provider reported none.
    pub tokens: Option<Tokens>,
}

/// Input leaves out both kinds of cached tokens. Output includes reasoning.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tokens {
    pub input: i64,
    pub output: i64,
    pub cache_read: i64,
    pub cache_write: i64,
    pub reasoning: i64,
}

impl Tokens {
    pub fn total(self) -> i64 {
        self.input + self.output + self.cache_read + self.cache_write
    }
}

#[derive(Clone)]
pub struct Engines {
    pub main: Arc<dyn Engine>,
    pub quick: Arc<dyn Engine>,
    pub deep: Arc<dyn Engine>,
    pub fallback: Option<Arc<dyn Engine>>,
}

impl Engines {
    pub fn from_config(config: &Config) -> Option<Engines> {
        let models = config.models.as_ref()?;
        let engine = |model: &ModelConfig| Arc::new(ApiEngine::new(model, &config.secrets)) as Arc<dyn Engine>;
        let main = engine(&models.main);
        Some(Engines {
            quick: models.quick.as_ref().map_or(main.clone(), engine),
            deep: models.deep.as_ref().map_or(main.clone(), engine),
            fallback: models.fallback.as_ref().map(engine),
            main,
        })
    }
}

/// An answer, or the start of one, without the thinking that some servers leave in its text.
pub fn spoken(text: &str) -> &str {
    let thinking = text.trim_start().strip_prefix("<think>");
    thinking.map_or(text, |rest| rest.split_once("</think>").map_or("", |(_, answer)| answer)).trim()
}
