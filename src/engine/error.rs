//! Why a model call failed, sorted by what can be done about it.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{config::ModelConfig, text, wording::locale::Msg};

text_enum! {
    pub enum ModelErrorKind {
        /// Nothing answered at the address.
        Unreachable,
        /// Overloaded or rate-limited.
        Busy,
        /// The answer began and did not end.
        BrokeOff,
        Overflow,
        BadKey,
        Quota,
        /// The address is wrong.
        NotFound,
        /// The model's name is misspelt, or the model is retired.
        NoSuchModel,
        /// The provider wants the key's organisation verified first.
        Unverified,
        /// This model cannot be used from here, or cannot call tools.
        Unsuitable,
        /// The model, or a filter before it, would not answer this.
        Blocked,
        /// The provider finds the request itself invalid.
        Refused,
    }
}

/// What has to happen before a failed call can work.
#[derive(PartialEq)]
enum Remedy {
    Wait,
    ChangeSettings,
    ChangeRequest,
}

impl ModelErrorKind {
    fn remedy(self) -> Remedy {
        use ModelErrorKind::*;
        match self {
            Unreachable | Busy | BrokeOff => Remedy::Wait,
            BadKey | Quota | NotFound | NoSuchModel | Unverified | Unsuitable => {
                Remedy::ChangeSettings
            }
            Overflow | Blocked | Refused => Remedy::ChangeRequest,
        }
    }
}

/// A failed model call, with what a person needs in order to put it right.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelError {
    pub kind: ModelErrorKind,
    /// The provider's own words, with no secret in them.
    pub detail: String,
    /// The variable that names the model.
    pub setting: String,
    /// The variable that holds its key.
    pub key_setting: String,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    /// The provider's whole answer, when it was an error.
    #[serde(skip)]
    pub body: Box<str>,
}

const MAX_DETAIL_LENGTH: usize = 200;
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceeds the context",
    "exceeds maximum context",
    "prompt is too long",
    "prompt too long",
    "maximum context length",
    "maximum prompt length",
    "input token count",
    "exceed_context_size",
    "request_too_large",
    "context size has been exceeded",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "insufficient balance",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "spending cap",
    "usage_limit",
    "usage limits",
    "credits are depleted",
];
/// A rate limit that no wait of minutes outlasts.
const LASTING_LIMIT: &[&str] = &[
    "perday",
    "per-day",
    "per day",
    "limit: 0,",
    "limit: 0\\n",
    "limit: 0\"",
];
const NO_SUCH_MODEL: &[&str] = &[
    "model_not_found",
    "model_decommissioned",
    "not a valid model",
    "invalid_model",
    "invalid model",
    "model not exist",
    "unknown model",
    "supported api model names",
    "has been deprecated",
    "unexpected model name",
];
const UNSUITABLE: &[&str] = &[
    "not support tools",
    "support tool use",
    "requires --jinja",
    "location is not supported",
    "requires more system memory",
];
const BLOCKED: &[&str] = &[
    "content_filter",
    "content_policy",
    "invalid_prompt",
    "bio_policy",
    "policy_violation",
    "flagged",
    "content exists risk",
];
const BAD_KEY: &[&str] = &[
    "api key not valid",
    "api_key_invalid",
    "api key expired",
    "incorrect api key",
];

impl ModelError {
    pub(super) fn new(kind: ModelErrorKind, detail: &str, model: &ModelConfig) -> ModelError {
        ModelError {
            kind,
            detail: gist(detail),
            setting: model.setting.into(),
            key_setting: model.key_setting.clone(),
            retry_after: None,
            body: Box::default(),
        }
    }

    /// `body` has had its secrets taken out.
    pub(super) fn from_response(
        status: u16,
        body: &str,
        headers: &HeaderMap,
        model: &ModelConfig,
    ) -> ModelError {
        let retry_after = retry_after(headers).or_else(|| retry_delay(body));
        let kind = classify(status, body, retry_after.is_some());
        let message = message_in(body).unwrap_or_else(|| format!("HTTP {status}"));
        ModelError {
            retry_after,
            body: body.into(),
            ..ModelError::new(kind, &message, model)
        }
    }

