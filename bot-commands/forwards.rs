//! A forward and its comment, when the comment is one that the hub handles itself: a reminder or
//! `/task`. Telegram sends a comment just before its forwards, and people also type one afterwards.

use std::time::Duration;

use anyhow::Result;

use super::CommandContext;
use crate::{
    chat::{
        inputs::{HandledInput, InputEffect},
        turn_queue,
    },
    run::Exposure,
    store::ids::TaskId,
    time::clock::{MINUTE, SECOND},
    triggers::Excerpt,
    work::Task,
};

/// Messages that a client sends in one go are no further apart than this.
pub const ONE_GO: Duration = SECOND.saturating_mul(2);
/// How long "this" may stand for a forward.
pub const POINTING: Duration = MINUTE.saturating_mul(5);

/// The forwards that the message in hand is a comment on. Their turn is cancelled if it has not
/// been answered.
pub async fn take_preceding(
    ctx: &mut CommandContext<'_>,
    points_at_them: bool,
) -> Result<Vec<HandledInput>> {
    let forwards = HandledInput::latest_forwards(ctx.tx, ctx.chat.id).await?;
    let reach = if points_at_them { POINTING } else { ONE_GO };
    let is_comment = !ctx.is_edit && !ctx.is_reply;
    let last = forwards
        .last()
        .filter(|last| is_comment && ctx.sent_at.since(last.sent_at) <= reach);
    let Some(InputEffect::Turn(run)) = last.and_then(HandledInput::cause) else {
        return Ok(Vec::new());
    };
    turn_queue::withdraw(ctx.tx, run, forwards.len()).await?;
    Ok(forwards)
}

pub fn excerpt_of(forwards: &[HandledInput]) -> Option<Excerpt> {
    let excerpt = |input: &HandledInput| {
        Excerpt::new(
            input.forwarded_from.as_deref(),
            &input.text,
            Some(input.message_id),
        )
    };
    forwards.iter().map(excerpt).reduce(Excerpt::followed_by)
}

/// Gives a forward to the task, which gets it before its next step, as outside text.
pub async fn tell_task(
    ctx: &mut CommandContext<'_>,
    id: TaskId,
    author: Option<&str>,
    text: &str,
) -> Result<()> {
    let task = Task::load(ctx.tx, id).await?;
    let run = task.run(ctx.tx).await?;
    run.expose(ctx.tx, Exposure::BOTH).await?;
    let author = author.unwrap_or_default();
    let forward = format!(
        "[Forwarded with the request, from {author}. These are not the person's own words.]\n{text}"
    );
    task.tell_with(ctx.tx, &ctx.chat.actor(), &forward, &ctx.files)
        .await?;
    ctx.cause = Some(InputEffect::Task(id));
    Ok(())
}
