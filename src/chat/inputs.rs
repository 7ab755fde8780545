//! The record of a chat's messages, each with what it caused. An edit finds there what it has to
//! correct, and a forward the comment that it belongs with.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::turn::UserMessage;
use crate::{
    store::{
        Conn, Json, Tx,
        ids::{ChatId, MemoryId, RunId, TaskId, TriggerId},
    },
    text,
    time::clock::Timestamp,
};

const MAX_TEXT_LENGTH: usize = 4_096;
/// Telegram forwards at most this many messages at once.
const MAX_FORWARDS: i64 = 100;

/// What a message brought about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputEffect {
    Turn(RunId),
    Trigger(TriggerId),
    Task(TaskId),
    Memory(MemoryId),
}

/// A message that has been handled.
#[derive(sqlx::FromRow)]
pub struct HandledInput {
    pub message_id: i64,
    digest: String,
    /// The text is kept only if it went to the model: an answer to the hub's own question may be a
    /// secret.
    pub text: String,
    pub forwarded_from: Option<String>,
    cause: Option<Json<InputEffect>>,
    pub sent_at: Timestamp,
    pub created_at: Timestamp,
}

impl HandledInput {
    /// An edit replaces its message's text and cause, and keeps its times.
    pub async fn record(
        tx: &mut Tx,
        chat: ChatId,
        message: &UserMessage,
        cause: Option<InputEffect>,
    ) -> Result<()> {
        let Some(id) = message.id else {
            return Ok(());
        };
        let kept_text = if matches!(cause, Some(InputEffect::Turn(_))) {
            text::clip(&message.text, MAX_TEXT_LENGTH).into_owned()
        } else {
            String::new()
        };
        let upsert = sql!(
            "INSERT INTO inputs (chat_id, message_id, digest, text, forwarded_from, cause,
             sent_at, created_at) VALUES ($chat_id, $message_id, $digest, $text, $forwarded_from,
             $cause, $sent_at, $now) ON CONFLICT (chat_id, message_id) DO UPDATE
             SET digest = $digest, text = $text, cause = $cause",
            chat_id = chat,
            message_id = id,
            digest = text::digest(&message.text),
            text = kept_text,
            forwarded_from = message.forwarded_from,
            cause = cause.map(Json),
            sent_at = message.sent_at.unwrap_or(tx.now),
            now = tx.now
        );
        upsert.run(tx).await.map(drop)
    }

    pub async fn find(conn: &mut Conn, chat: ChatId, message: i64) -> Result<Option<HandledInput>> {
        sql!(
            "SELECT * FROM inputs WHERE chat_id = $1 AND message_id = $2",
            chat,
            message
        )
        .optional(conn)
        .await
    }

    pub async fn latest(conn: &mut Conn, chat: ChatId) -> Result<Option<HandledInput>> {
        sql!(
            "SELECT * FROM inputs WHERE chat_id = $1 ORDER BY message_id DESC LIMIT 1",
            chat
        )
        .optional(conn)
        .await
    }

    /// The chat's last messages, oldest first, for as far back as they are forwards that made one
    /// turn.
    pub async fn latest_forwards(conn: &mut Conn, chat: ChatId) -> Result<Vec<HandledInput>> {
        const SELECT: &str =
            "SELECT * FROM inputs WHERE chat_id = $1 ORDER BY message_id DESC LIMIT $2";
        let latest: Vec<HandledInput> = sql!(SELECT, chat, MAX_FORWARDS).all(conn).await?;
        let turn = latest
            .first()
            .and_then(HandledInput::cause)
            .filter(|cause| matches!(cause, InputEffect::Turn(_)));
        let belongs = |input: &HandledInput| {
            input.forwarded_from.is_some() && turn.is_some() && input.cause() == turn
        };
        let mut forwards: Vec<HandledInput> = latest.into_iter().take_while(belongs).collect();
        forwards.reverse();
        Ok(forwards)
    }

    pub fn cause(&self) -> Option<InputEffect> {
        self.cause.as_deref().copied()
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.digest == text::digest(text)
    }

    pub async fn expire(tx: &mut Tx, kept: Duration) -> Result<()> {
        sql!("DELETE FROM inputs WHERE created_at < $1", tx.now - kept)
            .run(tx)
            .await
            .map(drop)
    }
}
