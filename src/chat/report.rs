//! Brings a task's result or question to the chat that it came from.

use anyhow::{Context, Result};
use serde_json::json;

use super::turn;
use crate::{
    attention::{Chat, MessageSubject, NewMessage, Notice},
    display::card::{self, Card},
    run::{Exposure, RunFailure, RunOrigin},
    store::Tx,
    team::NoticeTopic,
    time::clock::{LATE, Timestamp},
    wording::{
        locale::{Arg, Msg},
        prompts,
    },
    work::{Starter, Task, TaskNews, TaskPurpose},
};

/// What the trigger that started a task asks of its report.
#[derive(Clone, Copy, Default)]
pub struct ReportDelivery {
    /// A result goes to the queue first.
    pub is_reviewed: bool,
    /// It makes a sound even in quiet hours.
    pub rings: bool,
}

pub async fn deliver(
    tx: &mut Tx,
    chat: Chat,
    task: &Task,
    news: TaskNews,
    how: ReportDelivery,
) -> Result<()> {
    match news {
        TaskNews::Result(text) if how.is_reviewed => task.queue_result(tx, text).await,
        news => bring(tx, chat, task, news, how).await,
    }
}

pub async fn accepted(tx: &mut Tx, task: &Task, how: ReportDelivery) -> Result<()> {
    let chat = Chat::load(tx, task.chat_id).await?;
    let news = task
        .current_news()
        .context("what was reviewed has a result")?;
    bring(tx, chat, task, news.clone(), how).await
}

/// The agent retells what its own task found. Anything else is delivered as it is.
async fn bring(
    tx: &mut Tx,
    mut chat: Chat,
    task: &Task,
    news: TaskNews,
    how: ReportDelivery,
) -> Result<()> {
    let raw = NewMessage {
        rings: how.rings,
        ..raw(tx, &chat, task, &news).await?
    };
    let (kind, text) = news.told();
    // A model that failed the task would fail the retelling too.
    let retold = task.starter == Starter::Agent
        && !matches!(
            news,
            TaskNews::Failure(
                RunFailure::Model(_)
                    | RunFailure::NoModel
                    | RunFailure::Engine { .. }
                    | RunFailure::Away { .. }
            )
        );
    if !retold {
        task.queue_question(tx).await?;
        let unattended = task.background && (task.trigger_id.is_none() || task.slot_at.is_some());
        let topic = match &news {
            TaskNews::Question(_) => NoticeTopic::Question,
            TaskNews::Failure(failure) if unattended && task.trigger_id.is_some() => {
                failure.topic()
            }
            _ if unattended => NoticeTopic::Report,
            _ => NoticeTopic::Result,
        };
        let notice = Notice {
            task: Some(task.id),
            trigger: task.trigger_id,
            ..Notice::new(topic, raw)
        };
        Notice {
            is_conversation: matches!(topic, NoticeTopic::Result | NoticeTopic::Question),
            ..notice
        }
        .raise(tx, &chat)
        .await?;
        // What may repeat outside text is left for the assistant to look up, so that the next turn
        // begins clean.
        let text = if task.has_read(tx).await? {
            "`status` shows it."
        } else {
            &text
        };
        return chat
            .note(
                tx,
                &format!(
                    "Task {} ({}) sent the person its {kind}: {text}",
                    task.id, task.title
                ),
            )
            .await;
    }
    let values = json!({ "id": task.id, "title": task.title, "kind": kind, "text": text, "second_try": task.second_try });
    let origin = RunOrigin::Report {
        task: task.id,
        question: matches!(news, TaskNews::Question(_)),
        raw,
    };
    let exposure = Exposure {
        outside: true,
        ..task.run(tx).await?.exposure(tx).await?
    };
    turn::begin_for_report(
        tx,
        &mut chat,
        origin,
        task.reply_to,
        (prompts::render("report", values)?, exposure),
    )
    .await
}

async fn raw(tx: &mut Tx, chat: &Chat, task: &Task, news: &TaskNews) -> Result<NewMessage> {
    let language = chat.language();
    let id = task.id;
    let title = &task.title;
    let written =
        |heading: Msg, text: &str| language.card(heading).paragraph(card::from_model(text));
    let (card, about) = match (news, task.slot_at) {
        (TaskNews::Question(text), _) => {
            let card = written(msg!("task-asks", id = id, title = title), text);
            (
                card.paragraph(msg!("task-reply-to-answer").markdown(language)),
                MessageSubject::Task(id),
            )
        }
        (TaskNews::Paused(text), _) => {
            let card = written(msg!("goal-paused", title = title), text);
            (
                card.row([task.retry_button(language)]),
                MessageSubject::Task(id),
            )
        }
        (TaskNews::Result(text), _) if task.purpose == TaskPurpose::Goal => (
            written(msg!("goal-reached", title = title), text),
            MessageSubject::Result(id),
        ),
        (TaskNews::Result(text), Some(slot)) => {
            let signature = signature(slot, task.created_at, chat).markdown(language);
            (
                Card::new(card::from_model(text)).paragraph(signature),
                MessageSubject::Result(id),
            )
        }
        (TaskNews::Result(text), None) => (
            written(msg!("task-done", title = title), text),
            MessageSubject::Result(id),
        ),
        (TaskNews::Failure(failure), _) => {
            let reason = failure.explain_once(tx, chat).await?.markdown(language);
            let card = language
                .card(msg!("task-failed", title = title))
                .paragraph(reason);
            (
                card.row([task.retry_button(language)]),
                MessageSubject::Result(id),
            )
        }
    };
    Ok(NewMessage {
        reply_to: task.reply_to,
        ..NewMessage::about(card, about)
    })
}

fn signature(slot: Timestamp, started: Timestamp, chat: &Chat) -> Msg {
    let time = slot.local(chat.person.zone).format("%H:%M").to_string();
    msg!(
        "on-schedule",
        time = Arg::Text(time),
        late = started.since(slot) > LATE
    )
}
