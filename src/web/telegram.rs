//! `POST /telegram`: updates in webhook mode, at any process. Telegram sends one again until it
//! gets a 200, and that comes after the commit.

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use serde_json::Value;

use super::limits::{self, Refusal};
use crate::{
    hub::Hub,
    security::signing,
    telegram::{api::BotApi, webhook},
};

const MAX_KIB: usize = 1_024;

pub fn routes(hub: Arc<Hub>, bot: Option<&BotApi>) -> Router {
    let telegram = hub.config.telegram.as_ref();
    let is_webhook = telegram.is_some_and(|telegram| telegram.is_webhook);
    match bot {
        Some(api) if is_webhook => Router::new()
            .route(&format!("/{}", webhook::PATH), post(update))
            .with_state((hub, api.clone())),
        _ => Router::new(),
    }
}

async fn update(
    State((hub, api)): State<(Arc<Hub>, BotApi)>,
    headers: HeaderMap,
    body: Body,
) -> Result<(), Refusal> {
    let given = headers
        .get("x-telegram-bot-api-secret-token")
        .and_then(|value| value.to_str().ok());
    if !given.is_some_and(|given| signing::constant_time_eq(given, &api.webhook_secret())) {
        return Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "Only Telegram posts here.",
        ));
    }
    let body = limits::read(body, MAX_KIB).await?;
    let update = serde_json::from_slice::<Value>(&body).ok();
    let update = update.filter(|update| update["update_id"].is_i64());
    let update = update.ok_or(Refusal::new(
        StatusCode::BAD_REQUEST,
        "Send an update as JSON, with its update_id.",
    ))?;
    Ok(webhook::handle_update(&hub, &api, update).await?)
}
