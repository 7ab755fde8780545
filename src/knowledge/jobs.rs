//! What a person asks of the base that cannot be done inside a transaction. It waits as a row until
//! a job has answered it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ProjectAccess;
use crate::{
    attention::{Chat, outbox},
    display::card::Card,
    store::{
        Conn, Job, Json, Tx,
        ids::{ChatId, ItemId, KnowledgeJobId, MessageId, ProjectId},
    },
};

const MAX_WAITING: i64 = 20;

/// What a person has asked for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KnowledgeWork {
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

/// A request that waits for its answer.
#[derive(sqlx::FromRow)]
pub struct KnowledgeJob {
    pub id: KnowledgeJobId,
    pub chat_id: ChatId,
    pub project_id: ProjectId,
    pub work: Json<KnowledgeWork>,
    /// The message that shows its progress, and becomes its answer.
    pub message_id: Option<MessageId>,
    /// How many times it has been begun.
    pub tries: i64,
}

/// The button that shows an item in the chat.
#[derive(Serialize, Deserialize)]
pub struct ReadButton {
    pub read_item: ItemId,
}

impl KnowledgeJob {
    pub async fn add(
        tx: &mut Tx,
        chat: &Chat,
        access: &ProjectAccess,
        work: KnowledgeWork,
        message: Option<MessageId>,
    ) -> Result<()> {
        if KnowledgeJob::count_in(tx, chat.id).await? >= MAX_WAITING {
            refuse!("turns-too-many", limit = MAX_WAITING);
        }
        const INSERT: &str = "INSERT INTO knowledge_jobs (chat_id, project_id, work, message_id)
            VALUES ($chat_id, $project_id, $work, $message_id) RETURNING id";
        let id = sql!(
            INSERT,
            chat_id = chat.id,
            project_id = access.project.id,
            work = Json(work),
            message_id = message
        )
        .value(tx)
        .await?;
        tx.enqueue(Job::Knowledge(id)).await
    }

    pub async fn begin(tx: &mut Tx, id: KnowledgeJobId) -> Result<Option<KnowledgeJob>> {
        sql!(
            "UPDATE knowledge_jobs SET tries = tries + 1 WHERE id = $1 RETURNING *",
            id
        )
        .optional(tx)
        .await
    }

    pub async fn all(conn: &mut Conn) -> Result<Vec<KnowledgeJobId>> {
        sql!("SELECT id FROM knowledge_jobs").column(conn).await
    }

    pub async fn count_in(conn: &mut Conn, chat: ChatId) -> Result<i64> {
        sql!(
            "SELECT count(*) FROM knowledge_jobs WHERE chat_id = $1",
            chat
        )
        .value(conn)
        .await
    }

    pub async fn answer(&self, tx: &mut Tx, chat: &Chat, card: Card) -> Result<()> {
        // A process that has since taken the lead may have got there first.
        let delete = sql!("DELETE FROM knowledge_jobs WHERE id = $1", self.id);
        let deleted = delete.run(tx).await?;
        if deleted == 0 {
            return Ok(());
        }
        match self.message_id {
            Some(message) => outbox::edit(tx, message, card.into()).await,
            None => chat.send(tx, card).await.map(drop),
        }
    }
}
