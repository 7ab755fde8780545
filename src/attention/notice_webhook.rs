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

const MAX_ADDRESS_CHARS: usize = 500;
/// With the pause doubling from half a minute, these span about four hours.
const MAX_TRIES: i64 = 10;
const FIRST_PAUSE: Duration = Duration::from_secs(30);

#[derive(sqlx::FromRow)]
pub struct NoticePost {
    id: PostId,
    pub person_id: PersonId,
    name: String,
    pub body: String,
    tries: i64,
}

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
    let body = json!({ "type": format!("notice.{kind}"), "timestamp": timestamp, "data": { "text": text::clip(&rich.text, MAX_ADDRESS_CHARS), "links": links } });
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

/// The next try is booked before this one is made, so a crash needs nothing mended.
pub async fn due(tx: &mut Tx) -> Result<()> {
    for post in sql!(
        "SELECT * FROM posts WHERE next_at <= $1 ORDER BY next_at LIMIT 20",
        tx.now
    )
    .all::<NoticePost>(tx)
    .await?
    {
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
        let signature = signing::standard(&to.secret, &self.name, &timestamp, self.body.as_bytes())
            .unwrap_or_default();
        [
            ("webhook-id", self.name.clone()),
            ("webhook-timestamp", timestamp),
            ("webhook-signature", signature),
        ]
    }

    /// After its last try it is given up, and the person is told, once a day at most.
    pub async fn settle(
        &self,
        tx: &mut Tx,
        person: Person,
        outcome: Result<(), Msg>,
    ) -> Result<()> {
        if let Err(reason) = outcome {
            if self.tries < MAX_TRIES {
                return Ok(());
            } else if once::first_time(tx, &format!("outside {}", person.id), DAY).await? {
                let mut chat = Chat::home(tx, person).await?;
                chat.person.notification_prefs.0.outside = None;
                Notice::new(
                    NoticeTopic::Failure,
                    chat.language()
                        .card(msg!("outside-failed", reason = reason)),
                )
                .raise(tx, &chat)
                .await?;
            }
        }
        sql!("DELETE FROM posts WHERE id = $1", self.id)
            .run(tx)
            .await
            .map(drop)
    }
}
