//! Messages that cannot be handled in their own transaction: those with a file to be read, and
//! those that Telegram has split. They wait as a row, and whatever follows them in the chat waits
//! behind.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::{Chat, NewMessage, once},
    bot_commands::Quote,
    chat::{turn::UserMessage, turn_queue},
    knowledge::jobs::Upload,
    store::{Job, Json, Tx, Wake, ids::ChatId},
    time::clock::{MINUTE, Timestamp},
};

/// Clients split a paste into messages of about 4,096 characters, with nothing to say that more
/// follows.
const NEARLY_FULL: usize = 3_800;
const GATHERING: Duration = Duration::from_millis(1_500);
const MAX_PARTS: usize = 50;
const MAX_WAITING: i64 = 2_000;

#[derive(Serialize, Deserialize)]
pub struct PendingPart {
    pub said: UserMessage,
    pub quote: Option<Quote>,
    pub upload: Option<Upload>,
    pub is_speech: bool,
    pub album: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct PendingMessage {
    id: i64,
    pub parts: Json<Vec<PendingPart>>,
    due_at: Option<Timestamp>,
    /// How many times it has been begun.
    pub tries: i64,
}

impl PendingPart {
    fn may_go_on(&self) -> bool {
        let is_paste =
            self.upload.is_none() && self.said.forwarded_from.is_none() && !self.said.is_edit;
        self.album.is_some() || is_paste && self.said.text.chars().count() >= NEARLY_FULL
    }

    fn follows(&self, last: &PendingPart) -> bool {
        let is_alike = self.album == last.album
            && self.upload.is_some() == last.upload.is_some()
            && self.said.forwarded_from == last.said.forwarded_from;
        last.may_go_on() && is_alike && !self.said.is_edit
    }

    /// Gives it back if it can be handled at once. `jumps` when it need not wait behind others.
    pub(super) async fn hold(
        self,
        tx: &mut Tx,
        chat: &Chat,
        jumps: bool,
    ) -> Result<Option<PendingPart>> {
        let last: Option<PendingMessage> = sql!(
            "SELECT * FROM pending_messages WHERE chat_id = $1 ORDER BY id DESC LIMIT 1",
            chat.id
        )
        .optional(tx)
        .await?;
        let due_at = self.may_go_on().then_some(tx.now + GATHERING);
        let is_piece = last.as_ref().is_some_and(|last| last.has_room_for(&self));
        if due_at.is_none() && self.upload.is_none() && !is_piece && (jumps || last.is_none()) {
            return Ok(Some(self));
        }
        if self.said.forwarded_from.is_some() {
            turn_queue::hold(tx, chat).await?;
        }
        if let Some(mut last) = last.filter(|_| is_piece) {
            last.parts.0.push(self);
            sql!(
                "UPDATE pending_messages SET parts = $2, due_at = $3 WHERE id = $1",
                last.id,
                last.parts,
                due_at
            )
            .run(tx)
            .await?;
        } else if turn_queue::TurnsAhead::of(tx, chat.id).await?.unread < MAX_WAITING {
            const INSERT: &str =
                "INSERT INTO pending_messages (chat_id, parts, due_at) VALUES ($1, $2, $3)";
            sql!(INSERT, chat.id, Json([self]), due_at).run(tx).await?;
        } else if once::first_time(tx, &format!("backlog {}", chat.id), MINUTE).await? {
            chat.send(
                tx,
                NewMessage {
                    reply_to: self.said.id,
                    ..chat.language().card(msg!("turns-too-many")).into()
                },
            )
            .await?;
        }
        tx.wake(Wake::Timer);
        tx.enqueue(Job::PendingMessages(chat.id))
            .await
            .map(|()| None)
    }
}

impl PendingMessage {
    fn has_room_for(&self, part: &PendingPart) -> bool {
        let is_open = self.due_at.is_some() && self.parts.len() < MAX_PARTS;
        is_open && self.parts.last().is_some_and(|last| part.follows(last))
    }

    /// The chat's first, once nothing more can join it.
    pub async fn begin(tx: &mut Tx, chat: ChatId) -> Result<Option<PendingMessage>> {
        const FIRST: &str = "UPDATE pending_messages SET tries = tries + 1
            WHERE id = (SELECT min(id) FROM pending_messages WHERE chat_id = $1)
            AND due_at IS NULL RETURNING *";
        sql!(FIRST, chat).optional(tx).await
    }

    /// False when a process that has since taken the lead got there first.
    pub async fn end(&self, tx: &mut Tx) -> Result<bool> {
        Ok(sql!("DELETE FROM pending_messages WHERE id = $1", self.id)
            .run(tx)
            .await?
            > 0)
    }

    /// Gives up the chat's first, which cannot be handled, and has the rest go on.
    pub async fn drop_first(tx: &mut Tx, chat: ChatId) -> Result<()> {
        sql!(
            "DELETE FROM pending_messages WHERE id = (SELECT min(id) FROM pending_messages
            WHERE chat_id = $1)",
            chat
        )
        .run(tx)
        .await?;
        tx.enqueue(Job::PendingMessages(chat)).await
    }

    /// Closes those that have waited long enough, and has every chat's looked at.
    pub async fn start_due(tx: &mut Tx) -> Result<()> {
        sql!(
            "UPDATE pending_messages SET due_at = NULL WHERE due_at <= $1",
            tx.now
        )
        .run(tx)
        .await?;
        for chat in sql!("SELECT DISTINCT chat_id FROM pending_messages WHERE due_at IS NULL")
            .column(tx)
            .await?
        {
            tx.enqueue(Job::PendingMessages(chat)).await?;
        }
        Ok(())
    }
}
