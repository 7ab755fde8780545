//! A model behind an HTTP API, called through genai.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::StreamExt;
use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatOptions, ChatStreamEvent, ReasoningEffort, StreamEnd},
    resolver::{AuthData, Endpoint},
};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tokio::sync::OnceCell;

use super::{Answer, Echo, Effort, Engine, Fault, FaultKind, OnText, Profile, Reply, Request, echo, spoken, wire};
use crate::{config::ModelConfig, secrets::Secrets};

/// A local model may take minutes to read a long prompt.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);
const LONGEST_CALL: Duration = Duration::from_secs(1_200);
const LARGEST_ANSWER: usize = 512 * 1024;

pub struct ApiEngine {
    model: ModelConfig,
    profile: Profile,
    secrets: Secrets,
    /// Made on first use, because reading the system's certificates would slow the start.
    client: OnceCell<(Client, ServiceTarget)>,
}

impl ApiEngine {
    pub fn new(model: &ModelConfig, secrets: &Secrets) -> ApiEngine {
        ApiEngine {
            model: model.clone(),
            profile: Profile::of(model),
            secrets: secrets.clone(),
            client: OnceCell::new(),
        }
    }

    async fn connect(&self) -> genai::Result<(Client, ServiceTarget)> {
        let http = reqwest::Client::builder().connect_timeout(Duration::from_secs(15)).read_timeout(LONGEST_SILENCE);
        let http = http.build().map_err(|error| genai::Error::ClientBuildFail { cause: error.to_string() })?;
        let key = self.model.key.as_ref().map_or("none", |key| key.expose_secret()).to_owned();
        let client = Client::builder()
            .with_reqwest(http)
            .with_auth_resolver_fn(move |_: ModelIden| Ok(Some(AuthData::from_single(key))))
            .build()?;
        let mut target = client.resolve_service_target(ModelIden::new(self.model.format, &self.model.name)).await?;
        if let Some(url) = &self.model.url {
            target.endpoint = Endpoint::from_owned(url.as_str());
        }
        Ok((client, target))
    }

    /// The vectors, and the tokens that the endpoint says it read.
    pub async fn embed(&self, texts: Vec<String>) -> Result<(Vec<Vec<f32>>, i64), Fault> {
        let fault = |error| Fault::from_error(&error, false, &self.model, &self.secrets);
        let (client, target) = self.client.get_or_try_init(|| self.connect()).await.map_err(fault)?;
        let answer = client.embed_batch(target.clone(), texts, None).await.map_err(fault)?;
        let tokens = answer.usage.prompt_tokens.unwrap_or(0).max(0).into();
        Ok((answer.into_vectors(), tokens))
    }

    fn options(&self, request: &Request) -> ChatOptions {
        let mut options = ChatOptions::default()
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_reasoning_content(true)
            .with_capture_tool_calls(true);
        // A compatible server may refuse what it does not know, and a small model may never stop.
        if self.model.format == AdapterKind::OpenAI && self.model.url.is_some() {
            return options.with_max_tokens((self.profile.context / 4).min(8_192) as u32);
        }
        if matches!(self.model.format, AdapterKind::OpenAI | AdapterKind::OpenAIResp) {
            options = options.with_prompt_cache_key("adjutant");
        }
        options.reasoning_effort = request.effort.filter(|_| self.profile.reasons).map(|effort| match effort {
            Effort::Low => ReasoningEffort::Low,
            Effort::Medium => ReasoningEffort::Medium,
            Effort::High => ReasoningEffort::High,
        });
        options
    }

    async fn stream(&self, request: &Request, on_text: OnText<'_>) -> Result<Answer, Fault> {
        let fault = |error, begun| Fault::from_error(&error, begun, &self.model, &self.secrets);
        let (client, target) = self.client.get_or_try_init(|| self.connect()).await.map_err(|e| fault(e, false))?;
        let (wire, prefix) = wire::request(request, &target.model);
        let details = Arc::new(Mutex::new(Vec::new()));
        let gathered = details.clone();
        let options = self.options(request).with_raw_frame_fn(move |_, frame| {
            if frame.data.contains("\"reasoning_details\"") {
                echo::gather_details(&mut gathered.lock(), frame.data);
            }
        });
        let response = client.exec_chat_stream(target.clone(), wire, Some(&options)).await;
        let mut stream = response.map_err(|error| fault(error, false))?.stream;

        let (mut begun, mut written) = (false, 0);
        while let Some(event) = stream.next().await {
            match event.map_err(|error| fault(error, begun))? {
                ChatStreamEvent::Start | ChatStreamEvent::Heartbeat => continue,
                ChatStreamEvent::End(end) => {
                    let echo = Echo::capture(&self.model.name, prefix, &end, std::mem::take(&mut details.lock()));
                    return Ok(self.finished(end, echo));
                }
                ChatStreamEvent::Chunk(chunk) => {
                    written += chunk.content.len();
                    on_text(&chunk.content);
                }
                _ => {}
            }
            begun = true;
            if written > LARGEST_ANSWER {
                return Err(Fault::new(FaultKind::Refused, "the answer is over 512 KiB", &self.model));
            }
        }
        // genai reports no error for a stream that closes early.
        Err(Fault::new(FaultKind::BrokeOff, "the stream closed early", &self.model))
    }

    fn finished(&self, end: StreamEnd, echo: Option<Echo>) -> Answer {
        let content = end.captured_content.unwrap_or_default();
        let text = self.secrets.scrub(spoken(&content.joined_texts().unwrap_or_default()));
        let reply = Reply { text, calls: wire::calls(content.into_tool_calls()), echo };
        Answer { reply, tokens: end.captured_usage.and_then(wire::tokens) }
    }
}

#[async_trait]
impl Engine for ApiEngine {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn answer(&self, request: &Request, on_text: OnText<'_>) -> Result<Answer, Fault> {
        if self.model.key.is_none() && self.model.url.is_none() {
            return Err(Fault::new(FaultKind::BadKey, "", &self.model));
        }
        let too_slow = |_| Err(Fault::new(FaultKind::BrokeOff, "no end after 20 minutes", &self.model));
        tokio::time::timeout(LONGEST_CALL, self.stream(request, on_text)).await.unwrap_or_else(too_slow)
    }
}
