//! What a person asks of the base that cannot be done inside a transaction. It waits as a row until a job has answered it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Access;
use crate::{
    attention::{Chat, outbox},
    card::Card,
    ids::{ChatId, ChoreId, ItemId, MessageId, ProjectId},
    store::{Conn, Job, Json, Tx},
};

const MOST_WAITING: i64 = 20;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Search(String),
    Connect(String),
    Save(Upload),
}

/// A file that is in Telegram.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub id: String,
    pub name: String,
    pub size: u64,
}

#[derive(sqlx::FromRow)]
pub struct Chore {
    pub id: ChoreId,
    pub chat_id: ChatId,
    pub project_id: ProjectId,
    pub work: Json<Work>,
    /// The message that shows its progress, and becomes its answer.
    pub message_id: Option<MessageId>,
    /// How many times it has been begun.
    pub tries: i64,
}

#[derive(Serialize, Deserialize)]
pub struct ReadButton {
    pub read_item: ItemId,
}

impl Chore {
    pub async fn add(tx: &mut Tx, chat: &Chat, access: &Access, work: Work, message: Option<MessageId>) -> Result<()> {
        if Chore::count_in(tx, chat.id).await? >= MOST_WAITING {
            refuse!("turns-too-many", limit = MOST_WAITING);
        }
        let insert = "INSERT INTO chores (chat_id, project_id, work, message_id) VALUES ($1, $2, $3, $4) RETURNING id";
        let id = sql!(insert, chat.id, access.project.id, Json(work), message).value(tx).await?;
        tx.enqueue(Job::Chore(id)).await
    }

    pub async fn begin(tx: &mut Tx, id: ChoreId) -> Result<Option<Chore>> {
        sql!("UPDATE chores SET tries = tries + 1 WHERE id = $1 RETURNING *", id).optional(tx).await
    }

    pub async fn all(conn: &mut Conn) -> Result<Vec<ChoreId>> {
        sql!("SELECT id FROM chores").column(conn).await
    }

    pub async fn count_in(conn: &mut Conn, chat: ChatId) -> Result<i64> {
        sql!("SELECT count(*) FROM chores WHERE chat_id = $1", chat).value(conn).await
    }

    pub async fn answer(&self, tx: &mut Tx, chat: &Chat, card: Card) -> Result<()> {
        // A process that has since taken the lead may have got there first.
        if sql!("DELETE FROM chores WHERE id = $1", self.id).run(tx).await? == 0 {
            return Ok(());
        }
        match self.message_id {
            Some(message) => outbox::edit(tx, message, card.into()).await,
            None => chat.send(tx, card).await.map(drop),
        }
    }
}
