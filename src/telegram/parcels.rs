//! Messages that cannot be handled in their own transaction: those with a file to be read, and those that Telegram
//! has split. They wait as a row, and whatever follows them in the chat waits behind.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::Chat,
    bot_commands::Quote,
    chat::turn::Said,
    clock::Moment,
    ids::ChatId,
    knowledge::chores::Upload,
    store::{Conn, Job, Json, Tx, Wake},
};

/// Clients split a paste into messages of about 4,096 characters, with nothing to say that more follows.
const NEARLY_FULL: usize = 3_800;
const GATHERING: Duration = Duration::from_millis(1_500);
const MOST_PARTS: usize = 50;
const MOST_WAITING: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub said: Said,
    pub quote: Option<Quote>,
    pub upload: Option<Upload>,
    pub is_speech: bool,
    pub album: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct Parcel {
    id: i64,
    pub parts: Json<Vec<Part>>,
    due_at: Option<Moment>,
    /// How many times it has been begun.
    pub tries: i64,
}

impl Part {
    fn may_go_on(&self) -> bool {
        self.album.is_some() || self.upload.is_none() && self.said.text.chars().count() >= NEARLY_FULL
    }

    fn follows(&self, last: &Part) -> bool {
        last.may_go_on() && self.album == last.album && self.upload.is_some() == last.upload.is_some()
    }

    /// Gives it back if it can be handled at once. `jumps` when it need not wait behind others.
    pub(super) async fn hold(self, tx: &mut Tx, chat: ChatId, jumps: bool) -> Result<Option<Part>> {
        let mut waiting: Vec<Parcel> =
            sql!("SELECT * FROM parcels WHERE chat_id = $1 ORDER BY id", chat).all(tx).await?;
        let due_at = self.may_go_on().then_some(tx.now + GATHERING);
        let is_open = |last: &&mut Parcel| {
            last.due_at.is_some()
                && last.parts.len() < MOST_PARTS
                && last.parts.last().is_some_and(|last| self.follows(last))
        };
        if let Some(last) = waiting.last_mut().filter(is_open) {
            last.parts.0.push(self);
            sql!("UPDATE parcels SET parts = $2, due_at = $3 WHERE id = $1", last.id, last.parts, due_at)
                .run(tx)
                .await?;
        } else if due_at.is_none() && self.upload.is_none() && (jumps || waiting.is_empty()) {
            return Ok(Some(self));
        } else if waiting.len() >= MOST_WAITING {
            Chat::load(tx, chat).await?.say(tx, msg!("turns-too-many", limit = MOST_WAITING)).await?;
        } else {
            sql!("INSERT INTO parcels (chat_id, parts, due_at) VALUES ($1, $2, $3)", chat, Json([self]), due_at)
                .run(tx)
                .await?;
        }
        tx.wake(Wake::Timer);
        tx.enqueue(Job::Parcel(chat)).await.map(|()| None)
    }
}

impl Parcel {
    /// The chat's first, once nothing more can join it.
    pub async fn begin(tx: &mut Tx, chat: ChatId) -> Result<Option<Parcel>> {
        let first = "UPDATE parcels SET tries = tries + 1 WHERE id = (SELECT min(id) FROM parcels WHERE chat_id = $1) AND due_at IS NULL RETURNING *";
        sql!(first, chat).optional(tx).await
    }

    /// False when a process that has since taken the lead got there first.
    pub async fn end(&self, tx: &mut Tx) -> Result<bool> {
        Ok(sql!("DELETE FROM parcels WHERE id = $1", self.id).run(tx).await? > 0)
    }

    pub async fn next_due(conn: &mut Conn) -> Result<Option<Moment>> {
        sql!("SELECT min(due_at) FROM parcels").value(conn).await
    }

    /// Closes those that have waited long enough, and has every chat's looked at.
    pub async fn start_due(tx: &mut Tx) -> Result<()> {
        sql!("UPDATE parcels SET due_at = NULL WHERE due_at <= $1", tx.now).run(tx).await?;
        for chat in sql!("SELECT DISTINCT chat_id FROM parcels WHERE due_at IS NULL").column(tx).await? {
            tx.enqueue(Job::Parcel(chat)).await?;
        }
        Ok(())
    }
}
