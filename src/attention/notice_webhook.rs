//! Notices that are also posted to an owner's own address, signed as Standard Webhooks. The
//! receiver can tell a repeat by its id.

use std::time::Duration;

use anyhow::Result;
use chrono_tz::Tz;
use serde_json::json;
use url::Url;

use super::{Chat, Notice, once};
use crate::{
    display::rich::RichText,
    security::{secrets, signing},
    store::{
        Conn, Job, Json, Tx, Wake,
        facts::Fact,
        ids::{PersonId, PostId},
    },
    team::{NoticeTopic, NoticeWebhook, Person},
    text,
    time::clock::{DAY, Timestamp},
    wording::locale::Msg,
};

const MAX_TEXT_CHARS: usize = 500;
/// With the pause doubling from half a minute, this many tries span about four hours.
const MAX_TRIES: i64 = 10;
const FIRST_PAUSE: Duration = Duration::from_secs(30);

/// A notice that has yet to be posted.
#[derive(sqlx::FromRow)]
pub struct NoticePost {
    id: PostId,
    pub person_id: PersonId,
    name: String,
    pub body: String,
    tries: i64,
}

/// Queues a notice for the person's address, if they have set one.
pub async fn queue(tx: &mut Tx, person: &Person, kind: &str, markdown: &str) -> Result<()> {
    if person.notification_prefs.outside.is_none() {
        return Ok(());
    }
    let rich = RichText::from_markdown(markdown);
    let linked = rich.links().map(Url::to_string);
    let chat = Fact::BotName
        .get::<String>(tx)
        .await?
        .map(|bot| format!("https://t.me/{bot}"));
    let links: Vec<String> = linked.take(10).chain(chat).collect();
    let timestamp = tx.now.local(Tz::UTC).to_rfc3339();
    let body = json!({
        "type": format!("notice.{kind}"),
        "timestamp": timestamp,
        "data": { "text": text::clip(&rich.text, MAX_TEXT_CHARS), "links": links },
    });
    tx.wake(Wake::Timer);
    const INSERT: &str = "INSERT INTO posts (person_id, name, body, next_at)
        VALUES ($person_id, $name, $body, $now)";
    sql!(
        INSERT,
        person_id = person.id,
        name = format!("msg_{}", secrets::token()),
        body = Json(body),
        now = tx.now
    )
    .run(tx)
    .await
    .map(drop)
}

/// Enqueues the posts that are due. The next try is booked before this one is made, so a crash
/// needs nothing mended.
pub async fn due(tx: &mut Tx) -> Result<()> {
    let due = sql!(
        "SELECT * FROM posts WHERE next_at <= $1 ORDER BY next_at LIMIT 20",
        tx.now
    );
    for post in due.all::<NoticePost>(tx).await? {
        let next = tx.now + FIRST_PAUSE * (1 << post.tries.min(MAX_TRIES));
        sql!(
            "UPDATE posts SET tries = tries + 1, next_at = $2 WHERE id = $1",
            post.id,
            next
        )
        .run(tx)
        .await?;
        tx.enqueue(Job::Post(post.id)).await?;
    }
    Ok(())
}

impl NoticePost {
    pub async fn find(conn: &mut Conn, id: PostId) -> Result<Option<NoticePost>> {
        sql!("SELECT * FROM posts WHERE id = $1", id)
            .optional(conn)
            .await
    }

    pub fn headers(&self, to: &NoticeWebhook, now: Timestamp) -> [(&'static str, String); 3] {
        let timestamp = (now.0 / 1_000).to_string();
        let signature =
            signing::sign_standard(&to.secret, &self.name, &timestamp, self.body.as_bytes())
                .unwrap_or_default();
        [
            ("webhook-id", self.name.clone()),
            ("webhook-timestamp", timestamp),
            ("webhook-signature", signature),
        ]
    }

    /// Records how a try went. After its last try a post is given up, and the person is told, once
    /// a day at most.
    pub async fn settle(
        &self,
        tx: &mut Tx,
        person: Person,
        outcome: Result<(), Msg>,
    ) -> Result<()> {
        if let Err(reason) = outcome {
            if self.tries < MAX_TRIES {
                return Ok(());
            }
            report_failure(tx, person, reason).await?;
        }
        sql!("DELETE FROM posts WHERE id = $1", self.id)
            .run(tx)
            .await
            .map(drop)
    }
}

async fn report_failure(tx: &mut Tx, person: Person, reason: Msg) -> Result<()> {
    let is_first = once::first_time(tx, &format!("outside {}", person.id), DAY).await?;
    if !is_first {
        return Ok(());
    }
    let mut chat = Chat::home(tx, person).await?;
    // This notice must not be posted to the address that has failed.
    chat.person.notification_prefs.0.outside = None;
    let card = chat
        .language()
        .card(msg!("outside-failed", reason = reason));
    Notice::new(NoticeTopic::Failure, card)
        .raise(tx, &chat)
        .await?;
    Ok(())
}
