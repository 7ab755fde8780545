//! Turns: how one begins, and how its answer reaches the chat. They never wait for a task slot.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::turn_queue::{self, TurnsAhead, first, start_next};
use crate::{
    attention::{Chat, NewMessage, Notice, outbox},
    display::card::{self, Card},
    engine::ToolCall,
    run::{
        Exposure, Run, RunKind, RunOrigin, RunSpec, RunStatus, RunStop, files::RunFile, new_thread,
    },
    store::{
        Conn, Json, Lease, Tx,
        ids::{AgentId, ChatId, ComputerId, FileId, PersonId, RunId, StepId},
    },
    team::{Agent, NoticeTopic},
    time::clock::Timestamp,
    wording::prompts,
    work::Task,
};

/// The step limit, in model calls.
const CALLS: i64 = 12;
/// Each further message of a turn adds this many, up to [`MAX_CALLS`].
const CALLS_FOR_MESSAGE: i64 = 2;
const MAX_CALLS: i64 = 40;
const MAX_WAITING: i64 = 50;

/// What a person sent.
#[derive(Default, Serialize, Deserialize)]
pub struct UserMessage {
    pub text: String,
    /// Telegram's id of the message.
    pub id: Option<i64>,
    /// Whose words they are, when they were forwarded.
    pub forwarded_from: Option<String>,
    /// What it replies to, in words for the model.
    pub quoted: Option<String>,
    pub quotes_outside: bool,
    pub files: Vec<Attachment>,
    /// By Telegram's clock.
    #[serde(default)]
    pub sent_at: Option<Timestamp>,
    /// It is a new version of a message that was sent before.
    #[serde(default)]
    pub is_edit: bool,
    /// What the model was given of that message.
    #[serde(default)]
    pub earlier_text: Option<String>,
}

/// A file that came with a message.
#[derive(Serialize, Deserialize)]
pub struct Attachment {
    pub id: FileId,
    pub mark: String,
    pub text: Option<String>,
    pub is_picture: bool,
}

impl UserMessage {
    pub async fn files(&self, conn: &mut Conn, chat: ChatId) -> Result<Vec<RunFile>> {
        let mut files = Vec::new();
        for attachment in &self.files {
            files.extend(RunFile::find(conn, chat, attachment.id).await?);
        }
        Ok(files)
    }
}

/// Returns the turn that will answer it, which is a new one unless it can join the last.
pub async fn begin(tx: &mut Tx, chat: &mut Chat, said: &UserMessage) -> Result<RunId> {
    let ahead = TurnsAhead::of(tx, chat.id).await?;
    let open = if ahead.turns > 0 {
        turn_queue::open_turn(tx, chat).await?
    } else {
        None
    };
    // A turn that the model is reading starts again only for what is part of the same request.
    let belongs = |run: &Run| {
        said.forwarded_from.is_some() || said.is_edit || matches!(*run.origin, RunOrigin::Forward)
    };
    let open = open.filter(|run| run.status != RunStatus::Running || belongs(run));
    if open.is_none() && ahead.turns >= MAX_WAITING {
        refuse!("turns-too-many");
    }
    let earlier = said
        .earlier_text
        .as_deref()
        .map(|earlier| crate::text::line(earlier, 200));
    let time = tx.now.stamp(chat.person.zone);
    let mut values = json!({ "time": time, "news": chat.take_news(tx).await?, "said": said, "earlier": earlier, "faded": false });
    let input = prompts::render("message", values.clone())?;
    let origin = if said.forwarded_from.is_some() {
        RunOrigin::Forward
    } else {
        RunOrigin::Person
    };
    let exposure = Exposure {
        outside: said.forwarded_from.is_some() || said.quotes_outside || !said.files.is_empty(),
        private: !said.files.is_empty(),
    };
    let run = match open {
        Some(run) => join(tx, run, origin, said.id, (input, exposure)).await?,
        None => {
            add(
                tx,
                chat,
                origin,
                said.id,
                (input, exposure),
                ahead.turns + ahead.unread,
            )
            .await?
        }
    };
    if exposure.outside {
        values["faded"] = true.into();
        run.set_stand_in(tx, &prompts::render("message", values)?)
            .await?;
    }
    for file in said.files(tx, chat.id).await? {
        file.hand_to(tx, run.id).await?;
    }
    Ok(run.id)
}

