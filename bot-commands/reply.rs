//! A reply to one of the hub's messages, which either steers a task or a trigger, or brings its
//! subject into the turn.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::CommandContext;
use crate::{
    attention::{MessageSubject, NewMessage},
    chat::inputs::InputEffect,
    store::ids::TaskId,
    text,
    triggers::{Trigger, TriggerKind},
    work::Task,
};

const CANCELLING: &str =
    "cancel|stop|abort|отмена|отмени|отменить|отменяй|стоп|останови|остановить|остановись|хватит";
const THANKING: &str = "thanks|thank|thx|great|good|nice|perfect|cool|ok|okay|спасибо|спс|отлично|супер|хорошо|ок|класс|понял|поняла";
const DECIDING: &str = "yes|no|ok|okay|go|ahead|do|approve*|allow|reject*|deny|да|нет|ок|давай|одобр*|разреш*|отклон*|подтвер*";
const FILLER: &str = "the|this|that|it|task|now|please|pls|you|job|very|much|задачу|задача|эту|это|ее|пожалуйста|большое";

/// The message that a person replied to.
#[derive(Serialize, Deserialize)]
pub struct Quote {
    pub text: String,
    pub about: Option<MessageSubject>,
}

/// Whether the text is one of these words, and nothing that adds to it.
pub(super) fn says_only(list: &str, text: &str) -> bool {
    let text = text::fold(text);
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !text::matches_any(FILLER, word));
    words.map(|word| text::matches_any(list, word)).min() == Some(true) && !text.ends_with('?')
}

pub fn means_cancel(text: &str) -> bool {
    says_only(CANCELLING, text)
}

pub fn means_verdict(text: &str) -> bool {
    says_only(DECIDING, text)
}

/// A reply to a task's line, card or question goes straight to the task. A question about the task,
/// or thanks for it, is the assistant's to answer.
pub async fn steer(
    ctx: &mut CommandContext<'_>,
    quote: Option<&Quote>,
    text: &str,
) -> Result<bool> {
    match quote.and_then(|quote| quote.about) {
        Some(MessageSubject::Task(id)) => steer_task(ctx, id, text).await,
        Some(MessageSubject::Trigger(id)) => super::trigger_reply::steer(ctx, id, text).await,
        Some(MessageSubject::Result(id)) => match Task::load(ctx.tx, id).await?.trigger_id {
            Some(trigger) => super::trigger_reply::steer(ctx, trigger, text).await,
            None => Ok(false),
        },
        Some(MessageSubject::Decision(id)) => super::decisions::reply(ctx, id, text).await,
        Some(MessageSubject::Replaced(id)) => {
            ctx.say(msg!("decision-answer-new")).await?;
            super::decisions::show(ctx, id).await.map(|()| true)
        }
        _ => Ok(false),
    }
}

pub async fn steer_task(ctx: &mut CommandContext<'_>, id: TaskId, text: &str) -> Result<bool> {
    let task = Task::find(ctx.tx, ctx.chat.scope(), id).await?;
    let language = ctx.language();
    if means_cancel(text) {
        task.cancel(ctx.tx).await?;
        ctx.send(NewMessage::about(
            task.cancelled_receipt(language),
            MessageSubject::Task(id),
        ))
        .await?;
    } else if (text.ends_with('?')
        || says_only(THANKING, text)
        || !text.contains(char::is_alphanumeric))
        && !task.is_asking()
        && ctx.files.is_empty()
    {
        return Ok(false);
    } else {
        let told = task
            .tell_with(ctx.tx, &ctx.chat.actor(), text, &ctx.files)
            .await?;
        ctx.send(task.told_receipt(told, text, language)).await?;
    }
    ctx.cause = Some(InputEffect::Task(id));
    ctx.chat
        .note(
            ctx.tx,
            &format!("The person told task {id} directly: {text}"),
        )
        .await
        .map(|()| true)
}

/// Whether the quoted message, or what is stored about its subject, may hold outside text.
pub async fn is_outside(ctx: &mut CommandContext<'_>, quote: &Quote) -> Result<bool> {
    Ok(match quote.about {
        Some(
            MessageSubject::Decision(_) | MessageSubject::Replaced(_) | MessageSubject::Digest,
        ) => true,
        Some(MessageSubject::Task(id) | MessageSubject::Result(id)) => {
            Task::load(ctx.tx, id).await?.has_read(ctx.tx).await?
        }
        Some(MessageSubject::Trigger(id)) => {
            let trigger = Trigger::load(ctx.tx, id).await?;
            match trigger.kind {
                TriggerKind::Reminder => trigger.excerpt.is_some(),
                TriggerKind::Run => trigger.is_check(ctx.tx.now),
                TriggerKind::Watch
                | TriggerKind::Webhook
                | TriggerKind::Review
                | TriggerKind::Channel => true,
            }
        }
        Some(
            MessageSubject::Embeddings
            | MessageSubject::Incident(_)
            | MessageSubject::Secret
            | MessageSubject::Once,
        )
        | None => false,
    })
}

/// Whether it holds a token.
pub fn is_private(quote: &Quote) -> bool {
    matches!(
        quote.about,
        Some(MessageSubject::Secret | MessageSubject::Once)
    )
}

/// The quoted message in words for the model, with what is stored about its subject.
pub async fn context(ctx: &mut CommandContext<'_>, quote: Quote) -> Result<String> {
    let scope = ctx.chat.scope();
    let subject = match quote.about {
        Some(MessageSubject::Secret | MessageSubject::Once) => {
            return Ok("a message that is for the person alone".into());
        }
        Some(MessageSubject::Task(id) | MessageSubject::Result(id)) => {
            Task::find(ctx.tx, scope, id)
                .await
                .map(|task| task.account())
        }
        Some(MessageSubject::Trigger(id)) => {
            async {
                Trigger::find(ctx.tx, scope, id)
                    .await?
                    .account(ctx.tx, &ctx.chat.person)
                    .await
            }
            .await
        }
        Some(
            MessageSubject::Decision(_)
            | MessageSubject::Replaced(_)
            | MessageSubject::Digest
            | MessageSubject::Embeddings
            | MessageSubject::Incident(_),
        )
        | None => Ok(String::new()),
    };
    // In a group the subject may be someone else's, and then only what is on the screen is passed
    // on.
    let subject = subject.or_else(|error| {
        if error.is::<crate::wording::locale::Msg>() {
            Ok(String::new())
        } else {
            Err(error)
        }
    })?;
    let quoted = ctx.hub.config.secrets.scrub(&quote.text);
    Ok(format!(
        "\"{}\"\n{}",
        text::clip(&quoted, 4_096),
        text::clip(&subject, 4_000)
    )
    .trim_end()
    .into())
}
