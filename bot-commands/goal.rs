//! `/goal`: sets, shows, pauses, resumes and clears the chat's one goal.

use anyhow::Result;

use super::{Visit, task_card};
use crate::{
    attention::{About, Post},
    chat::inputs::Cause,
    text,
    work::{TaskButton, goal, list::Query},
};

const PAUSE: &str = "pause|пауза|стоп|stop";
const RESUME: &str = "resume|continue|продолжить|дальше";
const CLEAR: &str = "clear|cancel|сброс|отмена";

pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    let word = text::fold(typed.trim_end_matches(['.', '!']));
    if !word.is_empty() && ![PAUSE, RESUME, CLEAR].iter().any(|words| text::is(words, &word)) {
        let goal = goal::set(visit.tx, &visit.chat, typed, visit.message).await?;
        visit.cause = Some(Cause::Task(goal.id));
        return visit.chat.note(visit.tx, &format!("The person set a goal, which is task {}: {typed}", goal.id)).await;
    }
    let goal = goal::of(visit.tx, visit.chat.id).await?.ok_or(msg!("goal-none"))?;
    let (receipt, undo) = match word.as_str() {
        "" => return task_card::show(visit, goal.id, Query::default()).await,
        word if text::is(PAUSE, word) => {
            goal.pause(visit.tx).await?;
            (msg!("goal-paused", title = &goal.title), (msg!("button-resume"), TaskButton::Retry { task: goal.id }))
        }
        word if text::is(RESUME, word) => {
            goal.retry(visit.tx).await?;
            (
                msg!("goal-resumed", title = &goal.title, turns = goal::TURNS),
                (msg!("button-pause"), TaskButton::Pause { task: goal.id }),
            )
        }
        _ => {
            goal.cancel(visit.tx).await?;
            (msg!("goal-cleared", title = &goal.title), (msg!("button-undo"), TaskButton::Retry { task: goal.id }))
        }
    };
    let card = visit.receipt(receipt).row([visit.button(undo.0, undo.1)]);
    visit.send(Post::about(card, About::Task(goal.id))).await
}
