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
const WAIT_FOR_NEXT_PART: Duration = Duration::from_millis(1_500);
const MAX_PARTS: usize = 50;
const MAX_WAITING: i64 = 2_000;

/// One Telegram message, which may be a piece of a long paste or of an album.
#[derive(Serialize, Deserialize)]
pub struct PendingPart {
    pub said: UserMessage,
    pub quote: Option<Quote>,
    pub upload: Option<Upload>,
    pub is_speech: bool,
    pub album: Option<String>,
}

/// The parts that are handled together, as one message.
#[derive(sqlx::FromRow)]
pub struct PendingMessage {
    id: i64,
    pub parts: Json<Vec<PendingPart>>,
    due_at: Option<Timestamp>,
    /// How many times its handling has been begun.
    pub tries: i64,
}

impl PendingPart {
    fn may_continue(&self) -> bool {
        let is_paste =
            self.upload.is_none() && self.said.forwarded_from.is_none() && !self.said.is_edit;
        self.album.is_some() || is_paste && self.said.text.chars().count() >= NEARLY_FULL
    }

    fn follows(&self, last: &PendingPart) -> bool {
        let is_alike = self.album == last.album
            && self.upload.is_some() == last.upload.is_some()
            && self.said.forwarded_from == last.said.forwarded_from;
        last.may_continue() && is_alike && !self.said.is_edit
    }

    /// Stores the part, or gives it back if it can be handled at once. With `skips_queue` it need
    /// not wait behind others.
    pub(super) async fn hold(
        self,
        tx: &mut Tx,
        chat: &Chat,
        skips_queue: bool,
    ) -> Result<Option<PendingPart>> {
        let last: Option<PendingMessage> = sql!(
            "SELECT * FROM pending_messages WHERE chat_id = $1 ORDER BY id DESC LIMIT 1",
            chat.id
        )
        .optional(tx)
        .await?;
        let due_at = self.may_continue().then_some(tx.now + WAIT_FOR_NEXT_PART);
        let joins_last = last.as_ref().is_some_and(|last| last.has_room_for(&self));
        let is_complete = due_at.is_none() && self.upload.is_none() && !joins_last;
        if is_complete && (skips_queue || last.is_none()) {
            return Ok(Some(self));
        }
        if self.said.forwarded_from.is_some() {
            turn_queue::hold(tx, chat).await?;
        }
        match last {
            Some(last) if joins_last => last.append(tx, self, due_at).await?,
            _ => self.store(tx, chat, due_at).await?,
        }
        tx.wake(Wake::Timer);
        tx.enqueue(Job::PendingMessages(chat.id)).await?;
        Ok(None)
    }

    /// Begins a new row with this part. A chat that has too many is told so, once a minute.
    async fn store(self, tx: &mut Tx, chat: &Chat, due_at: Option<Timestamp>) -> Result<()> {
        if turn_queue::TurnsAhead::of(tx, chat.id).await?.unread < MAX_WAITING {
            const INSERT: &str =
                "INSERT INTO pending_messages (chat_id, parts, due_at) VALUES ($1, $2, $3)";
            sql!(INSERT, chat.id, Json([self]), due_at).run(tx).await?;
            return Ok(());
        }
        let is_first = once::first_time(tx, &format!("backlog {}", chat.id), MINUTE).await?;
        if is_first {
            let refusal = NewMessage {
                reply_to: self.said.id,
                ..chat.language().card(msg!("turns-too-many")).into()
            };
            chat.send(tx, refusal).await?;
        }
        Ok(())
    }
}

impl PendingMessage {
    async fn append(
        mut self,
        tx: &mut Tx,
        part: PendingPart,
        due_at: Option<Timestamp>,
    ) -> Result<()> {
        self.parts.0.push(part);
        const UPDATE: &str = "UPDATE pending_messages SET parts = $2, due_at = $3 WHERE id = $1";
        sql!(UPDATE, self.id, self.parts, due_at).run(tx).await?;
        Ok(())
    }

    fn has_room_for(&self, part: &PendingPart) -> bool {
        let is_open = self.due_at.is_some() && self.parts.len() < MAX_PARTS;
        is_open && self.parts.last().is_some_and(|last| part.follows(last))
    }

    /// Counts a try at the chat's first message, once nothing more can join it.
    pub async fn begin(tx: &mut Tx, chat: ChatId) -> Result<Option<PendingMessage>> {
        const FIRST: &str = "UPDATE pending_messages SET tries = tries + 1
            WHERE id = (SELECT min(id) FROM pending_messages WHERE chat_id = $1)
            AND due_at IS NULL RETURNING *";
        sql!(FIRST, chat).optional(tx).await
    }

    /// Deletes the row. False when a process that has since taken the lead got there first.
    pub async fn end(&self, tx: &mut Tx) -> Result<bool> {
        let delete = sql!("DELETE FROM pending_messages WHERE id = $1", self.id);
        Ok(delete.run(tx).await? > 0)
    }

    /// Gives up the chat's first message, which cannot be handled, and has the rest go on.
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

    /// Closes the messages that have waited long enough for more parts, and enqueues each chat that
    /// has one ready.
    pub async fn start_due(tx: &mut Tx) -> Result<()> {
        sql!(
            "UPDATE pending_messages SET due_at = NULL WHERE due_at <= $1",
            tx.now
        )
        .run(tx)
        .await?;
        let ready = sql!("SELECT DISTINCT chat_id FROM pending_messages WHERE due_at IS NULL");
        for chat in ready.column(tx).await? {
            tx.enqueue(Job::PendingMessages(chat)).await?;
        }
        Ok(())
    }
}
