//! HTTP to one model's provider: its key, its errors and its streams.

use std::time::Duration;

use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::{Method, RequestBuilder, Response, header::HeaderValue, redirect};
use secrecy::ExposeSecret;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};

use super::{ModelError, ModelErrorKind};
use crate::{
    config::{ApiFormat, ModelConfig},
    security::secrets::Secrets,
};

/// A local model may take minutes to read a long prompt.
const MAX_SILENCE: Duration = Duration::from_secs(300);
const MAX_EVENT_BYTES: usize = 4 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_JSON_BYTES: usize = 32 << 20;

/// The HTTP client of one model's provider.
pub struct ApiClient {
    pub(super) model: ModelConfig,
    pub(super) secrets: Secrets,
    /// The client is made on first use, because reading the system's certificates would slow the
    /// start.
    http: OnceCell<reqwest::Client>,
}

impl ApiClient {
    pub fn new(model: &ModelConfig, secrets: &Secrets) -> ApiClient {
        ApiClient {
            model: model.clone(),
            secrets: secrets.clone(),
            http: OnceCell::new(),
        }
    }

    /// The vectors, and the tokens that the endpoint says it read.
    pub async fn embed(&self, texts: Vec<String>) -> Result<(Vec<Vec<f32>>, i64), ModelError> {
        #[derive(Deserialize)]
        struct EmbeddingsResponse {
            data: Vec<Embedding>,
            #[serde(default)]
            usage: Value,
        }
        #[derive(Deserialize)]
        struct Embedding {
            #[serde(default)]
            index: usize,
            embedding: Vec<f32>,
        }
        // Gemini and Ollama serve OpenAI's form beside their own.
        let path = match self.model.format {
            ApiFormat::Gemini => "openai/embeddings",
            ApiFormat::Ollama => "v1/embeddings",
            ApiFormat::Anthropic | ApiFormat::Completions | ApiFormat::Responses => "embeddings",
        };
        let request = self
            .request_as(ApiFormat::Completions, Method::POST, path)
            .await?;
        let request = request.json(&json!({ "model": self.model.name, "input": texts }));
        let mut answer: EmbeddingsResponse = self.json(request).await?;
        answer.data.sort_by_key(|embedding| embedding.index);
        let vectors = answer
            .data
            .into_iter()
            .map(|embedding| embedding.embedding)
            .collect();
        Ok((
            vectors,
            super::incoming::count(&answer.usage["prompt_tokens"]),
        ))
    }

    /// `path` is below the API's root.
    pub(super) async fn request(
        &self,
        method: Method,
        path: &str,
    ) -> Result<RequestBuilder, ModelError> {
        self.request_as(self.model.format, method, path).await
    }

    async fn request_as(
        &self,
        format: ApiFormat,
        method: Method,
        path: &str,
    ) -> Result<RequestBuilder, ModelError> {
        let http = self.http.get_or_try_init(async || build_client()).await;
        let http = http.map_err(|error| self.error_from(ModelErrorKind::Unreachable, &error))?;
        let mut request = http.request(method, format!("{}{path}", self.model.url));
        if format == ApiFormat::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        let Some(key) = self.model.key.as_ref().map(ExposeSecret::expose_secret) else {
            if self.model.is_hosted {
                return Err(self.error(ModelErrorKind::BadKey, ""));
            }
            return Ok(request);
        };
        let header = match format {
            ApiFormat::Anthropic => "x-api-key",
            ApiFormat::Gemini => "x-goog-api-key",
            ApiFormat::Completions | ApiFormat::Responses | ApiFormat::Ollama => {
                return Ok(request.bearer_auth(key));
            }
        };
        let mut value =
            HeaderValue::from_str(key).map_err(|_| self.error(ModelErrorKind::BadKey, ""))?;
        value.set_sensitive(true);
        Ok(request.header(header, value))
    }

    /// Any status but success is an error.
    pub(super) async fn send(&self, request: RequestBuilder) -> Result<Response, ModelError> {
        let response = request
            .send()
            .await
            .map_err(|error| self.error_from(ModelErrorKind::Unreachable, &error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        let body = self
            .read_body(response, MAX_ERROR_BYTES)
            .await
            .unwrap_or_default();
        let body = self.secrets.scrub(&String::from_utf8_lossy(&body));
        Err(ModelError::from_response(
            status,
            &body,
            &headers,
            &self.model,
        ))
    }

    pub(super) async fn json<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, ModelError> {
        let response = self.send(request).await?;
        let body = self.read_body(response, MAX_JSON_BYTES).await?;
        serde_json::from_slice(&body)
            .map_err(|error| self.error_from(ModelErrorKind::NotFound, &error))
    }

    /// Stops reading soon after `limit` bytes.
    async fn read_body(&self, mut response: Response, limit: usize) -> Result<Vec<u8>, ModelError> {
        let mut body = Vec::new();
        while body.len() < limit {
            let chunk = response
                .chunk()
                .await
                .map_err(|error| self.error_from(ModelErrorKind::BrokeOff, &error))?;
            let Some(chunk) = chunk else { break };
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    /// Every provider sends one JSON object a line, as a server-sent event or bare. One that
    /// reports an error becomes an `Err`.
    pub(super) fn events(
        &self,
        response: Response,
    ) -> impl Stream<Item = Result<Value, ModelError>> {
        let bytes = StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
        let lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(MAX_EVENT_BYTES));
        lines.filter_map(move |line| {
            std::future::ready(match line {
                Ok(line) => self.parse_event(&line).transpose(),
                Err(error) => Some(Err(self.error_from(ModelErrorKind::BrokeOff, &error))),
            })
        })
    }

    fn parse_event(&self, line: &str) -> Result<Option<Value>, ModelError> {
        let data = line.strip_prefix("data:").unwrap_or(line).trim_start();
        if !data.starts_with('{') {
            return Ok(None);
        }
        let event: Value = serde_json::from_str(data)
            .map_err(|error| self.error_from(ModelErrorKind::BrokeOff, &error))?;
        let errors = [
            &event["error"],
            &event["response"]["error"],
            &event["choices"][0]["error"],
        ];
        let error = errors.into_iter().find(|error| !error.is_null());
        match error.or((event["type"] == "error").then_some(&event)) {
            Some(error) => {
                let error = self.secrets.scrub(&error.to_string());
                Err(ModelError::from_event(&error, &self.model))
            }
            None => Ok(Some(event)),
        }
    }

    pub(super) fn error(&self, kind: ModelErrorKind, detail: &str) -> ModelError {
        ModelError::new(kind, &self.secrets.scrub(detail), &self.model)
    }

    /// The address may hold a password, so only the innermost cause of an error is kept.
    fn error_from(
        &self,
        kind: ModelErrorKind,
        error: &(dyn std::error::Error + 'static),
    ) -> ModelError {
        let cause = anyhow::Chain::new(error).last().map(ToString::to_string);
        self.error(kind, &cause.unwrap_or_default())
    }
}

fn build_client() -> reqwest::Result<reqwest::Client> {
    // A key in a provider's own header would follow a redirect to anywhere.
    let within_host = redirect::Policy::custom(|attempt| {
        let stays = attempt
            .previous()
            .iter()
            .all(|earlier| earlier.host() == attempt.url().host());
        if stays && attempt.previous().len() < 5 {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(15))
        .read_timeout(MAX_SILENCE)
        .redirect(within_host)
        .user_agent(concat!("adjutant/", env!("CARGO_PKG_VERSION")))
        .build()
}
