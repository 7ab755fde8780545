//! A reply to one of the hub's messages, which may steer the task, trigger or decision that the
//! message is about.

use anyhow::Result;

use crate::{
    attention::MessageSubject,
    bot_commands::{
        CommandContext, Quote, oversight::decisions, tasks::steer::steer_task,
        triggers::trigger_reply,
    },
    work::Task,
};

/// False when the reply is the assistant's to deal with.
pub async fn steer(
    ctx: &mut CommandContext<'_>,
    quote: Option<&Quote>,
    text: &str,
) -> Result<bool> {
    let Some(subject) = quote.and_then(|quote| quote.about) else {
        return Ok(false);
    };
    match subject {
        MessageSubject::Task(id) => steer_task(ctx, id, text).await,
        MessageSubject::Trigger(id) | MessageSubject::Call(id, _) => {
            trigger_reply::steer(ctx, id, text).await
        }
        MessageSubject::Result(id) => match Task::load(ctx.tx, id).await?.trigger_id {
            Some(trigger) => trigger_reply::steer(ctx, trigger, text).await,
            None => Ok(false),
        },
        MessageSubject::Decision(id) => decisions::reply(ctx, id, text).await,
        MessageSubject::Replaced(id) => {
            ctx.say(msg!("decision-answer-new")).await?;
            decisions::show(ctx, id).await?;
            Ok(true)
        }
        MessageSubject::Digest
        | MessageSubject::List(_)
        | MessageSubject::Embeddings
        | MessageSubject::Incident(_)
        | MessageSubject::Secret
        | MessageSubject::Once => Ok(false),
    }
}