/// Adds a message to a turn that the model has yet to reply to.
async fn join(
    tx: &mut Tx,
    run: Run,
    origin: RunOrigin,
    reply_to: Option<i64>,
    input: (String, Exposure),
) -> Result<Run> {
    let (input, exposure) = input;
    // One forward is enough for the turn not to be all the person's own words.
    let origin = if matches!(origin, RunOrigin::Forward) {
        origin
    } else {
        run.origin.0.clone()
    };
    let calls = (run.calls_left + CALLS_FOR_MESSAGE).min(MAX_CALLS);
    const UPDATE: &str = "UPDATE runs SET origin = $origin, reply_to = $reply_to,
        calls_left = $calls_left WHERE id = $id";
    sql!(
        UPDATE,
        id = run.id,
        origin = Json(origin),
        reply_to = reply_to,
        calls_left = calls
    )
    .run(tx)
    .await?;
    run.expose(tx, exposure).await?;
    run.add_input(tx, input).await?;
    if run.status == RunStatus::Running {
        run.requeue(tx).await?;
    }
    start_next(tx, run.chat_id).await.map(|()| run)
}

/// A turn that nobody typed. It is never refused.
pub(super) async fn begin_for_report(
    tx: &mut Tx,
    chat: &mut Chat,
    origin: RunOrigin,
    reply_to: Option<i64>,
    input: (String, Exposure),
) -> Result<()> {
    let ahead = count(tx, chat.id).await?;
    let stand_in = if let RunOrigin::Report { task, .. } = origin {
        format!("[Task {task} has reported.]")
    } else {
        String::new()
    };
    add(tx, chat, origin, reply_to, input, ahead)
        .await?
        .set_stand_in(tx, &stand_in)
        .await
}

/// A turn that begins with the very call that a person has approved. Returns it, and the step that
/// the call follows.
pub async fn begin_for_approved(
    tx: &mut Tx,
    chat: &mut Chat,
    call: ToolCall,
) -> Result<(RunId, StepId)> {
    let input = prompts::render("approved", json!({}))?;
    let ahead = count(tx, chat.id).await?;
    let run = add(
        tx,
        chat,
        RunOrigin::Approval,
        None,
        (input, Exposure::BOTH),
        ahead,
    )
    .await?;
    Ok((run.id, run.dictate(tx, call).await?))
}

async fn add(
    tx: &mut Tx,
    chat: &mut Chat,
    origin: RunOrigin,
    reply_to: Option<i64>,
    (input, exposure): (String, Exposure),
    ahead: i64,
) -> Result<Run> {
    let thread = match chat.thread_id {
        Some(thread) => thread,
        None => {
            chat.thread_id = Some(new_thread(tx).await?);
            sql!(
                "UPDATE chats SET thread_id = $2 WHERE id = $1 RETURNING thread_id",
                chat.id,
                chat.thread_id
            )
            .value(tx)
            .await?
        }
    };
    let run = RunSpec {
        kind: RunKind::Turn,
        chat: chat.id,
        thread,
        root: None,
        agent: chat.agent_id,
        computer: ComputerId::HUB,
        lane: None,
        origin,
        reply_to,
        calls: CALLS,
        input,
        exposure,
        start: ahead == 0,
    };
    Run::create(tx, run).await
}

/// How many turns of the chat have yet to end.
pub async fn count(conn: &mut Conn, chat: ChatId) -> Result<i64> {
    Ok(TurnsAhead::of(conn, chat).await?.turns)
}

/// Whether a task that began in the chat has yet to report.
pub async fn awaits_task(conn: &mut Conn, chat: ChatId) -> Result<bool> {
    const TASKS: &str = concat!(
        "SELECT count(*) FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'task' AND chat_id = $1"
    );
    Ok(sql!(TASKS, chat).value::<i64>(conn).await? > 0)
}

/// The model starts from nothing at the next message. The old history stays stored.
pub async fn start_afresh(tx: &mut Tx, chat: &Chat) -> Result<()> {
    sql!(
        "UPDATE chats SET thread_id = NULL, news = '[]' WHERE id = $1",
        chat.id
    )
    .run(tx)
    .await
    .map(drop)
}

