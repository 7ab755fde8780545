//! Tries a connection for real. `setup` and `doctor` share these. An error names the fix.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use crate::{
    computer::{containers, protocol::ContainerAct},
    config::{Config, Documents, ModelConfig, TelegramConfig},
    documents,
    embed::Embedder,
    engine::{Answer, ApiEngine, Engine, Fault, FaultKind, Message, Request, ToolSpec},
    locale::{Arg, Msg},
    run::LARGEST_CONTEXT,
    secrets::Secrets,
    speech,
    telegram::api::Api,
};

/// It does not poll, so it does not disturb a running hub.
pub async fn telegram(config: &TelegramConfig) -> Result<Msg> {
    let bot = Api::new(config)?.identity().await.map_err(|failure| failure.explain())?;
    Ok(msg!("check-telegram", name = bot.name))
}

/// Sends a second of silence.
pub async fn speech(config: &Config) -> Result<Msg> {
    // The header of a WAV file with 32,000 bytes of 16-bit mono at 16 kHz.
    let header = b"RIFF\x24\x7d\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data\0\x7d\0\0";
    let heard = speech::transcribe(config, "silence.wav", [&header[..], &[0; 32_000]].concat()).await;
    if !speech::was_answered(&heard) {
        heard?;
    }
    Ok(msg!("check-speech"))
}

pub async fn embeddings(embedder: &Embedder) -> Result<Msg> {
    embedder.embed(vec!["ready".into()]).await.map(|_| msg!("check-embeddings", name = &embedder.name))
}

pub async fn google(key: &std::path::Path) -> Result<Msg> {
    documents::try_google(key).await.map(|account| msg!("check-google", account = account))
}

pub async fn miro(config: &Documents) -> Result<Msg> {
    documents::try_miro(config).await.map(|()| msg!("check-miro"))
}

pub async fn docker(socket: &str) -> Result<Msg, Msg> {
    match containers::apply(socket, ContainerAct::List).await {
        Ok(_) => Ok(msg!("check-docker")),
        Err(error) => Err(msg!("check-no-docker", cause = error.root_cause().to_string())),
    }
}

pub struct Model {
    engine: ApiEngine,
    setting: &'static str,
}

impl Model {
    pub fn new(config: &ModelConfig, secrets: &Secrets) -> Model {
        Model { engine: ApiEngine::new(config, secrets), setting: config.setting }
    }

    async fn ask(&self, text: String, tools: Vec<Arc<ToolSpec>>) -> Result<Answer, Fault> {
        let request = Request {
            pictures: Vec::new(),
            system: "Be brief.".into(),
            messages: vec![Message::User(text)],
            tools,
            effort: None,
        };
        self.engine.answer(&request, &|_| {}).await
    }

    pub async fn answers(&self) -> Result<Msg> {
        self.ask("Reply with the word: ready".into(), Vec::new()).await.map_err(|fault| fault.explain())?;
        let profile = self.engine.profile();
        Ok(msg!("check-model", name = &profile.name, priced = profile.price.is_some(), setting = self.setting))
    }

    pub async fn calls_tools(&self) -> Result<Msg> {
        let schema = json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] });
        let tool = ToolSpec::new("get_weather".into(), "The weather in a city.".into(), schema);
        let answer = self.ask("Use the tool to get the weather in Oslo.".into(), vec![tool]).await;
        let calls = answer.map_err(|fault| fault.explain())?.reply.calls;
        if !calls.iter().any(|call| call.name == "get_weather" && call.arguments["city"].is_string()) {
            refuse!("check-no-tools", setting = self.setting);
        }
        Ok(msg!("check-tools"))
    }

    /// Fills the context as far as the hub would, since some servers cut a long prompt without a word.
    pub async fn holds_context(&self) -> Result<Msg> {
        let profile = self.engine.profile();
        let size = Arg::Amount(profile.context as i64);
        if profile.listed {
            return Ok(msg!("check-context", size = size));
        }
        // Every tokenizer makes at least one token of each word.
        let words = profile.context.min(LARGEST_CONTEXT) * 7 / 10;
        let read = match self.ask(format!("{}\nReply with the word: ready", " the".repeat(words)), Vec::new()).await {
            Ok(answer) => answer.tokens.map(|tokens| tokens.input + tokens.cache_read + tokens.cache_write),
            Err(fault) if fault.kind == FaultKind::Overflow => Some(0),
            Err(fault) => return Err(fault.explain().into()),
        };
        match read {
            None => Ok(msg!("check-context-unknown", size = size)),
            Some(read) if read < words as i64 * 9 / 10 => {
                refuse!("check-context-small", size = size, setting = self.setting)
            }
            Some(_) => Ok(msg!("check-context", size = size)),
        }
    }
}
