//! `/goal`: sets, shows, pauses, resumes and clears the chat's one goal.

use anyhow::Result;

use super::{CommandContext, task_card};
use crate::{
    attention::{MessageSubject, NewMessage},
    chat::inputs::InputEffect,
    text,
    work::{TaskButton, goal, list::TaskQuery},
};

const PAUSE: &str = "pause|пауза|стоп|stop";
const RESUME: &str = "resume|continue|продолжить|дальше";
const CLEAR: &str = "clear|cancel|сброс|отмена";

pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    let word = text::fold(typed.trim_end_matches(['.', '!']));
    if !word.is_empty()
        && ![PAUSE, RESUME, CLEAR]
            .iter()
            .any(|words| text::matches_any(words, &word))
    {
        let goal = goal::set(ctx.tx, &ctx.chat, typed, ctx.message).await?;
        ctx.cause = Some(InputEffect::Task(goal.id));
        return ctx
            .chat
            .note(
                ctx.tx,
                &format!("The person set a goal, which is task {}: {typed}", goal.id),
            )
            .await;
    }
    let goal = goal::of(ctx.tx, ctx.chat.id)
        .await?
        .ok_or(msg!("goal-none"))?;
    let (receipt, undo) = match word.as_str() {
        "" => return task_card::show(ctx, goal.id, TaskQuery::default()).await,
        word if text::matches_any(PAUSE, word) => {
            goal.pause(ctx.tx).await?;
            (
                msg!("goal-paused", title = &goal.title),
                (msg!("button-resume"), TaskButton::Retry { task: goal.id }),
            )
        }
        word if text::matches_any(RESUME, word) => {
            goal.retry(ctx.tx).await?;
            (
                msg!("goal-resumed", title = &goal.title, turns = goal::TURNS),
                (msg!("button-pause"), TaskButton::Pause { task: goal.id }),
            )
        }
        _ => {
            goal.cancel(ctx.tx).await?;
            (
                msg!("goal-cleared", title = &goal.title),
                (msg!("button-undo"), TaskButton::Retry { task: goal.id }),
            )
        }
    };
    let card = ctx.receipt(receipt).row([ctx.button(undo.0, undo.1)]);
    ctx.send(NewMessage::about(card, MessageSubject::Task(goal.id)))
        .await
}