/// Ends the answer being written or sent, and nothing else. False when there is none.
pub async fn stop(tx: &mut Tx, chat: &Chat) -> Result<bool> {
    let was_sending = outbox::cut_short(tx, chat.person.id, chat.place).await?;
    let Some(run) = first(tx, chat.id).await? else {
        return Ok(was_sending);
    };
    run.cancel(tx).await?;
    if let RunOrigin::Report { raw, .. } = &*run.origin {
        deliver(tx, chat, &run, raw.clone()).await?;
    }
    start_next(tx, chat.id).await.map(|()| true)
}

pub async fn cancel_all_of(tx: &mut Tx, person: PersonId) -> Result<()> {
    const SELECT: &str = concat!(
        "SELECT * FROM runs WHERE ",
        unfinished!(),
        " AND kind = 'turn' AND chat_id IN (SELECT id FROM chats WHERE person_id = $1)"
    );
    for run in sql!(SELECT, person).all::<Run>(tx).await? {
        run.cancel(tx).await?;
    }
    Ok(())
}

/// Delivers what the turn came to, and starts the next one.
pub async fn stopped(tx: &mut Tx, chat: &Chat, run: &Run, stop: RunStop) -> Result<()> {
    let answer = match stop {
        RunStop::Parked => return Ok(()),
        RunStop::Answered(text) | RunStop::Finished(text)
            if run.agent_id != AgentId::ASSISTANT && !text.is_empty() =>
        {
            Ok(format!(
                "**{}**\n\n{}",
                Agent::load(tx, run.agent_id)
                    .await?
                    .label()
                    .markdown(chat.language()),
                card::from_model(&text)
            ))
        }
        RunStop::Answered(text) | RunStop::Finished(text) => Ok(card::from_model(&text)),
        RunStop::Failed(failure) => Err(failure),
    };
    let in_reply = |card: Card| NewMessage {
        reply_to: run.reply_to.filter(|_| chat.place.is_group()),
        ..card.into()
    };
    let post = match (&*run.origin, answer) {
        (RunOrigin::Report { raw, .. }, Ok(text)) if !text.is_empty() => Some(NewMessage {
            card: Card::new(text),
            ..raw.clone()
        }),
        (
            RunOrigin::Report {
                task,
                question: true,
                ..
            },
            _,
        ) if !Task::load(tx, *task).await?.is_asking() => None,
        (RunOrigin::Report { raw, .. }, _) => Some(raw.clone()),
        (_, Ok(text)) if !text.is_empty() => Some(in_reply(Card::new(text))),
        // The model has let its receipts speak.
        (_, Ok(_)) => None,
        (_, Err(failure)) => Some(in_reply(
            chat.language().card(failure.explain_once(tx, chat).await?),
        )),
    };
    if let Some(post) = post {
        deliver(tx, chat, run, post).await?;
    }
    start_next(tx, chat.id).await
}

/// Where the answer has been growing in a message, that message becomes the one complete copy.
async fn deliver(tx: &mut Tx, chat: &Chat, run: &Run, post: NewMessage) -> Result<()> {
    if let RunOrigin::Report {
        task,
        question: true,
        ..
    } = *run.origin
    {
        Task::load(tx, task).await?.queue_question(tx).await?;
    }
    let draft = if chat.place.is_group() {
        Run::load(tx, run.id).await?.draft_id
    } else {
        None
    };
    match draft {
        Some(draft) => outbox::edit(tx, draft, post).await,
        None => match *run.origin {
            RunOrigin::Report { task, question, .. } => {
                let topic = if question {
                    NoticeTopic::Question
                } else {
                    NoticeTopic::Result
                };
                Notice {
                    task: Some(task),
                    is_conversation: true,
                    ..Notice::new(topic, post)
                }
                .raise(tx, chat)
                .await
                .map(drop)
            }
            _ => chat.send(tx, post).await.map(drop),
        },
    }
}

/// Shows the answer so far in a group, which has no drafts.
pub async fn grow(tx: &mut Tx, chat: &Chat, lease: Lease, markdown: String) -> Result<()> {
    let run = Run::load(tx, lease.run).await?;
    let post = NewMessage {
        reply_to: run.reply_to,
        ..Card::new(markdown).into()
    };
    match run.draft_id {
        _ if !run.is_held_by(lease) => Ok(()),
        Some(draft) => outbox::show_progress(tx, draft, post).await,
        None => {
            let draft = chat.send(tx, post).await?;
            sql!("UPDATE runs SET draft_id = $2 WHERE id = $1", run.id, draft)
                .run(tx)
                .await
                .map(drop)
        }
    }
}
