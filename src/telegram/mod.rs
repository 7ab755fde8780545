//! The only users of the Bot API: intake, delivery and rendering.

pub mod api;
mod content;
mod courier;
mod handler;
mod intake;
mod message;
mod pace;
mod parts;
pub mod pending_messages;
mod poll;
pub mod render;
mod send;
mod undelivered;
pub mod updates;
mod upload;
pub mod webhook;

use anyhow::{Context, Result};

pub use self::{courier::deliver, intake::retry, poll::receive};
use crate::{hub::Hub, store::facts::Fact};

/// The bot itself.
pub struct BotIdentity {
    pub id: i64,
    pub name: String,
}

impl BotIdentity {
    async fn stored(hub: &Hub, api: &api::BotApi) -> Result<BotIdentity> {
        let name = Fact::BotName
            .get(&mut hub.db.read())
            .await?
            .context("the leader has not reached Telegram yet")?;
        Ok(BotIdentity {
            id: api.bot_id(),
            name,
        })
    }
}
