//! Brings a task's result or question to the chat that it came from.

use anyhow::{Context, Result};
use serde_json::json;

use super::turn;
use crate::{
    attention::{About, Chat, Notice, Post},
    card::{self, Card},
    clock::{LATE, Moment},
    locale::{Arg, Msg},
    prompts,
    run::{Exposure, Failure, Origin},
    store::Tx,
    team::Topic,
    work::{Duty, News, Starter, Task},
};

/// What the trigger that started a task asks of its report.
#[derive(Clone, Copy, Default)]
pub struct Delivery {
    /// A result goes to the queue first.
    pub is_reviewed: bool,
    /// It makes a sound even in quiet hours.
    pub rings: bool,
}

pub async fn deliver(tx: &mut Tx, chat: Chat, task: &Task, news: News, how: Delivery) -> Result<()> {
    match news {
        News::Result(text) if how.is_reviewed => task.queue_result(tx, text).await,
        news => bring(tx, chat, task, news, how).await,
    }
}

pub async fn accepted(tx: &mut Tx, task: &Task, how: Delivery) -> Result<()> {
    let (chat, news) =
        (Chat::load(tx, task.chat_id).await?, task.current_news().context("what was reviewed has a result")?);
    bring(tx, chat, task, news.clone(), how).await
}

/// The agent retells what its own task found. Anything else is delivered as it is.
async fn bring(tx: &mut Tx, mut chat: Chat, task: &Task, news: News, how: Delivery) -> Result<()> {
    let raw = Post { rings: how.rings, ..raw(tx, &chat, task, &news).await? };
    let (kind, text) = news.told();
    // A model that failed the task would fail the retelling too.
    let retold = task.starter == Starter::Agent
        && !matches!(
            news,
            News::Failure(Failure::Model(_) | Failure::NoModel | Failure::Engine { .. } | Failure::Away { .. })
        );
    if !retold {
        task.queue_question(tx).await?;
        let unattended = task.background && (task.trigger_id.is_none() || task.slot_at.is_some());
        let topic = match &news {
            News::Question(_) => Topic::Question,
            News::Failure(failure) if unattended && task.trigger_id.is_some() => failure.topic(),
            _ if unattended => Topic::Report,
            _ => Topic::Result,
        };
        let notice = Notice { task: Some(task.id), trigger: task.trigger_id, ..Notice::new(topic, raw) };
        Notice { is_conversation: matches!(topic, Topic::Result | Topic::Question), ..notice }.raise(tx, &chat).await?;
        // What may repeat outside text is left for the assistant to look up, so that the next turn begins clean.
        let text = if task.has_read(tx).await? { "`status` shows it." } else { &text };
        return chat.note(tx, &format!("Task {} ({}) sent the person its {kind}: {text}", task.id, task.title)).await;
    }
    let values =
        json!({ "id": task.id, "title": task.title, "kind": kind, "text": text, "second_try": task.second_try });
    let origin = Origin::Report { task: task.id, question: matches!(news, News::Question(_)), raw };
    let exposure = Exposure { outside: true, ..task.run(tx).await?.exposure(tx).await? };
    turn::begin_for_report(tx, &mut chat, origin, task.reply_to, (prompts::render("report", values)?, exposure)).await
}

async fn raw(tx: &mut Tx, chat: &Chat, task: &Task, news: &News) -> Result<Post> {
    let (language, id, title) = (chat.language(), task.id, &task.title);
    let written = |heading: Msg, text: &str| language.card(heading).paragraph(card::from_model(text));
    let (card, about) = match (news, task.slot_at) {
        (News::Question(text), _) => {
            let card = written(msg!("task-asks", id = id, title = title), text);
            (card.paragraph(msg!("task-reply-to-answer").markdown(language)), About::Task(id))
        }
        (News::Paused(text), _) => {
            let card = written(msg!("goal-paused", title = title), text);
            (card.row([task.retry_button(language)]), About::Task(id))
        }
        (News::Result(text), _) if task.duty == Duty::Goal => {
            (written(msg!("goal-reached", title = title), text), About::Result(id))
        }
        (News::Result(text), Some(slot)) => {
            let signature = signature(slot, task.created_at, chat).markdown(language);
            (Card::new(card::from_model(text)).paragraph(signature), About::Result(id))
        }
        (News::Result(text), None) => (written(msg!("task-done", title = title), text), About::Result(id)),
        (News::Failure(failure), _) => {
            let reason = failure.explain_once(tx, chat).await?.markdown(language);
            let card = language.card(msg!("task-failed", title = title)).paragraph(reason);
            (card.row([task.retry_button(language)]), About::Result(id))
        }
    };
    Ok(Post { reply_to: task.reply_to, ..Post::about(card, about) })
}

fn signature(slot: Moment, started: Moment, chat: &Chat) -> Msg {
    let time = slot.local(chat.person.zone).format("%H:%M").to_string();
    msg!("on-schedule", time = Arg::Text(time), late = started.since(slot) > LATE)
}
