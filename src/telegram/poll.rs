//! Long polling that stores first and confirms afterwards. teloxide's dispatcher confirms an update
//! before it is handled, and would lose it in a crash.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use serde_json::Value;
use teloxide::{
    payloads::{DeleteWebhook, GetUpdates, SetMyCommands},
    types::{AllowedUpdate, BotCommand},
};

use super::{
    BotIdentity,
    api::{BotApi, BotApiError},
    intake,
};
use crate::{
    bot_commands::menu,
    hub::Hub,
    store::facts::Fact,
    team::invites,
    time::clock::back_off,
    wording::locale::{Language, Msg},
};

const MAX_PAUSE: Duration = Duration::from_secs(30);
const POLL_SECONDS: u32 = 50;
pub(super) const ALLOWED_UPDATES: [AllowedUpdate; 3] = [
    AllowedUpdate::Message,
    AllowedUpdate::EditedMessage,
    AllowedUpdate::CallbackQuery,
];

/// Introduces the bot, and then polls or keeps its webhook set. A token that is refused at the
/// start is a [`Msg`] error. `announce` shows the operator a line that must not be logged.
pub async fn receive(hub: Arc<Hub>, api: BotApi, announce: impl Fn(Msg)) -> Result<()> {
    let mut poller = Poller {
        hub,
        api,
        failures: 0,
        offset: None,
    };
    let bot = poller.identify().await?;
    let mut tx = poller.hub.db.begin().await?;
    Fact::BotName.set(&mut tx, &bot.name).await?;
    let token = invites::for_pairing(&mut tx).await?;
    tx.commit().await?;
    announce(match token {
        Some(token) => msg!("serve-pair", link = invites::link(&bot.name, &token)),
        None => msg!("serve-bot", name = &bot.name),
    });
    tokio::spawn(set_menu(poller.api.clone()));
    let config = poller.hub.config.telegram.as_ref();
    if config.is_some_and(|telegram| telegram.is_webhook) {
        return super::webhook::keep_set(&poller.hub, &poller.api).await;
    }
    loop {
        poller.poll_once(&bot).await;
    }
}

struct Poller {
    hub: Arc<Hub>,
    api: BotApi,
    failures: u32,
    /// The offset is sent until it has been confirmed, and no longer: after a quiet week Telegram's
    /// ids may start lower.
    offset: Option<i64>,
}

impl Poller {
    /// Asks who the bot is until Telegram answers.
    async fn identify(&mut self) -> Result<BotIdentity> {
        loop {
            let failure = match self.api.identity().await {
                Ok(bot) => {
                    self.recovered();
                    return Ok(bot);
                }
                Err(failure) => failure,
            };
            if failure.is_bad_token() {
                return Err(failure.explain().into());
            }
            self.pause(failure.explain().to_string(), failure.retry_after())
                .await;
        }
    }

    async fn poll_once(&mut self, bot: &BotIdentity) {
        let request = GetUpdates {
            offset: self.offset.and_then(|offset| offset.try_into().ok()),
            // After a failure a short poll shows sooner that all is well again.
            timeout: Some(if self.failures > 0 { 5 } else { POLL_SECONDS }),
            allowed_updates: Some(ALLOWED_UPDATES.into()),
            limit: None,
        };
        let updates: Vec<Value> = match self.api.call(&request).await {
            Ok(updates) => updates,
            Err(failure) => return self.handle_refusal(failure).await,
        };
        let next = updates
            .iter()
            .filter_map(|update| update["update_id"].as_i64())
            .max()
            .map(|last| last + 1);
        match intake::handle_batch(&self.hub, &self.api, bot, updates).await {
            Ok(()) => {
                self.offset = next;
                self.recovered();
            }
            Err(error) => {
                self.pause(format!("updates could not be stored: {error:#}"), None)
                    .await
            }
        }
    }

    async fn handle_refusal(&mut self, failure: BotApiError) {
        // Updates that wait are kept, and arrive with the next poll.
        if failure.says("webhook is active") && self.failures == 0 {
            let removed = self.api.tell(&DeleteWebhook::new()).await;
            if removed.is_ok() {
                self.failures += 1;
                tracing::warn!("the bot's webhook was removed, so that this hub can poll");
                return;
            }
        }
        self.pause(failure.explain().to_string(), failure.retry_after())
            .await;
    }

    async fn pause(&mut self, problem: String, retry_after: Option<Duration>) {
        self.failures += 1;
        self.hub.health.report("telegram", problem);
        let clock = &self.hub.db.clock;
        let pause = back_off(self.failures, MAX_PAUSE).max(retry_after.unwrap_or_default());
        clock.wait_until(clock.steady() + pause).await;
    }

    fn recovered(&mut self) {
        self.failures = 0;
        self.hub.health.clear("telegram");
    }
}

async fn set_menu(api: BotApi) {
    for (language, code) in [(Language::En, None), (Language::Ru, Some("ru".into()))] {
        let commands =
            menu::everyday().map(|(name, about)| BotCommand::new(name, about.plain(language)));
        let request = SetMyCommands {
            language_code: code,
            ..SetMyCommands::new(commands)
        };
        if let Err(failure) = api.tell(&request).await {
            tracing::warn!("the command menu was not set: {failure}");
        }
    }
}
