//! What follows a job's failure: another try, and after the last one a word to the person whose
//! work it is.

use anyhow::Result;

use crate::{
    attention::{
        Chat, Notice,
        failures::{FailureOutcome, WorkItem},
    },
    chat::{turn, turn_queue},
    decisions::Decision,
    hub::Hub,
    run::{Run, RunFailure, RunKind, RunStatus, RunStop},
    store::{Conn, Job, Lease, Sql, Tx, ids::ChatId},
    team::{NoticeTopic, Person},
    telegram::{self, pending_messages::PendingMessage},
    time::clock::HOUR,
    triggers::Trigger,
    wording::locale::Arg,
    work::{Task, slots},
};

pub fn work_of(job: Job) -> WorkItem {
    WorkItem::new(job.kind(), job.row())
}

pub async fn settle(hub: &Hub, job: Job, cause: &str) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    if let Job::Turn(lease) | Job::Task(lease) = job {
        settle_run(&mut tx, lease, cause).await?;
        return tx.commit().await;
    }
    // The tick finds a timer's row again by itself.
    let again = (!job.is_timer()).then_some(job);
    if work_of(job).failed(&mut tx, cause, again).await? == FailureOutcome::SetAside {
        drop_input(&mut tx, job, cause).await?;
        let is_removed = remove_unreadable(&mut tx, job, cause).await?;
        // The same fault may well keep the person from being told.
        let savepoint = tx.savepoint("telling").await?;
        if let Err(error) = tell(&mut tx, job, is_removed).await {
            tx.rollback_to(savepoint).await?;
            tracing::error!(?job, "a job's failure could not be told of: {error:#}");
        }
    }
    tx.commit().await
}

/// A person's message is not kept waiting: they send it again.
async fn drop_input(tx: &mut Tx, job: Job, cause: &str) -> Result<()> {
    match job {
        Job::Update(id) => telegram::updates::settle(tx, id, Some(cause)).await?,
        Job::PendingMessages(chat) => {
            PendingMessage::drop_first(tx, chat).await?;
            turn_queue::start_next(tx, chat).await?;
        }
        _ => return Ok(()),
    }
    work_of(job).dropped(tx, cause).await
}

/// No later try would read such a row, and nobody could cancel it. False when the row is not the
/// fault.
async fn remove_unreadable(tx: &mut Tx, job: Job, cause: &str) -> Result<bool> {
    let (read, removal) = match job {
        Job::Fire(id) | Job::Trigger(id) => (
            Trigger::load(tx, id).await.map(drop),
            sql!(
                "UPDATE triggers SET state = 'deleted', next_at = NULL, job = NULL WHERE id = $1",
                id
            ),
        ),
        Job::Deadline(id) => (
            Decision::load(tx, id).await.map(drop),
            sql!(
                "UPDATE decisions SET status = 'withdrawn', wake_at = NULL WHERE id = $1",
                id
            ),
        ),
        _ => return Ok(false),
    };
    if !read
        .is_err_and(|error| matches!(error.downcast_ref(), Some(sqlx::Error::ColumnDecode { .. })))
    {
        return Ok(false);
    }
    removal.run(tx).await?;
    work_of(job).dropped(tx, cause).await.map(|()| true)
}

async fn tell(tx: &mut Tx, job: Job, is_removed: bool) -> Result<()> {
    match job {
        Job::Update(id) => return telegram::updates::tell_sender(tx, id).await,
        Job::PendingMessages(chat) => {
            return Chat::load(tx, chat)
                .await?
                .say(tx, msg!("input-failed"))
                .await;
        }
        _ => {}
    }
    let (chat, name) = match subject(tx, job).await? {
        Some((chat, name)) => (Chat::load(tx, chat).await?, name),
        None => {
            let Some(owner) = Person::owners(tx).await?.into_iter().next() else {
                return Ok(());
            };
            (Chat::home(tx, owner).await?, String::new())
        }
    };
    let name = crate::text::line(&name, 80);
    let kind = Arg::Raw(job.kind().into());
    let news = match is_removed {
        true => msg!("job-unreadable", job = kind, id = job.row(), name = name),
        false => msg!("job-set-aside", job = kind, id = job.row(), name = name),
    };
    let notice = Notice::new(NoticeTopic::Result, chat.language().card(news));
    Notice {
        is_conversation: true,
        ..notice
    }
    .raise(tx, &chat)
    .await
    .map(drop)
}

