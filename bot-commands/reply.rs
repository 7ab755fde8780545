//! A reply to one of the hub's messages, which either steers a task or a trigger, or brings its subject into the turn.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    attention::{About, Post},
    chat::inputs::Cause,
    ids::TaskId,
    text,
    triggers::{Kind, Trigger},
    work::Task,
};

const CANCELLING: &str = "cancel|stop|abort|отмена|отмени|отменить|отменяй|стоп|останови|остановить|остановись|хватит";
const THANKING: &str =
    "thanks|thank|thx|great|good|nice|perfect|cool|ok|okay|спасибо|спс|отлично|супер|хорошо|ок|класс|понял|поняла";
const DECIDING: &str =
    "yes|no|ok|okay|go|ahead|do|approve*|allow|reject*|deny|да|нет|ок|давай|одобр*|разреш*|отклон*|подтвер*";
const FILLER: &str =
    "the|this|that|it|task|now|please|pls|you|job|very|much|задачу|задача|эту|это|ее|пожалуйста|большое";

/// The message that a person replied to.
#[derive(Serialize, Deserialize)]
pub struct Quote {
    pub text: String,
    pub about: Option<About>,
}

/// Whether the text is one of these words, and nothing that adds to it.
pub(super) fn says_only(list: &str, text: &str) -> bool {
    let text = text::fold(text);
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && !text::is(FILLER, word));
    words.map(|word| text::is(list, word)).min() == Some(true) && !text.ends_with('?')
}

pub fn means_cancel(text: &str) -> bool {
    says_only(CANCELLING, text)
}

pub fn means_verdict(text: &str) -> bool {
    says_only(DECIDING, text)
}

/// A reply to a task's line, card or question goes straight to the task. A question about the task,
/// or thanks for it, is the assistant's to answer.
pub async fn steer(visit: &mut Visit<'_>, quote: Option<&Quote>, text: &str) -> Result<bool> {
    match quote.and_then(|quote| quote.about) {
        Some(About::Task(id)) => steer_task(visit, id, text).await,
        Some(About::Trigger(id)) => super::trigger_reply::steer(visit, id, text).await,
        Some(About::Result(id)) => match Task::load(visit.tx, id).await?.trigger_id {
            Some(trigger) => super::trigger_reply::steer(visit, trigger, text).await,
            None => Ok(false),
        },
        Some(About::Decision(id)) => super::decisions::reply(visit, id, text).await,
        Some(About::Replaced(id)) => {
            visit.say(msg!("decision-answer-new")).await?;
            super::decisions::show(visit, id).await.map(|()| true)
        }
        _ => Ok(false),
    }
}

pub async fn steer_task(visit: &mut Visit<'_>, id: TaskId, text: &str) -> Result<bool> {
    let (task, language) = (Task::find(visit.tx, visit.chat.scope(), id).await?, visit.language());
    if means_cancel(text) {
        task.cancel(visit.tx).await?;
        visit.send(Post::about(task.cancelled_receipt(language), About::Task(id))).await?;
    } else if (text.ends_with('?') || says_only(THANKING, text) || !text.contains(char::is_alphanumeric))
        && !task.is_asking()
        && visit.files.is_empty()
    {
        return Ok(false);
    } else {
        let told = task.tell_with(visit.tx, &visit.chat.actor(), text, &visit.files).await?;
        visit.send(task.told_receipt(told, text, language)).await?;
    }
    visit.cause = Some(Cause::Task(id));
    visit.chat.note(visit.tx, &format!("The person told task {id} directly: {text}")).await.map(|()| true)
}

/// Whether the quoted message, or what is stored about its subject, may hold outside text.
pub async fn is_outside(visit: &mut Visit<'_>, quote: &Quote) -> Result<bool> {
    Ok(match quote.about {
        Some(About::Decision(_) | About::Replaced(_) | About::Digest) => true,
        Some(About::Task(id) | About::Result(id)) => Task::load(visit.tx, id).await?.has_read(visit.tx).await?,
        Some(About::Trigger(id)) => {
            let trigger = Trigger::load(visit.tx, id).await?;
            match trigger.kind {
                Kind::Reminder => trigger.excerpt.is_some(),
                Kind::Run => trigger.is_check(visit.tx.now),
                Kind::Watch | Kind::Webhook | Kind::Review | Kind::Channel => true,
            }
        }
        Some(About::Embeddings | About::Incident(_) | About::Secret | About::Once) | None => false,
    })
}

/// Whether it holds a token.
pub fn is_private(quote: &Quote) -> bool {
    matches!(quote.about, Some(About::Secret | About::Once))
}

/// The quoted message in words for the model, with what is stored about its subject.
pub async fn context(visit: &mut Visit<'_>, quote: Quote) -> Result<String> {
    let scope = visit.chat.scope();
    let subject = match quote.about {
        Some(About::Secret | About::Once) => return Ok("a message that is for the person alone".into()),
        Some(About::Task(id) | About::Result(id)) => Task::find(visit.tx, scope, id).await.map(|task| task.account()),
        Some(About::Trigger(id)) => {
            async { Trigger::find(visit.tx, scope, id).await?.account(visit.tx, &visit.chat.person).await }.await
        }
        Some(About::Decision(_) | About::Replaced(_) | About::Digest | About::Embeddings | About::Incident(_))
        | None => Ok(String::new()),
    };
    // In a group the subject may be someone else's, and then only what is on the screen is passed on.
    let subject =
        subject.or_else(|error| if error.is::<crate::locale::Msg>() { Ok(String::new()) } else { Err(error) })?;
    let quoted = visit.hub.config.secrets.scrub(&quote.text);
    Ok(format!("\"{}\"\n{}", text::clip(&quoted, 4_096), text::clip(&subject, 4_000)).trim_end().into())
}
