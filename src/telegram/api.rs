//! Calls the Bot API with teloxide's payloads and HTTP client. teloxide's own `send` sleeps ten
//! seconds on a 5xx and loses the error's code, so the envelope is read here.

use std::time::Duration;

use anyhow::Result;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use teloxide::{Bot, payloads::GetMe, requests::Payload};

use super::BotIdentity;
use crate::{
    config::TelegramConfig,
    text,
    time::clock::{MINUTE, back_off},
    wording::locale::Msg,
};

const TIMEOUT: Duration = Duration::from_secs(20);
const DOWNLOAD_TRIES: u32 = 6;
const MAX_TRANSFER: Duration = Duration::from_secs(300);

/// A client of the Bot API, for one bot.
#[derive(Clone)]
pub struct BotApi {
    bot: Bot,
}

/// A call that Telegram refused or did not answer.
#[derive(Debug, Default, Deserialize, thiserror::Error)]
#[error("{description}")]
pub struct BotApiError {
    /// Zero when Telegram did not answer.
    #[serde(default, rename = "error_code")]
    pub code: u16,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub parameters: ErrorParameters,
}

#[derive(Debug, Default, Deserialize)]
pub struct ErrorParameters {
    retry_after: Option<u64>,
    pub migrate_to_chat_id: Option<i64>,
}

impl BotApiError {
    pub fn says(&self, words: &str) -> bool {
        self.description.to_lowercase().contains(words)
    }

    /// Whether the same call may work later.
    pub fn is_transient(&self) -> bool {
        matches!(self.code, 0 | 408 | 429 | 500..) || self.says("temporarily unavailable")
    }

    pub fn is_about_a_link(&self) -> bool {
        self.code == 400
            && (self.says("button") && self.says("url") || self.says("button_type_invalid"))
    }

    /// Whether the topic has been deleted or closed.
    pub fn is_about_a_topic(&self) -> bool {
        self.says("thread not found") || self.says("topic_")
    }

    pub fn retry_after(&self) -> Option<Duration> {
        self.parameters.retry_after.map(Duration::from_secs)
    }

    /// Telegram answers 404 to a token that is malformed, and 401 to one that is wrong.
    pub fn is_bad_token(&self) -> bool {
        matches!(self.code, 401 | 404)
    }

    pub fn explain(&self) -> Msg {
        if self.is_bad_token() {
            msg!("telegram-bad-token")
        } else if self.code == 409 {
            msg!("telegram-conflict")
        } else {
            msg!("telegram-unreachable", cause = &self.description)
        }
    }
}

impl BotApi {
    pub fn new(config: &TelegramConfig) -> Result<BotApi> {
        let client = teloxide::net::default_reqwest_settings().build()?;
        Ok(BotApi {
            bot: Bot::with_client(config.token.expose_secret(), client)
                .set_api_url(config.api.clone()),
        })
    }

    /// Reads only as much of the result as `T` asks for, so a field that is new cannot fail a send.
    pub async fn call<T: DeserializeOwned, P: Payload + Serialize>(
        &self,
        payload: &P,
    ) -> Result<T, BotApiError> {
        let request = self
            .bot
            .client()
            .post(self.method_url(P::NAME))
            .json(payload)
            .timeout(TIMEOUT + payload.timeout_hint().unwrap_or_default());
        let response = request.send().await;
        let response = response.map_err(|error| self.transport_error(&error))?;
        let status = response.status().as_u16();
        let body = response.text().await;
        let body = body.map_err(|error| self.transport_error(&error))?;
        BotApi::parse_response(status, &body)
    }

    /// Posts a form. teloxide's client is of another version of reqwest, and cannot take it.
    pub(super) async fn upload<T: DeserializeOwned>(
        &self,
        method: &str,
        form: reqwest::multipart::Form,
    ) -> Result<T, BotApiError> {
        let request = reqwest::Client::new()
            .post(self.method_url(method))
            .multipart(form)
            .timeout(MAX_TRANSFER);
        let response = request.send().await;
        let response = response.map_err(|error| self.transport_error(&error))?;
        let status = response.status().as_u16();
        let body = response.text().await;
        let body = body.map_err(|error| self.transport_error(&error))?;
        BotApi::parse_response(status, &body)
    }

