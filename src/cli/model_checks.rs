//! Tries a model for real: that it answers, calls tools and holds its context. An error names the
//! fix.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use crate::{
    config::ModelConfig,
    engine::{
        ApiEngine, Engine, ModelAnswer, ModelError, ModelErrorKind, ModelMessage, ModelProfile,
        ModelRequest, ToolCall, ToolSpec,
    },
    security::secrets::Secrets,
    wording::locale::{Arg, Msg},
};

const READY: &str = "Reply with the word: ready";
/// A chat's instructions and tools alone take most of a smaller context.
const MIN_CONTEXT: usize = 4_096;

/// The checks of one model, which `setup` and `doctor` share.
pub struct ModelChecks {
    engine: ApiEngine,
    model: ModelConfig,
}

/// What filling a context has shown.
enum ContextProbe {
    Holds,
    /// The server reports no usage.
    Unknown,
    Smaller,
}

impl ModelChecks {
    pub fn new(model: &ModelConfig, secrets: &Secrets) -> ModelChecks {
        ModelChecks {
            engine: ApiEngine::new(model, secrets),
            model: model.clone(),
        }
    }

    async fn ask(
        &self,
        text: String,
        tools: Vec<Arc<ToolSpec>>,
    ) -> Result<ModelAnswer, ModelError> {
        let request = ModelRequest {
            system: "Be brief.".into(),
            messages: vec![ModelMessage::User(text)],
            tools,
            ..ModelRequest::default()
        };
        self.engine.answer(&request, &|_| {}).await
    }

    pub async fn answers(&self) -> Result<Msg, ModelError> {
        self.ask(READY.into(), Vec::new()).await?.reply?;
        let profile = self.engine.profile().await;
        Ok(msg!(
            "check-model",
            name = &profile.name,
            priced = profile.price.is_some(),
            setting = self.model.setting
        ))
    }

    pub async fn calls_tools(&self) -> Result<Msg> {
        let schema = json!({
            "type": "object",
            "properties": { "city": { "type": "string" } },
            "required": ["city"],
        });
        let tool = ToolSpec::new(
            "get_weather".into(),
            "The weather in a city.".into(),
            schema,
        );
        let answer = self
            .ask(
                "Use the tool to get the weather in Oslo.".into(),
                vec![tool],
            )
            .await;
        let calls = answer
            .and_then(|answer| answer.reply)
            .map_err(|error| error.explain())?
            .calls;
        let is_right =
            |call: &ToolCall| call.name == "get_weather" && call.arguments["city"].is_string();
        if !calls.iter().any(is_right) {
            refuse!("check-no-tools", setting = self.model.setting);
        }
        Ok(msg!("check-tools"))
    }

    /// The names of those among these tools whose schemas the provider refuses.
    pub async fn refused_among(&self, tools: &[Arc<ToolSpec>]) -> Result<Vec<String>> {
        // No provider takes any number at once.
        for batch in tools.chunks(64) {
            let answer = self.ask(READY.into(), batch.to_vec()).await;
            if let Err(error) = answer
                && error.kind != ModelErrorKind::Overflow
            {
                return Err(error.explain().into());
            }
        }
        Ok(self.engine.refused_tools())
    }

    pub async fn holds_context(&self) -> Result<Msg> {
        let profile = self.engine.profile().await;
        let size = Arg::Amount(profile.context as i64);
        let fill = match self.stated_context().await {
            Some(stated) if stated < profile.context => ContextProbe::Smaller,
            Some(_) => ContextProbe::Holds,
            None => self.fill(profile.usable_context()).await?,
        };
        match fill {
            ContextProbe::Holds if profile.context < MIN_CONTEXT => {
                refuse!("check-context-tiny", size = size)
            }
            ContextProbe::Holds => Ok(msg!("check-context", size = size)),
            ContextProbe::Unknown => Ok(msg!("check-context-unknown", size = size)),
            ContextProbe::Smaller => refuse!(
                "check-context-small",
                size = size,
                setting = self.model.setting
            ),
        }
    }

    /// The largest of the usual sizes below the assumed one that the server holds.
    pub async fn smaller_context(&self) -> Result<Option<usize>> {
        let assumed = self.engine.profile().await.usable_context();
        let mut size = assumed.next_power_of_two() / 2;
        while size >= MIN_CONTEXT {
            if matches!(self.fill(size).await?, ContextProbe::Holds) {
                return Ok(Some(size));
            }
            size /= 2;
        }
        Ok(None)
    }

    /// The size that the model's own provider gives.
    async fn stated_context(&self) -> Option<usize> {
        if ModelProfile::is_tabled(&self.model) {
            let without_setting = ModelConfig {
                context: None,
                ..self.model.clone()
            };
            return Some(ModelProfile::of(&without_setting, None).context);
        }
        self.engine.listing().await?.context
    }

    /// Fills a context as far as the hub would, since some servers cut a long prompt without a
    /// word.
    async fn fill(&self, size: usize) -> Result<ContextProbe> {
        // Every tokenizer makes at least one token of each word.
        let words = size * 7 / 10;
        let prompt = format!("{}\n{READY}", " the".repeat(words));
        let tokens_read = match self.ask(prompt, Vec::new()).await {
            Ok(answer) => answer.tokens.map(|tokens| tokens.total() - tokens.output),
            Err(error) if error.kind == ModelErrorKind::Overflow => Some(0),
            Err(error) => return Err(error.explain().into()),
        };
        Ok(match tokens_read {
            None => ContextProbe::Unknown,
            Some(tokens_read) if tokens_read < words as i64 * 9 / 10 => ContextProbe::Smaller,
            Some(_) => ContextProbe::Holds,
        })
    }
}
