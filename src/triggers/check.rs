//! A check is an agent run that decides for itself whether the person hears anything.

use anyhow::{Context, Result};

use super::{Trigger, TriggerKind, watch, webhook};
use crate::{
    attention::{Chat, Notice, policy::Urgency},
    display::card::{self, Card},
    store::Tx,
    team::NoticeTopic,
    text,
    time::clock::Timestamp,
    work::{Depth, NewTask, StartedBy, Task, TaskNews, TaskPurpose},
};

const MAX_NOTICE: usize = 3_000;

/// `slot` is `None` when a person asked for this run. The check is reminded of what it has already
/// said.
pub async fn start(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &Trigger,
    slot: Option<Timestamp>,
    goal: &str,
    material: &str,
) -> Result<Task> {
    const SAID: &str = "SELECT text, created_at FROM notices
        WHERE trigger_id = $1 AND task_id IS NOT NULL AND topic <> 'failure' ORDER BY id DESC
        LIMIT 3";
    let mut all = String::new();
    for (text, at) in sql!(SAID, trigger.id)
        .all::<(String, Timestamp)>(tx)
        .await?
    {
        all += &format!(
            "[You noted on {}: {}]\n",
            at.stamp(chat.person.zone),
            text::line(&text, 400)
        );
    }
    let useful = Trigger::useful(tx, trigger.id).await?;
    all.extend(useful.map(|text| {
        format!(
            "[The person found this notice useful: {}]\n",
            text::line(&text, 400)
        )
    }));
    all += material;
    let by = StartedBy::Trigger(trigger.id, slot);
    let title = trigger.name(chat.language());
    let new = NewTask {
        by,
        goal,
        title: Some(&title),
        material: &all,
        purpose: TaskPurpose::Check,
        route_args: trigger.destination.0.clone(),
        depth: Depth::Quick,
        ..NewTask::default()
    };
    Task::start(tx, chat, new).await
}

pub async fn notify(
    tx: &mut Tx,
    chat: &Chat,
    task: &Task,
    text: &str,
    urgency: Urgency,
) -> Result<()> {
    let trigger = Trigger::load(tx, task.trigger_id.context("a check has a trigger")?).await?;
    let (topic, chat) = match trigger.kind {
        TriggerKind::Review => (
            NoticeTopic::Review,
            &Chat::home(tx, chat.person.clone()).await?,
        ),
        _ => (NoticeTopic::Check, chat),
    };
    let text = card::from_model(&text::clip(text, MAX_NOTICE));
    let card = Card::new(&text).paragraph(
        msg!("check-signed", name = trigger.name(chat.language())).markdown(chat.language()),
    );
    let mut notice = trigger.finding(topic, card, task.slot_at.unwrap_or(tx.now), chat.language());
    notice.task = Some(task.id);
    match task.slot_at {
        // Someone is waiting for this one.
        None => {
            (notice.topic, notice.trigger_is_off, notice.urgency) =
                (NoticeTopic::Result, false, Urgency::Now)
        }
        Some(_) if urgency != Urgency::Now => notice.urgency = urgency,
        Some(_) => {}
    }
    notice.raise(tx, chat).await?;
    sql!(
        "UPDATE tasks SET has_notified = TRUE WHERE id = $1",
        task.id
    )
    .run(tx)
    .await
    .map(drop)
}

/// A check fails silently, but what it was given to judge is not lost with it.
pub async fn ended(tx: &mut Tx, chat: &Chat, task: &Task, news: TaskNews) -> Result<()> {
    let mut trigger = Trigger::load(tx, task.trigger_id.context("a check has a trigger")?).await?;
    let language = chat.language();
    let has_spoken = task.has_notified;
    match news {
        TaskNews::Failure(failure) => {
            let card = language
                .card(msg!("task-failed", title = &task.title))
                .paragraph(failure.explain().markdown(language));
            let notice = match task.slot_at {
                None => Notice::new(NoticeTopic::Result, card),
                Some(_) => Notice {
                    urgency: Urgency::Silent,
                    ..trigger.notice(NoticeTopic::Failure, card)
                },
            };
            Notice {
                task: Some(task.id),
                ..notice
            }
            .raise(tx, chat)
            .await?;
            match trigger.kind {
                TriggerKind::Webhook if !has_spoken => {
                    webhook::forward_unjudged(tx, chat, &trigger, task.id).await?
                }
                TriggerKind::Watch if !has_spoken => {
                    watch::pass_on_unjudged(tx, chat, &trigger).await?
                }
                _ => {}
            }
        }
        _ if task.slot_at.is_none() && !has_spoken => {
            chat.say(tx, msg!("check-nothing", name = &task.title))
                .await?
        }
        _ => {}
    }
    if trigger.kind == TriggerKind::Webhook && trigger.backlog > 0 {
        trigger.take_calls(tx).await?;
    }
    Ok(())
}
