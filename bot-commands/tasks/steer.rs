//! Words that a person addresses to a task.

use anyhow::Result;

use crate::{
    attention::{MessageSubject, NewMessage},
    bot_commands::{CommandContext, keywords},
    chat::inputs::InputEffect,
    store::ids::TaskId,
    work::Task,
};

/// Cancels the task or passes the words on to it. False for a question about the task, or thanks
/// for it, which is the assistant's to answer.
pub async fn steer_task(ctx: &mut CommandContext<'_>, id: TaskId, text: &str) -> Result<bool> {
    let task = Task::find(ctx.tx, ctx.chat.scope(), id).await?;
    let language = ctx.language();
    if keywords::means_cancel(text) {
        task.cancel(ctx.tx).await?;
        let receipt = task.cancelled_receipt(language);
        ctx.send(NewMessage::about(receipt, MessageSubject::Task(id)))
            .await?;
    } else if is_remark(text) && !task.is_asking() && ctx.files.is_empty() {
        return Ok(false);
    } else {
        let told = task
            .tell_with(ctx.tx, &ctx.chat.actor(), text, &ctx.files)
            .await?;
        ctx.send(task.told_receipt(told, text, language)).await?;
    }
    ctx.cause = Some(InputEffect::Task(id));
    ctx.note(&format!("The person told task {id} directly: {text}"))
        .await?;
    Ok(true)
}

fn is_remark(text: &str) -> bool {
    text.ends_with('?') || keywords::means_thanks(text) || !text.contains(char::is_alphanumeric)
}