    /// An error that came inside a stream, under status 200.
    pub(super) fn from_event(error: &str, model: &ModelConfig) -> ModelError {
        let fields: Value = serde_json::from_str(error).unwrap_or_default();
        let code = fields["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok());
        let is_invalid = ["type", "code"].iter().any(|name| {
            fields[name]
                .as_str()
                .is_some_and(|kind| kind.starts_with("invalid_"))
        });
        let status = code
            .filter(|code| (400..600).contains(code))
            .unwrap_or(if is_invalid { 400 } else { 500 });
        ModelError::from_response(status, error, &HeaderMap::new(), model)
    }

    /// Whether the same call may work later.
    pub fn is_transient(&self) -> bool {
        self.kind.remedy() == Remedy::Wait
    }

    /// Whether every call will fail like this until the operator acts.
    pub fn needs_operator(&self) -> bool {
        self.kind.remedy() == Remedy::ChangeSettings
    }

    pub fn may_be_about_pictures(&self) -> bool {
        matches!(
            self.kind,
            ModelErrorKind::Refused | ModelErrorKind::Overflow
        ) || self.detail.to_lowercase().contains("image")
    }

    /// OpenAI names the other API when a model, or a model with tools, is served only there.
    pub(super) fn asks_for_responses(&self) -> bool {
        !self.is_transient() && self.body.contains("v1/responses")
    }

    pub fn explain(&self) -> Msg {
        msg!(
            "model-fault",
            kind = self.kind,
            detail = &self.detail,
            setting = &self.setting,
            key = &self.key_setting
        )
    }
}

/// The first sentences, as far as they fit and point to no web page.
fn gist(words: &str) -> String {
    let words = text::line(words, 1_000);
    let mut sentences = words.split_inclusive(". ");
    let mut gist = sentences.next().unwrap_or_default().to_owned();
    for sentence in sentences {
        if sentence.contains("://") || gist.len() + sentence.len() > MAX_DETAIL_LENGTH {
            break;
        }
        gist += sentence;
    }
    text::line(&gist, MAX_DETAIL_LENGTH)
}

fn classify(status: u16, body: &str, has_retry_after: bool) -> ModelErrorKind {
    let body = body.to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
    match status {
        _ if mentions(QUOTA) => ModelErrorKind::Quota,
        429 if mentions(LASTING_LIMIT) => ModelErrorKind::Quota,
        402 if !has_retry_after => ModelErrorKind::Quota,
        402 | 408 | 409 | 429 => ModelErrorKind::Busy,
        _ if status == 413 || mentions(OVERFLOW) => ModelErrorKind::Overflow,
        _ if mentions(&["must be verified", "verify organization"]) => ModelErrorKind::Unverified,
        // Groq refuses a call that its own model has botched.
        _ if mentions(&["tool_use_failed"]) => ModelErrorKind::BrokeOff,
        _ if mentions(UNSUITABLE) => ModelErrorKind::Unsuitable,
        _ if mentions(BLOCKED) => ModelErrorKind::Blocked,
        _ if mentions(NO_SUCH_MODEL) => ModelErrorKind::NoSuchModel,
        404 | 410 if mentions(&["model", "no endpoints found"]) && !body.contains("<html") => {
            ModelErrorKind::NoSuchModel
        }
        403 if !mentions(&["key", "token", "auth"]) => ModelErrorKind::Unsuitable,
        401 | 403 => ModelErrorKind::BadKey,
        400 if mentions(BAD_KEY) => ModelErrorKind::BadKey,
        300..400 | 404 | 405 | 410 => ModelErrorKind::NotFound,
        500.. => ModelErrorKind::Busy,
        _ => ModelErrorKind::Refused,
    }
}

/// `None` for an empty body or a web page.
fn message_in(body: &str) -> Option<String> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    // OpenRouter keeps the words of the provider behind it apart from its own.
    if let Some(inner) = json.pointer("/error/metadata/raw").and_then(Value::as_str) {
        return message_in(inner);
    }
    let places = [
        "/error/message",
        "/0/error/message",
        "/message",
        "/error",
        "/detail",
        "",
    ];
    let message = places
        .iter()
        .find_map(|place| json.pointer(place)?.as_str())
        .unwrap_or(body)
        .trim();
    (!message.is_empty() && !message.starts_with('<')).then(|| message.into())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = |name| chrono::DateTime::parse_from_rfc2822(header(name)?).ok();
    // A date is measured against the provider's own clock.
    let until_date = || (date("retry-after")? - date("date")?).to_std().ok();
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(until_date)
}

/// Google gives the wait in the body, as a `RetryInfo`.
fn retry_delay(body: &str) -> Option<Duration> {
    let found = pattern!(r#"(?-u)"retryDelay":\s*"([0-9.]+)s""#).captures(body)?;
    Duration::try_from_secs_f64(found[1].parse().ok()?).ok()
}
