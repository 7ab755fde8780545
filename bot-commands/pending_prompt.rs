//! Questions that the hub itself asks, whose answer is the person's next message.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{CommandContext, people, remind, settings, task, tasks, trigger_card, webhook};
use crate::{
    account::preferences::PreferenceName,
    security::signing::Scheme,
    store::ids::{AgentId, PersonId, ProjectId, TriggerId},
    time::clock::{HOUR, Timestamp},
    triggers::{Schedule, TriggerKind},
    wording::locale::Msg,
    work::list::TaskQuery,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PendingPrompt {
    TaskGoal,
    TaskTitle {
        goal: String,
        request: Option<i64>,
    },
    TaskSearch(TaskQuery),
    When {
        kind: TriggerKind,
        text: String,
        choices: Vec<Schedule>,
    },
    Reminder,
    /// A request that the model has been given. If it fails, the hub asks its own question.
    Doubted {
        words: String,
        kind: TriggerKind,
    },
    /// It was asked in passing, so other words are ordinary chat.
    Zone,
    Setting(PreferenceName),
    NameToRemove(PersonId),
    NameToDelete(super::deletion::DeleteTarget, String),
    TriggerEdit(TriggerId),
    SigningSecret(TriggerId, Scheme),
    Knowledge(ProjectId, super::kb::KbPrompt),
    AgentField(AgentId, crate::team::ProfileField),
    ComputerName,
    Fleet(super::fleet::FleetPrompt),
}

#[derive(Serialize, Deserialize)]
struct StoredPrompt {
    what: PendingPrompt,
    until: Timestamp,
}

/// The next message is taken as the answer, if it comes within the hour and is not a command.
pub async fn expect(ctx: &mut CommandContext<'_>, what: PendingPrompt) -> Result<()> {
    let stored = serde_json::to_string(&StoredPrompt {
        what,
        until: ctx.tx.now + HOUR,
    })?;
    ctx.chat.set_pending_prompt(ctx.tx, Some(stored)).await
}

/// Says the question, and expects its answer.
pub async fn ask(ctx: &mut CommandContext<'_>, what: PendingPrompt, question: Msg) -> Result<()> {
    expect(ctx, what).await?;
    ctx.say(question).await
}

/// A question that can no longer be read counts as never asked.
pub fn peek(ctx: &CommandContext<'_>) -> Option<PendingPrompt> {
    let stored: StoredPrompt = serde_json::from_str(ctx.chat.pending_prompt.as_deref()?).ok()?;
    let left = stored.until.since(ctx.tx.now);
    (!left.is_zero() && left <= HOUR * 2).then_some(stored.what)
}

pub async fn take(ctx: &mut CommandContext<'_>) -> Result<Option<PendingPrompt>> {
    let pending_prompt = peek(ctx);
    if ctx.chat.pending_prompt.is_some() {
        ctx.chat.set_pending_prompt(ctx.tx, None).await?;
    }
    Ok(pending_prompt)
}

/// False when the text is no answer.
pub async fn answer(
    ctx: &mut CommandContext<'_>,
    pending_prompt: Option<PendingPrompt>,
    text: &str,
) -> Result<bool> {
    match pending_prompt {
        None | Some(PendingPrompt::Doubted { .. }) => return Ok(false),
        Some(PendingPrompt::When {
            kind,
            text: what,
            choices,
        }) => {
            return remind::answer(ctx, kind, what, choices, text).await;
        }
        Some(PendingPrompt::Reminder) => {
            return remind::unaided(ctx, text, TriggerKind::Reminder, false).await;
        }
        Some(PendingPrompt::Zone) => return super::start::answer(ctx, text).await,
        Some(PendingPrompt::Setting(name)) => match name.parse(text) {
            Ok(setting) => settings::set(ctx, setting).await?,
            Err(_) if text.split_whitespace().count() > 4 => return Ok(false),
            Err(unreadable) => return Err(unreadable),
        },
        Some(PendingPrompt::TaskGoal | PendingPrompt::TaskTitle { .. })
            if super::reply::means_cancel(text) =>
        {
            ctx.say(msg!("form-dropped")).await?
        }
        Some(PendingPrompt::TaskGoal) => task::ask_title(ctx, text.into()).await?,
        Some(PendingPrompt::TaskTitle { goal, request }) => {
            task::ask_how(
                ctx,
                task::TaskDraft {
                    goal,
                    title: Some(text.into()),
                    request,
                    agent: None,
                },
            )
            .await?
        }
        Some(PendingPrompt::TaskSearch(query)) => {
            tasks::list(
                ctx,
                TaskQuery {
                    search: text.into(),
                    page: 1,
                    ..query
                },
            )
            .await?
        }
        Some(
            PendingPrompt::TriggerEdit(_)
            | PendingPrompt::SigningSecret(..)
            | PendingPrompt::Knowledge(..)
            | PendingPrompt::AgentField(..)
            | PendingPrompt::ComputerName
            | PendingPrompt::Fleet(_),
        ) if super::reply::means_cancel(text) => ctx.say(msg!("nothing-changed")).await?,
        Some(PendingPrompt::TriggerEdit(trigger)) => trigger_card::edit(ctx, trigger, text).await?,
        Some(PendingPrompt::SigningSecret(trigger, scheme)) => {
            webhook::sign(ctx, trigger, scheme, text).await?
        }
        Some(PendingPrompt::Knowledge(project, question)) => {
            super::kb::answer(ctx, project, question, text).await?
        }
        Some(PendingPrompt::AgentField(agent, field)) => {
            super::agents::edit(ctx, agent, field, text).await?
        }
        Some(PendingPrompt::ComputerName) => super::computers::command(ctx, text).await?,
        Some(PendingPrompt::Fleet(question)) => super::fleet::answer(ctx, question, text).await?,
        Some(PendingPrompt::NameToDelete(what, name)) => {
            super::deletion::answer(ctx, what, &name, text).await?
        }
        Some(PendingPrompt::NameToRemove(person)) => people::remove(ctx, person, text).await?,
    }
    Ok(true)
}
