//! Tries a model for real: that it answers, calls tools and holds its context. An error names the fix.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use crate::{
    config::ModelConfig,
    engine::{Answer, ApiEngine, Engine, Fault, FaultKind, Message, Profile, Request, ToolSpec},
    locale::{Arg, Msg},
    secrets::Secrets,
};

const READY: &str = "Reply with the word: ready";
/// A chat's instructions and tools alone take most of a smaller context.
const MIN_CONTEXT: usize = 4_096;

pub struct ModelChecks {
    engine: ApiEngine,
    model: ModelConfig,
}

/// What filling a context has shown.
enum Fill {
    Holds,
    /// The server reports no usage.
    Unknown,
    Smaller,
}

impl ModelChecks {
    pub fn new(model: &ModelConfig, secrets: &Secrets) -> ModelChecks {
        ModelChecks { engine: ApiEngine::new(model, secrets), model: model.clone() }
    }

    async fn ask(&self, text: String, tools: Vec<Arc<ToolSpec>>) -> Result<Answer, Fault> {
        let request =
            Request { system: "Be brief.".into(), messages: vec![Message::User(text)], tools, ..Request::default() };
        self.engine.answer(&request, &|_| {}).await
    }

    pub async fn answers(&self) -> Result<Msg, Fault> {
        self.ask(READY.into(), Vec::new()).await?.reply?;
        let profile = self.engine.profile().await;
        Ok(msg!("check-model", name = &profile.name, priced = profile.price.is_some(), setting = self.model.setting))
    }

    pub async fn calls_tools(&self) -> Result<Msg> {
        let schema = json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] });
        let tool = ToolSpec::new("get_weather".into(), "The weather in a city.".into(), schema);
        let answer = self.ask("Use the tool to get the weather in Oslo.".into(), vec![tool]).await;
        let calls = answer.and_then(|answer| answer.reply).map_err(|fault| fault.explain())?.calls;
        if !calls.iter().any(|call| call.name == "get_weather" && call.arguments["city"].is_string()) {
            refuse!("check-no-tools", setting = self.model.setting);
        }
        Ok(msg!("check-tools"))
    }

    /// The names of those among these tools whose schemas the provider refuses.
    pub async fn refused_among(&self, tools: &[Arc<ToolSpec>]) -> Result<Vec<String>> {
        // No provider takes any number at once.
        for some in tools.chunks(64) {
            match self.ask(READY.into(), some.to_vec()).await {
                Err(fault) if fault.kind != FaultKind::Overflow => return Err(fault.explain().into()),
                _ => {}
            }
        }
        Ok(self.engine.refused_tools())
    }

    pub async fn holds_context(&self) -> Result<Msg> {
        let profile = self.engine.profile().await;
        let size = Arg::Amount(profile.context as i64);
        let fill = match self.stated_context().await {
            Some(stated) if stated < profile.context => Fill::Smaller,
            Some(_) => Fill::Holds,
            None => self.fill(profile.usable_context()).await?,
        };
        match fill {
            Fill::Holds if profile.context < MIN_CONTEXT => refuse!("check-context-tiny", size = size),
            Fill::Holds => Ok(msg!("check-context", size = size)),
            Fill::Unknown => Ok(msg!("check-context-unknown", size = size)),
            Fill::Smaller => refuse!("check-context-small", size = size, setting = self.model.setting),
        }
    }

    /// The largest of the usual sizes below the assumed one that the server holds.
    pub async fn smaller_context(&self) -> Result<Option<usize>> {
        let mut size = self.engine.profile().await.usable_context().next_power_of_two() / 2;
        while size >= MIN_CONTEXT {
            if matches!(self.fill(size).await?, Fill::Holds) {
                return Ok(Some(size));
            }
            size /= 2;
        }
        Ok(None)
    }

    /// The size that the model's own provider gives.
    async fn stated_context(&self) -> Option<usize> {
        if Profile::is_tabled(&self.model) {
            return Some(Profile::of(&ModelConfig { context: None, ..self.model.clone() }, None).context);
        }
        self.engine.listing().await?.context
    }

    /// Fills a context as far as the hub would, since some servers cut a long prompt without a word.
    async fn fill(&self, size: usize) -> Result<Fill> {
        // Every tokenizer makes at least one token of each word.
        let words = size * 7 / 10;
        let read = match self.ask(format!("{}\n{READY}", " the".repeat(words)), Vec::new()).await {
            Ok(answer) => answer.tokens.map(|tokens| tokens.total() - tokens.output),
            Err(fault) if fault.kind == FaultKind::Overflow => Some(0),
            Err(fault) => return Err(fault.explain().into()),
        };
        Ok(match read {
            None => Fill::Unknown,
            Some(read) if read < words as i64 * 9 / 10 => Fill::Smaller,
            Some(_) => Fill::Holds,
        })
    }
}