    pub fn webhook_secret(&self) -> String {
        crate::security::signing::webhook_secret(self.bot.token())
    }

    /// The bot's id, with which its token begins.
    pub(super) fn bot_id(&self) -> i64 {
        self.bot
            .token()
            .split(':')
            .next()
            .and_then(|id| id.parse().ok())
            .unwrap_or_default()
    }

    fn method_url(&self, method: &str) -> String {
        format!("{}bot{}/{method}", self.bot.api_url(), self.bot.token())
    }

    /// The address holds the token, so only the innermost cause of an error is kept.
    fn transport_error(&self, error: &(dyn std::error::Error + 'static)) -> BotApiError {
        let cause = anyhow::Chain::new(error)
            .last()
            .map(ToString::to_string)
            .unwrap_or_default();
        BotApiError {
            description: cause.replace(self.bot.token(), "[secret]"),
            ..BotApiError::default()
        }
    }

    fn parse_response<T: DeserializeOwned>(status: u16, body: &str) -> Result<T, BotApiError> {
        #[derive(Deserialize)]
        struct Envelope<T> {
            result: T,
        }
        if let Ok(envelope) = serde_json::from_str::<Envelope<T>>(body) {
            return Ok(envelope.result);
        }
        if let Ok(mut failure) = serde_json::from_str::<BotApiError>(body)
            && failure.code != 0
        {
            failure.description = text::line(&failure.description, 300);
            return Err(failure);
        }
        Err(BotApiError {
            // A proxy in front of the Bot API refuses a large file in its own words.
            code: if status == 413 { status } else { 0 },
            description: format!("HTTP {status}, and not the Bot API's answer"),
            ..BotApiError::default()
        })
    }

    /// Makes a call whose result says nothing.
    pub async fn tell<P: Payload + Serialize>(&self, payload: &P) -> Result<(), BotApiError> {
        self.call::<serde::de::IgnoredAny, P>(payload).await?;
        Ok(())
    }

    /// Tries again after a failure that may pass, for about a quarter of a minute or as long as
    /// Telegram asks.
    pub async fn download(&self, id: &str) -> Option<Vec<u8>> {
        for failures in 1..=DOWNLOAD_TRIES {
            let failure = match self.download_once(id).await {
                Ok(bytes) => return Some(bytes),
                Err(failure) => failure,
            };
            tracing::warn!("a file was not downloaded: {failure}");
            let pause = failure
                .retry_after()
                .unwrap_or(back_off(failures, MINUTE) / 2);
            if !failure.is_transient() || failures == DOWNLOAD_TRIES || pause > MINUTE * 2 {
                break;
            }
            tokio::time::sleep(pause).await;
        }
        None
    }

    async fn download_once(&self, id: &str) -> Result<Vec<u8>, BotApiError> {
        let file: teloxide::types::File = self
            .call(&teloxide::payloads::GetFile::new(id.to_owned().into()))
            .await?;
        let url = format!(
            "{}file/bot{}/{}",
            self.bot.api_url(),
            self.bot.token(),
            file.path
        );
        let request = self.bot.client().get(url).timeout(MAX_TRANSFER);
        let response = request
            .send()
            .await
            .map_err(|error| self.transport_error(&error))?;
        let status = response.status();
        if !status.is_success() {
            return Err(BotApiError {
                code: status.as_u16(),
                description: status.to_string(),
                ..BotApiError::default()
            });
        }
        let bytes = response
            .bytes()
            .await
            .map_err(|error| self.transport_error(&error))?;
        Ok(bytes.into())
    }

    /// Returns the topic's id.
    pub async fn make_topic(&self, chat: i64, name: &str) -> Result<i64, BotApiError> {
        #[derive(Deserialize)]
        struct ForumTopic {
            message_thread_id: i64,
        }
        let payload =
            teloxide::payloads::CreateForumTopic::new(teloxide::types::ChatId(chat), name);
        self.call(&payload)
            .await
            .map(|topic: ForumTopic| topic.message_thread_id)
    }

    pub async fn identity(&self) -> Result<BotIdentity, BotApiError> {
        #[derive(Deserialize)]
        struct Me {
            id: i64,
            username: String,
        }
        let me: Me = self.call(&GetMe::new()).await?;
        Ok(BotIdentity {
            id: me.id,
            name: me.username,
        })
    }
}
