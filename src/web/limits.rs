//! What the doors for programs share: limits that apply before the database is touched, and
//! refusals as JSON.

use std::{borrow::Cow, num::NonZeroU32, time::Duration};

use axum::{
    Json,
    body::{Body, Bytes},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use governor::{DefaultDirectRateLimiter, DefaultKeyedRateLimiter, Quota};
use serde_json::json;

const MAX_UPLOAD: Duration = Duration::from_secs(30);
/// Calls a second and in a burst, from all senders together.
const RATE_OF_ALL: (u32, u32) = (5_000, 5_000);

pub struct Refusal {
    pub status: StatusCode,
    pub error: Cow<'static, str>,
    /// The field of the request that is wrong.
    pub field: Option<String>,
}

pub const TOO_MANY: Refusal = Refusal::new(
    StatusCode::TOO_MANY_REQUESTS,
    "Too many calls. Send this one again later.",
);

impl Refusal {
    pub const fn new(status: StatusCode, error: &'static str) -> Refusal {
        Refusal {
            status,
            error: Cow::Borrowed(error),
            field: None,
        }
    }

    pub fn of_field(status: StatusCode, field: &str, problem: &str) -> Refusal {
        Refusal {
            status,
            error: format!("{field}: {problem}").into(),
            field: Some(field.into()),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let later = matches!(
            self.status,
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE
        );
        let mut body = json!({ "error": self.error });
        if let Some(field) = self.field {
            body["field"] = field.into();
        }
        (
            self.status,
            later.then_some([(header::RETRY_AFTER, "5")]),
            Json(body),
        )
            .into_response()
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Refusal {
        tracing::error!("a call was not stored: {error:#}");
        Refusal::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "The call was not stored. Send it again later.",
        )
    }
}

pub struct Limiter {
    one: DefaultKeyedRateLimiter<u128>,
    all: DefaultDirectRateLimiter,
    daily: Option<DefaultKeyedRateLimiter<u128>>,
}

impl Limiter {
    /// Calls a second and in a burst, from one sender.
    pub fn new(rate_of_one: (u32, u32)) -> Limiter {
        let count = |count| NonZeroU32::new(count).expect("a rate");
        let [one, all] = [rate_of_one, RATE_OF_ALL]
            .map(|(rate, burst)| Quota::per_second(count(rate)).allow_burst(count(burst)));
        Limiter {
            one: DefaultKeyedRateLimiter::keyed(one),
            all: DefaultDirectRateLimiter::direct(all),
            daily: None,
        }
    }

    /// Also holds each sender to this many calls a day.
    pub fn with_daily(self, calls: u32) -> Limiter {
        let quota = Quota::with_period(crate::time::clock::DAY / calls).expect("a rate");
        let quota = quota.allow_burst(NonZeroU32::new(calls).expect("a rate"));
        Limiter {
            daily: Some(DefaultKeyedRateLimiter::keyed(quota)),
            ..self
        }
    }

    /// For a sender that has proved real, since each is remembered for long.
    pub fn admit_daily(&self, sender: u128) -> Result<(), Refusal> {
        if self
            .daily
            .as_ref()
            .is_none_or(|daily| daily.check_key(&sender).is_ok())
        {
            Ok(())
        } else {
            Err(TOO_MANY)
        }
    }

    /// One sender's flood is turned away before it can use up what all share.
    pub fn admit(&self, sender: u128) -> Result<(), Refusal> {
        if self.one.len() > 50_000 {
            self.one.retain_recent();
        }
        if self.one.check_key(&sender).is_ok() && self.all.check().is_ok() {
            Ok(())
        } else {
            Err(TOO_MANY)
        }
    }
}

/// The key in `Authorization: Bearer`.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = crate::text::first_word(headers.get(header::AUTHORIZATION)?.to_str().ok()?);
    scheme.eq_ignore_ascii_case("bearer").then_some(key.trim())
}

pub async fn read(body: Body, kibibytes: usize) -> Result<Bytes, Refusal> {
    let read = tokio::time::timeout(MAX_UPLOAD, axum::body::to_bytes(body, kibibytes << 10)).await;
    let too_large = |_| Refusal {
        status: StatusCode::PAYLOAD_TOO_LARGE,
        error: format!("The body is over {kibibytes} KiB. Send less.").into(),
        field: None,
    };
    read.map_err(|_| {
        Refusal::new(
            StatusCode::REQUEST_TIMEOUT,
            "The body took too long. Send it again.",
        )
    })?
    .map_err(too_large)
}
