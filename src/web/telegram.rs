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
    match bot.filter(|_| {
        hub.config
            .telegram
            .as_ref()
            .is_some_and(|telegram| telegram.is_webhook)
    }) {
        Some(api) => Router::new()
            .route(&format!("/{}", webhook::PATH), post(update))
            .with_state((hub, api.clone())),
        None => Router::new(),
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
    if !given.is_some_and(|given| signing::same(given, &api.webhook_secret())) {
        return Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "Only Telegram posts here.",
        ));
    }
    let update = serde_json::from_slice::<Value>(&limits::read(body, MAX_KIB).await?).ok();
    let update = update.filter(|update| update["update_id"].is_i64());
    let update = update.ok_or(Refusal::new(
        StatusCode::BAD_REQUEST,
        "Send an update as JSON, with its update_id.",
    ))?;
    Ok(webhook::take(&hub, &api, update).await?)
}
