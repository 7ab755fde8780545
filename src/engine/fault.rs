//! Why a model call failed, sorted by what can be done about it.

use std::time::Duration;

use genai::{Error, webc};
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{config::ModelConfig, locale::Msg, secrets::Secrets, text};

text_enum! {
    pub enum FaultKind {
        /// Nothing answered at the address.
        Unreachable,
        /// Overloaded or rate-limited.
        Busy,
        /// The answer began and did not end.
        BrokeOff,
        Overflow,
        BadKey,
        Quota,
        /// The address or the model's name is wrong.
        NotFound,
        /// This model cannot be used from here, or cannot call tools.
        Unsuitable,
        Refused,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// The provider's own words, with no secret in them.
    pub detail: String,
    /// The variables that name the model and its key.
    pub setting: String,
    pub key_setting: String,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

const OVERFLOW: [&str; 8] = [
    "context_length_exceeded",
    "exceeds the context window",
    "prompt is too long",
    "maximum context length",
    "input token count",
    "exceed_context_size",
    "request_too_large",
    "context size has been exceeded",
];
const QUOTA: [&str; 6] =
    ["insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit", "usage limits"];

impl Fault {
    pub(super) fn new(kind: FaultKind, detail: &str, model: &ModelConfig) -> Fault {
        let (setting, key_setting) = (model.setting.into(), model.key_setting.clone());
        Fault { kind, detail: text::line(detail, 200), setting, key_setting, retry_after: None }
    }

    /// `begun` says whether any of the answer had arrived.
    pub(super) fn from_error(error: &Error, begun: bool, model: &ModelConfig, secrets: &Secrets) -> Fault {
        let fault = |kind, detail: &str| Fault::new(kind, &secrets.scrub(detail), model);
        let refusal = |status: u16, body: &str, headers: Option<&HeaderMap>| {
            let retry_after = headers.and_then(retry_after);
            Fault { retry_after, ..fault(classify(status, body, retry_after.is_some()), &message_in(body)) }
        };
        match error {
            // A streamed call hides its status inside.
            Error::WebStream { error: inner, .. } if let Some(inner) = inner.downcast_ref() => {
                Fault::from_error(inner, begun, model, secrets)
            }
            Error::HttpError { status, body, headers, .. }
            | Error::WebModelCall { webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, .. } => {
                refusal(status.as_u16(), body, Some(headers))
            }
            // An error sent under status 200.
            Error::ChatResponse { body, .. } => {
                let status = body["code"].as_u64().and_then(|code| code.try_into().ok());
                refusal(status.unwrap_or(500), &body.to_string(), None)
            }
            Error::WebStream { error, .. } => {
                let cause = anyhow::Chain::new(error.as_ref()).last().map(ToString::to_string).unwrap_or_default();
                fault(if begun { FaultKind::BrokeOff } else { FaultKind::Unreachable }, &cause)
            }
            Error::WebModelCall { webc_error, .. } => fault(FaultKind::Unreachable, &webc_error.to_string()),
            Error::StreamParse { serde_error, .. } => fault(FaultKind::BrokeOff, &serde_error.to_string()),
            Error::RequiresApiKey { .. } | Error::NoAuthData { .. } | Error::Resolver { .. } => {
                fault(FaultKind::BadKey, "")
            }
            other => fault(FaultKind::Refused, &other.to_string()),
        }
    }

    /// Whether the same call may work later.
    pub fn passes(&self) -> bool {
        matches!(self.kind, FaultKind::Unreachable | FaultKind::Busy | FaultKind::BrokeOff)
    }

    pub fn may_be_about_pictures(&self) -> bool {
        matches!(self.kind, FaultKind::Refused | FaultKind::Overflow) || self.detail.to_lowercase().contains("image")
    }

    pub fn explain(&self) -> Msg {
        msg!("model-fault", kind = self.kind, detail = &self.detail, setting = &self.setting, key = &self.key_setting)
    }
}

fn classify(status: u16, body: &str, has_retry_after: bool) -> FaultKind {
    let body = body.to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
    match status {
        _ if mentions(&QUOTA) => FaultKind::Quota,
        402 if !has_retry_after => FaultKind::Quota,
        402 | 408 | 409 | 429 => FaultKind::Busy,
        _ if status == 413 || mentions(&OVERFLOW) => FaultKind::Overflow,
        403 if !mentions(&["key", "token", "auth"]) => FaultKind::Unsuitable,
        400 | 404 | 500 if mentions(&["not support tools", "support tool use", "requires --jinja"]) => {
            FaultKind::Unsuitable
        }
        401 | 403 => FaultKind::BadKey,
        400 if mentions(&["api key not valid", "api_key_invalid"]) => FaultKind::BadKey,
        404 | 405 => FaultKind::NotFound,
        500.. => FaultKind::Busy,
        _ => FaultKind::Refused,
    }
}

fn message_in(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/message", "/error"];
    places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body).to_owned()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let date = |name| chrono::DateTime::parse_from_rfc2822(header(name)?).ok();
    // A date is measured against the provider's own clock.
    let until_date = || (date("retry-after")? - date("date")?).to_std().ok();
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(until_date)
}
