//! Digests. The assistant writes one if it can in time; otherwise it goes as a plain card.

use std::time::Duration;

use anyhow::Result;

use super::sections::{self, DigestSections};
use crate::{
    attention::{Chat, MessageSubject, NewMessage, notice_webhook, plan_digest},
    display::{card, card::Card, rich::RichText},
    store::{
        Json, Tx, Wake,
        facts::Fact,
        ids::{ChatId, DigestId, PersonId, TaskId},
    },
    team::{Person, Volume},
    text,
    time::{clock::Timestamp, zone},
    work::{Depth, NewTask, StartedBy, Task, TaskNews, TaskPurpose},
};

const PATIENCE: Duration = Duration::from_secs(180);

#[derive(sqlx::FromRow)]
struct Digest {
    id: DigestId,
    chat_id: ChatId,
    body: Json<DigestSections>,
    task_id: Option<TaskId>,
}

/// The plain card goes, and the assistant's try is cancelled.
pub async fn send_if_late(tx: &mut Tx, id: DigestId) -> Result<()> {
    let late = sql!(
        "SELECT * FROM digests WHERE id = $1 AND due_at <= $2",
        id,
        tx.now
    );
    let Some(late) = late.optional::<Digest>(tx).await? else {
        return Ok(());
    };
    if let Some(task) = late.task_id {
        let task = Task::load(tx, task).await?;
        if !task.status.is_finished() {
            task.cancel(tx).await?;
        }
    }
    late.send(tx, None).await
}

pub async fn write_if_due(tx: &mut Tx, id: PersonId) -> Result<()> {
    let due = sql!(
        "SELECT digest_at FROM people WHERE id = $1 AND NOT removed AND digest_at <= $2",
        id,
        tx.now
    );
    let Some(at) = due.column::<Timestamp>(tx).await?.pop() else {
        return Ok(());
    };
    let person = Person::load(tx, id).await?;
    // The last digest of a day sums up its work, even if the hub was off at its time.
    let last = &person.notification_prefs.digests[person.notification_prefs.digests.len() - 1..];
    let ends_a_day = zone::next_time(last, at - Duration::from_millis(1), person.zone) <= tx.now;
    let sums_up = ends_a_day
        && person.notification_prefs.volume > Volume::Calm
        && sections::has_work(tx, &person).await?;
    if sums_up || sections::count_waiting(tx, id).await? > 0 {
        let chat = Chat::home(tx, person.clone()).await?;
        collect(tx, &chat).await?;
    }
    sql!(
        "UPDATE people SET digest_at = $2 WHERE id = $1",
        id,
        Timestamp(i64::MAX)
    )
    .run(tx)
    .await?;
    plan_digest(tx, &person).await
}

pub async fn on_request(tx: &mut Tx, chat: &Chat) -> Result<()> {
    chat.must_be_private()?;
    if sections::count_waiting(tx, chat.person.id).await? == 0
        && !sections::has_work(tx, &chat.person).await?
    {
        refuse!("digest-nothing");
    }
    collect(tx, chat).await?;
    plan_digest(tx, &chat.person).await
}

async fn collect(tx: &mut Tx, chat: &Chat) -> Result<()> {
    let since = sections::last_digest(tx, chat.person.id).await?;
    const INSERT: &str = "INSERT INTO digests (person_id, chat_id, body, created_at)
        VALUES ($1, $2, '', $3) RETURNING id";
    let id: DigestId = sql!(INSERT, chat.person.id, chat.id, tx.now)
        .value(tx)
        .await?;
    let body = DigestSections::gather(tx, chat, id, since).await?;
    let mut digest = Digest {
        id,
        chat_id: chat.id,
        body: Json(body),
        task_id: None,
    };
    if Fact::HasModel.get(tx).await? == Some(true) {
        let [goal, material] = [&digest.body.heading, &digest.body.plain]
            .map(|markdown| RichText::from_markdown(markdown).text);
        let task = NewTask {
            by: StartedBy::Hub,
            goal: &goal,
            material: &material,
            purpose: TaskPurpose::Digest,
            depth: Depth::Quick,
            ..NewTask::default()
        };
        digest.task_id = Some(Task::start(tx, chat, task).await?.id);
    }
    tx.wake(Wake::Timer);
    const UPDATE: &str =
        "UPDATE digests SET body = $body, task_id = $task_id, due_at = $due_at WHERE id = $id";
    sql!(
        UPDATE,
        id = id,
        body = digest.body,
        task_id = digest.task_id,
        due_at = tx.now + PATIENCE
    )
    .run(tx)
    .await?;
    if digest.task_id.is_none() {
        digest.send(tx, None).await
    } else {
        Ok(())
    }
}

/// The assistant has finished or failed. If it was too slow, the plain card has already gone.
pub async fn written(tx: &mut Tx, task: TaskId, news: TaskNews) -> Result<()> {
    let waiting = sql!(
        "SELECT * FROM digests WHERE task_id = $1 AND due_at IS NOT NULL",
        task
    );
    let Some(digest) = waiting.optional::<Digest>(tx).await? else {
        return Ok(());
    };
    digest
        .send(
            tx,
            if let TaskNews::Result(text) = news {
                Some(text).filter(|text| !text.is_empty())
            } else {
                None
            },
        )
        .await
}

impl Digest {
    async fn send(&self, tx: &mut Tx, written: Option<String>) -> Result<()> {
        let chat = Chat::load(tx, self.chat_id).await?;
        let language = chat.language();
        let DigestSections {
            heading,
            plain,
            sources,
            links,
        } = &*self.body;
        let card = match written {
            Some(text) => Card::new(heading)
                .paragraph(card::from_model(&text::clip(&text, 3_000)))
                .paragraph(msg!("digest-sources").markdown(language) + sources),
            None => Card::new(format!("{heading}{plain}")),
        };
        let card = card.rows_of(1, links.clone());
        sql!("UPDATE digests SET due_at = NULL WHERE id = $1", self.id)
            .run(tx)
            .await?;
        notice_webhook::queue(tx, &chat.person, "digest", &card.markdown).await?;
        chat.mark_unread(tx).await?;
        // Its text is from outside, and would cost the next turn its authority.
        chat.note(
            tx,
            "The person got a digest. You are shown it if they reply to it.",
        )
        .await?;
        chat.send(
            tx,
            NewMessage {
                unasked: true,
                ..NewMessage::about(card, MessageSubject::Digest)
            },
        )
        .await
        .map(drop)
    }
}
