//! `/goal`: sets, shows, pauses, resumes and clears the chat's one goal.

use anyhow::Result;

use super::task_card;
use crate::{
    attention::{MessageSubject, NewMessage},
    bot_commands::CommandContext,
    chat::inputs::InputEffect,
    text,
    work::{TaskButton, goal, list::TaskQuery},
};

const PAUSE: &str = "pause|пауза|стоп|stop";
const RESUME: &str = "resume|continue|продолжить|дальше";
const CLEAR: &str = "clear|cancel|сброс|отмена";

pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    let word = text::fold(typed.trim_end_matches(['.', '!']));
    let is_order = [PAUSE, RESUME, CLEAR]
        .iter()
        .any(|words| text::matches_any(words, &word));
    if !word.is_empty() && !is_order {
        let goal = goal::set(ctx.tx, &ctx.chat, typed, ctx.message).await?;
        ctx.cause = Some(InputEffect::Task(goal.id));
        let note = format!("The person set a goal, which is task {}: {typed}", goal.id);
        return ctx.note(&note).await;
    }
    let goal = goal::of(ctx.tx, ctx.chat.id)
        .await?
        .ok_or(msg!("goal-none"))?;
    if word.is_empty() {
        return task_card::show(ctx, goal.id, TaskQuery::default()).await;
    }
    let task = goal.id;
    let card = if text::matches_any(PAUSE, &word) {
        goal.pause(ctx.tx).await?;
        ctx.receipt(msg!("goal-paused", title = &goal.title))
            .row([ctx.button(msg!("button-resume"), TaskButton::Retry { task })])
    } else if text::matches_any(RESUME, &word) {
        goal.retry(ctx.tx).await?;
        ctx.receipt(msg!(
            "goal-resumed",
            title = &goal.title,
            turns = goal::TURNS
        ))
        .row([ctx.button(msg!("button-pause"), TaskButton::Pause { task })])
    } else {
        goal.cancel(ctx.tx).await?;
        ctx.receipt(msg!("goal-cleared", title = &goal.title))
            .row([ctx.button(msg!("button-undo"), TaskButton::Retry { task })])
    };
    ctx.send(NewMessage::about(card, MessageSubject::Task(goal.id)))
        .await
}