/// The chat that the job's row belongs to, and the row's name. It is read without the row's own
/// type, which may be the fault.
async fn subject(conn: &mut Conn, job: Job) -> Result<Option<(ChatId, String)>> {
    macro_rules! in_home_chat {
        ($people:literal) => {
            statement!(concat!(
                "SELECT chats.id, '' FROM chats
                JOIN people ON people.id = person_id AND address = coalesce(telegram_id, 0)
                WHERE people.id = ",
                $people
            ))
        };
    }
    let select = match job {
        Job::Fire(_) | Job::Trigger(_) => {
            statement!("SELECT chat_id, text FROM triggers WHERE id = $1")
        }
        Job::Report(_) => {
            statement!(
                "SELECT chat_id, title FROM tasks JOIN runs ON runs.id = run_id
                 WHERE tasks.id = $1"
            )
        }
        Job::Resume(_) => statement!("SELECT chat_id, '' FROM runs WHERE id = $1"),
        Job::Knowledge(_) => statement!("SELECT chat_id, '' FROM knowledge_jobs WHERE id = $1"),
        Job::PlainDigest(_) => statement!("SELECT chat_id, '' FROM digests WHERE id = $1"),
        Job::Topic(..) | Job::PendingMessages(_) => {
            statement!("SELECT id, '' FROM chats WHERE id = $1")
        }
        Job::Digest(_) => in_home_chat!("$1"),
        Job::Notice(_) => in_home_chat!("(SELECT person_id FROM messages WHERE messages.id = $1)"),
        Job::Deadline(_) | Job::Proposal(_) => {
            in_home_chat!("(SELECT person_id FROM decisions WHERE decisions.id = $1)")
        }
        Job::Post(_)
        | Job::Refresh(_)
        | Job::Containers
        | Job::Update(_)
        | Job::Turn(_)
        | Job::Task(_) => {
            return Ok(None);
        }
    };
    Sql::new(select, params![job.row()]).optional(conn).await
}

/// The count is of failures at one step, so a long run is not ended by a few that it has got past.
async fn settle_run(tx: &mut Tx, lease: Lease, cause: &str) -> Result<()> {
    let Some((chat, step)) = Run::held_at(tx, lease).await? else {
        return Ok(());
    };
    let work = WorkItem {
        forgiven_after: HOUR,
        ..WorkItem::new("step", step.0)
    };
    if let FailureOutcome::RetryAt(until) = work.failed(tx, cause, None).await? {
        Run::park_failed(tx, lease.run, until).await?;
    } else {
        work.dropped(tx, cause).await?;
        let savepoint = tx.savepoint("ending").await?;
        if let Err(error) = end_run(tx, lease).await {
            tx.rollback_to(savepoint).await?;
            tracing::error!(
                run = lease.run.0,
                "a run could not be ended in the usual way: {error:#}"
            );
            Run::mark_failed(tx, lease.run).await?;
            Chat::load(tx, chat)
                .await?
                .say(tx, RunFailure::Broken.explain())
                .await?;
            turn_queue::start_next(tx, chat).await?;
        }
    }
    slots::fill(tx).await
}

async fn end_run(tx: &mut Tx, lease: Lease) -> Result<()> {
    let run = Run::load(tx, lease.run).await?;
    run.set(tx, RunStatus::Failed).await?;
    let stop = RunStop::Failed(RunFailure::Broken);
    match run.kind {
        RunKind::Task => Task::of_run(tx, run.id).await?.stopped(tx, stop).await,
        RunKind::Turn => {
            let chat = Chat::load(tx, run.chat_id).await?;
            turn::stopped(tx, &chat, &run, stop).await
        }
    }
}
