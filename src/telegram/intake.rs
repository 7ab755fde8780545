//! Stores updates before they are confirmed. A batch is recorded and handled in one transaction, so
//! by the time Telegram hears of it, everything that it caused is stored.

use std::panic::AssertUnwindSafe;

use anyhow::{Context, Result, anyhow};
use futures::FutureExt;
use serde_json::Value;

use super::{BotIdentity, api::BotApi, handler::UpdateHandler, updates};
use crate::hub::Hub;

/// Handles a batch and commits it. After that it may be confirmed.
pub async fn handle_batch(
    hub: &Hub,
    api: &BotApi,
    bot: &BotIdentity,
    batch: Vec<Value>,
) -> Result<()> {
    if batch.is_empty() {
        return Ok(());
    }
    let mut handler = UpdateHandler::begin(hub, bot).await?;
    for raw in batch {
        handler.handle_or_keep(&raw).await?;
    }
    handler.commit(api).await
}

/// Handles an update that has failed before, if it is still pending.
pub async fn retry(hub: &Hub, id: i64) -> Result<()> {
    let config = hub.config.telegram.as_ref();
    let api = BotApi::new(config.context("Telegram is no longer set up")?)?;
    let bot = BotIdentity::stored(hub, &api).await?;
    let mut handler = UpdateHandler::begin(hub, &bot).await?;
    if let Some(raw) = updates::pending(&mut handler.tx, id).await? {
        updates::settle(&mut handler.tx, id, None).await?;
        handler.handle(&raw).await?;
    }
    handler.commit(&api).await
}

impl<'a> UpdateHandler<'a> {
    async fn begin(hub: &'a Hub, bot: &'a BotIdentity) -> Result<UpdateHandler<'a>> {
        Ok(UpdateHandler {
            hub,
            bot,
            tx: hub.db.begin().await?,
            answers: Vec::new(),
        })
    }

    async fn commit(self, api: &BotApi) -> Result<()> {
        self.tx.commit().await?;
        for answer in self.answers {
            let api = api.clone();
            // It only stops a spinner, and is refused for a press made while the hub was down.
            tokio::spawn(async move { api.tell(&answer).await });
        }
        Ok(())
    }

    /// An update that fails is rolled back and kept, to be tried again by a job. Only the
    /// database's own failure fails the batch.
    async fn handle_or_keep(&mut self, raw: &Value) -> Result<()> {
        let id = raw["update_id"].as_i64().unwrap_or_default();
        let savepoint = self.tx.savepoint("an_update").await?;
        let handling = AssertUnwindSafe(self.handle_once(id, raw));
        let error = match handling.catch_unwind().await {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(error)) => error,
            Err(_) => anyhow!("it panicked"),
        };
        self.tx.rollback_to(savepoint).await?;
        let cause = self.hub.config.secrets.scrub(&format!("{error:#}"));
        tracing::error!("update {id} could not be handled: {cause}");
        self.keep_for_retry(id, raw, &cause).await
    }

    async fn handle_once(&mut self, id: i64, raw: &Value) -> Result<()> {
        let is_new = updates::mark_seen(&mut self.tx, self.bot.id, id).await?;
        if is_new {
            self.handle(raw).await?;
        }
        Ok(())
    }

    /// An update that cannot even be stored is given up, and its sender is told if they can be.
    async fn keep_for_retry(&mut self, id: i64, raw: &Value, cause: &str) -> Result<()> {
        let savepoint = self.tx.savepoint("keeping").await?;
        let payload = self.hub.config.secrets.scrub(&raw.to_string());
        let kept = updates::keep(&mut self.tx, self.bot.id, id, &payload, None).await;
        if kept.is_ok() {
            updates::work_item(id)
                .failed(&mut self.tx, cause, None)
                .await?;
            return Ok(());
        }
        self.tx.rollback_to(savepoint).await?;
        updates::work_item(id).dropped(&mut self.tx, cause).await?;

        let savepoint = self.tx.savepoint("telling").await?;
        let told = updates::say_to_sender(&mut self.tx, raw, msg!("input-failed")).await;
        if told.is_err() {
            self.tx.rollback_to(savepoint).await?;
        }
        Ok(())
    }
}
