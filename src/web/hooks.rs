//! `POST /hooks/{secret}`. Rate and size are limited before the database is touched, and the 202
//! comes after the commit.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
    routing::post,
};
use serde_json::{Value, json};

use super::limits::{self, Limiter, Refusal, TOO_MANY};
use crate::{
    hub::Hub,
    store::ExternalEffect,
    text,
    triggers::webhook::{self, CallReceipt},
};

const MAX_KIB: usize = 1_024;
/// Calls a second and in a burst, to one webhook.
const RATE_OF_ONE: (u32, u32) = (10, 60);
/// Each forwarded call leaves a notice for good, so this bounds how fast one webhook can fill the
/// disk.
const DAILY_CALLS: u32 = 20_000;
const MAX_AT_ONCE: usize = 512;
const DELIVERY_IDS: [&str; 3] = ["idempotency-key", "x-github-delivery", "webhook-id"];

struct HookState {
    hub: Arc<Hub>,
    limiter: Limiter,
    at_once: tokio::sync::Semaphore,
}

const UNKNOWN: Refusal = Refusal::new(
    StatusCode::NOT_FOUND,
    "There is no such webhook. Check the address.",
);

pub fn routes(hub: Arc<Hub>) -> Router {
    let state = HookState {
        hub,
        limiter: Limiter::new(RATE_OF_ONE).with_daily(DAILY_CALLS),
        at_once: tokio::sync::Semaphore::new(MAX_AT_ONCE),
    };
    Router::new()
        .route("/hooks/{secret}", post(call))
        .with_state(Arc::new(state))
}

async fn call(
    State(state): State<Arc<HookState>>,
    Path(secret): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Refusal> {
    let hub = &state.hub;
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let key = u128::from_str_radix(&secret, 16).map_err(|_| UNKNOWN)?;
    state.limiter.admit(key)?;
    let (id, signature) = webhook::find(&mut hub.db.read(), &secret)
        .await?
        .ok_or(UNKNOWN)?;
    let _place = state.at_once.try_acquire().map_err(|_| TOO_MANY)?;
    let body = limits::read(body, MAX_KIB).await?;
    if signature.is_some_and(|signature| !signature.holds(header, &body, hub.db.clock.now())) {
        return Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "The signature is missing, wrong or too old. Check the signing secret.",
        ));
    }
    let mut payload = as_text(header("content-type"), &body).ok_or(Refusal::new(
        StatusCode::UNSUPPORTED_MEDIA_TYPE,
        "Send JSON, a form or text.",
    ))?;
    // Stripe has its delivery id in the body, and GitHub the kind of event in a header.
    let event =
        header("stripe-signature").and_then(|_| serde_json::from_slice::<Value>(&body).ok());
    let delivery = DELIVERY_IDS
        .into_iter()
        .find_map(header)
        .or_else(|| event.as_ref()?["id"].as_str())
        .filter(|id| !id.is_empty());
    if let Some(kind) = header("x-github-event").or(header("x-gitlab-event")) {
        payload.insert_str(0, &format!("{}\n", text::line(kind, 60)));
    }

    state.limiter.admit_daily(key)?;
    let _shutdown_guard = hub.db.shutdown_guard(ExternalEffect::Message).await;
    let mut tx = hub.db.begin().await?;
    let answer = match webhook::accept(
        &mut tx,
        id,
        delivery,
        &hub.config
            .secrets
            .scrub(&payload)
            .replace(&secret, "[secret]"),
    )
    .await?
    {
        CallReceipt::Stored(call) => json!({ "id": call }),
        CallReceipt::Repeat => json!({ "repeat": true }),
        CallReceipt::Full => return Err(TOO_MANY),
    };
    tx.commit().await?;
    Ok((StatusCode::ACCEPTED, Json(answer)))
}

/// `None` for a body that is not text. Many senders label JSON as a form.
fn as_text(kind: Option<&str>, body: &[u8]) -> Option<String> {
    let kind: Option<mime::Mime> = kind.and_then(|kind| kind.parse().ok());
    let charset = kind.as_ref().and_then(|kind| {
        encoding_rs::Encoding::for_label(kind.get_param(mime::CHARSET)?.as_str().as_bytes())
    });
    let (text, _, is_malformed) = charset.unwrap_or(encoding_rs::UTF_8).decode(body);
    let is_form = kind.is_some_and(|kind| kind.subtype() == mime::WWW_FORM_URLENCODED)
        && text.contains('=')
        && !text.trim().contains([' ', '\n', '"']);
    let is_dense = text.contains("\\u") || text.len() > 60 && !text.contains('\n');
    Some(match serde_json::from_str::<Value>(&text) {
        _ if is_malformed => return None,
        // Laid out for a person to read, unless that would round a long number.
        Ok(json) if is_dense && text.len() < 2_000 && !pattern!("[0-9]{16}").is_match(&text) => {
            format!("{json:#}")
        }
        _ if is_form => url::form_urlencoded::parse(text.trim().as_bytes())
            .map(|(name, value)| format!("{name}: {value}"))
            .collect::<Vec<_>>()
            .join("\n"),
        _ => text.trim().into(),
    })
}
