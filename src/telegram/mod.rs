//! The only users of the Bot API: intake, delivery and rendering.

pub mod api;
mod content;
mod courier;
mod intake;
mod message;
mod pace;
pub mod parcels;
mod parts;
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
pub struct Identity {
    pub id: i64,
    pub name: String,
}

impl Identity {
    async fn stored(hub: &Hub, api: &api::Api) -> Result<Identity> {
        let name = Fact::BotName.get(&mut hub.db.read()).await?.context("the leader has not reached Telegram yet")?;
        Ok(Identity { id: api.bot_id(), name })
    }
}
