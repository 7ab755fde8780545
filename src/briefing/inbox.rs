//! The inbox: what reached a person, and behind the scenes what did not, and why.

use anyhow::Result;

use super::content;
use crate::{
    attention::{Chat, Scope, policy::DeferralReason},
    display::card::ListPage,
    store::{
        Conn, Tx,
        ids::{DecisionId, MessageId, NoticeId, PersonId, TaskId, TriggerId},
    },
    time::clock::Timestamp,
    work::Task,
};

/// A notice, with what became of it and why.
#[derive(sqlx::FromRow)]
pub struct InboxItem {
    pub id: NoticeId,
    pub trigger_id: Option<TriggerId>,
    pub task_id: Option<TaskId>,
    pub decision_id: Option<DecisionId>,
    pub text: String,
    pub count: i64,
    pub reason: Option<DeferralReason>,
    pub unread: bool,
    pub created_at: Timestamp,
}

/// What stands above the list of the inbox.
pub struct InboxOverview {
    pub unread: i64,
    pub next_digest: Timestamp,
    /// How many notices wait for that digest.
    pub waiting: i64,
    /// Tasks that stand still until the person answers.
    pub questions: Vec<Task>,
}

macro_rules! of_person {
    ($columns:literal, $rest:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM notices WHERE person_id = $person
             AND CASE WHEN $behind_the_scenes THEN reason IS NOT NULL OR count > 1
             ELSE outcome IN ('delivered', 'digested') END ",
            $rest
        )
    };
}

pub async fn overview(conn: &mut Conn, person: PersonId) -> Result<InboxOverview> {
    const TOTALS: &str = "SELECT digest_at, (SELECT count(*) FROM notices
        WHERE unread AND chat_id IN (SELECT id FROM chats WHERE person_id = $1))
        FROM people WHERE id = $1";
    let (next_digest, unread) = sql!(TOTALS, person).one(conn).await?;
    let scope = Scope {
        person: Some(person),
        chat: None,
    };
    let mut questions = Task::unfinished(conn, scope).await?;
    questions.retain(Task::is_asking);
    questions.sort_by_key(|task| task.id);
    Ok(InboxOverview {
        unread,
        next_digest,
        waiting: content::count_waiting(conn, person).await?,
        questions,
    })
}

/// One page of notices, newest first. Showing the inbox proper marks what is shown as read.
pub async fn page(
    tx: &mut Tx,
    person: PersonId,
    behind_the_scenes: bool,
    page: i64,
) -> Result<(ListPage, Vec<InboxItem>)> {
    let count = sql!(
        of_person!("count(*)", ""),
        person = person,
        behind_the_scenes = behind_the_scenes
    );
    let page = ListPage::of(page, count.value(tx).await?);
    let rows = sql!(
        of_person!("*", "ORDER BY id DESC LIMIT $limit OFFSET $offset"),
        person = person,
        behind_the_scenes = behind_the_scenes,
        limit = ListPage::SIZE,
        offset = page.offset()
    );
    let items: Vec<InboxItem> = rows.all(tx).await?;
    if !behind_the_scenes {
        for item in items.iter().filter(|item| item.unread) {
            sql!("UPDATE notices SET unread = FALSE WHERE id = $1", item.id)
                .run(tx)
                .await?;
        }
    }
    Ok((page, items))
}

pub async fn find(conn: &mut Conn, person: PersonId, id: NoticeId) -> Result<InboxItem> {
    const SELECT: &str = "SELECT * FROM notices WHERE id = $1 AND person_id = $2";
    let item = sql!(SELECT, id, person).optional(conn).await?;
    Ok(item.ok_or(msg!("button-stale"))?)
}

/// Pressing a button under a notice shows that it has been read.
pub async fn seen(tx: &mut Tx, chat: &Chat, message: MessageId) -> Result<()> {
    sql!(
        "UPDATE notices SET unread = FALSE WHERE unread AND chat_id = $1 AND message_id = $2",
        chat.id,
        message
    )
    .run(tx)
    .await
    .map(drop)
}
