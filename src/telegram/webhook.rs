//! Webhook mode: Telegram posts each update to the hub's public address.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use teloxide::{
    payloads::GetWebhookInfo,
    requests::Payload,
    types::{AllowedUpdate, True},
};

use super::{
    BotIdentity,
    api::{BotApi, BotApiError},
    intake,
    poll::ALLOWED_UPDATES,
};
use crate::{
    hub::Hub,
    time::clock::{MINUTE, SECOND, back_off},
    wording::locale::Msg,
};

pub const PATH: &str = "telegram";
/// How often Telegram is asked whether it gets through.
const CHECK_INTERVAL: Duration = MINUTE;

/// The call as JSON. teloxide's own is a form, for the sake of a certificate.
#[derive(Serialize)]
struct SetWebhook {
    url: String,
    secret_token: String,
    allowed_updates: [AllowedUpdate; 3],
    max_connections: u8,
}

impl Payload for SetWebhook {
    type Output = True;
    const NAME: &'static str = "SetWebhook";
}

#[derive(Deserialize)]
struct WebhookInfo {
    url: String,
    pending_update_count: u64,
    last_error_message: Option<String>,
    #[serde(default)]
    last_error_date: i64,
}

/// Handles one posted update and commits it.
pub async fn handle_update(hub: &Hub, api: &BotApi, update: Value) -> Result<()> {
    let bot = BotIdentity::stored(hub, api).await?;
    intake::handle_batch(hub, api, &bot, vec![update]).await
}

/// Keeps the webhook pointing at the hub, whose address a tunnel may change. It stays set while the
/// hub is down, so that Telegram keeps the updates.
pub(super) async fn keep_set(hub: &Hub, api: &BotApi) -> Result<()> {
    let clock = &hub.db.clock;
    let mut failures = 0;
    let mut is_set = false;
    loop {
        let url = hub.link(PATH);
        let outcome = if is_set {
            check(hub, api, &url).await
        } else {
            set(api, &url).await
        };
        match outcome {
            Ok(()) => {
                is_set = true;
                failures = 0;
                hub.health.clear("telegram");
            }
            Err(problem) => {
                failures += 1;
                hub.health.report("telegram", problem.to_string());
            }
        }
        let pause = if failures == 0 {
            CHECK_INTERVAL
        } else {
            back_off(failures, CHECK_INTERVAL)
        };
        let until = clock.steady() + pause;
        while clock.steady() < until && hub.link(PATH) == url {
            tokio::time::sleep(SECOND).await;
        }
    }
}

async fn set(api: &BotApi, url: &str) -> Result<(), Msg> {
    // With one connection, updates arrive in the order in which they were sent.
    let payload = SetWebhook {
        url: url.into(),
        secret_token: api.webhook_secret(),
        allowed_updates: ALLOWED_UPDATES,
        max_connections: 1,
    };
    api.tell(&payload).await.map_err(|failure| match failure {
        BotApiError {
            code: 400,
            description,
            ..
        } => msg!("telegram-webhook-failing", url = url, cause = description),
        failure => failure.explain(),
    })
}

async fn check(hub: &Hub, api: &BotApi, url: &str) -> Result<(), Msg> {
    let info: WebhookInfo = api
        .call(&GetWebhookInfo::new())
        .await
        .map_err(|failure| failure.explain())?;
    let is_recent = info.last_error_date * 1_000 >= (hub.db.clock.now() - CHECK_INTERVAL * 3).0;
    if info.url != url {
        return set(api, url).await;
    }
    match info.last_error_message {
        Some(cause) if is_recent && info.pending_update_count > 0 => {
            Err(msg!("telegram-webhook-failing", url = url, cause = cause))
        }
        _ => Ok(()),
    }
}
