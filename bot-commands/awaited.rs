//! Questions that the hub itself asks, whose answer is the person's next message.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, people, remind, settings, task, tasks, trigger_card, webhook};
use crate::{
    clock::{HOUR, Moment},
    ids::{AgentId, PersonId, ProjectId, TriggerId},
    locale::Msg,
    preferences::Name,
    signing::Scheme,
    triggers::{Kind, Schedule},
    work::list::Query,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    TaskGoal,
    TaskTitle {
        goal: String,
        request: Option<i64>,
    },
    TaskSearch(Query),
    When {
        kind: Kind,
        text: String,
        choices: Vec<Schedule>,
    },
    Reminder,
    /// A request that the model has been given. If it fails, the hub asks its own question.
    Doubted {
        words: String,
        kind: Kind,
    },
    /// It was asked in passing, so other words are ordinary chat.
    Zone,
    Setting(Name),
    NameToRemove(PersonId),
    NameToDelete(super::deletion::Doomed, String),
    TriggerEdit(TriggerId),
    SigningSecret(TriggerId, Scheme),
    Knowledge(ProjectId, super::kb::Question),
    AgentField(AgentId, crate::team::Field),
    ComputerName,
    Fleet(super::fleet::Question),
}

#[derive(Serialize, Deserialize)]
struct Stored {
    what: Awaited,
    until: Moment,
}

/// The next message is taken as the answer, if it comes within the hour and is not a command.
pub async fn expect(visit: &mut Visit<'_>, what: Awaited) -> Result<()> {
    let stored = serde_json::to_string(&Stored { what, until: visit.tx.now + HOUR })?;
    visit.chat.set_awaited(visit.tx, Some(stored)).await
}

/// Says the question, and expects its answer.
pub async fn ask(visit: &mut Visit<'_>, what: Awaited, question: Msg) -> Result<()> {
    expect(visit, what).await?;
    visit.say(question).await
}

/// A question that can no longer be read counts as never asked.
pub fn peek(visit: &Visit<'_>) -> Option<Awaited> {
    let stored: Stored = serde_json::from_str(visit.chat.awaited.as_deref()?).ok()?;
    let left = stored.until.since(visit.tx.now);
    (!left.is_zero() && left <= HOUR * 2).then_some(stored.what)
}

pub async fn take(visit: &mut Visit<'_>) -> Result<Option<Awaited>> {
    let awaited = peek(visit);
    if visit.chat.awaited.is_some() {
        visit.chat.set_awaited(visit.tx, None).await?;
    }
    Ok(awaited)
}

/// False when the text is no answer.
pub async fn answer(visit: &mut Visit<'_>, awaited: Option<Awaited>, text: &str) -> Result<bool> {
    match awaited {
        None | Some(Awaited::Doubted { .. }) => return Ok(false),
        Some(Awaited::When { kind, text: what, choices }) => {
            return remind::answer(visit, kind, what, choices, text).await;
        }
        Some(Awaited::Reminder) => return remind::unaided(visit, text, Kind::Reminder, false).await,
        Some(Awaited::Zone) => return super::start::answer(visit, text).await,
        Some(Awaited::Setting(name)) => match name.parse(text) {
            Ok(setting) => settings::set(visit, setting).await?,
            Err(_) if text.split_whitespace().count() > 4 => return Ok(false),
            Err(unreadable) => return Err(unreadable),
        },
        Some(Awaited::TaskGoal | Awaited::TaskTitle { .. }) if super::reply::means_cancel(text) => {
            visit.say(msg!("form-dropped")).await?
        }
        Some(Awaited::TaskGoal) => task::ask_title(visit, text.into()).await?,
        Some(Awaited::TaskTitle { goal, request }) => {
            task::ask_how(visit, task::Draft { goal, title: Some(text.into()), request, agent: None }).await?
        }
        Some(Awaited::TaskSearch(query)) => tasks::list(visit, Query { search: text.into(), page: 1, ..query }).await?,
        Some(
            Awaited::TriggerEdit(_)
            | Awaited::SigningSecret(..)
            | Awaited::Knowledge(..)
            | Awaited::AgentField(..)
            | Awaited::ComputerName
            | Awaited::Fleet(_),
        ) if super::reply::means_cancel(text) => visit.say(msg!("nothing-changed")).await?,
        Some(Awaited::TriggerEdit(trigger)) => trigger_card::edit(visit, trigger, text).await?,
        Some(Awaited::SigningSecret(trigger, scheme)) => webhook::sign(visit, trigger, scheme, text).await?,
        Some(Awaited::Knowledge(project, question)) => super::kb::answer(visit, project, question, text).await?,
        Some(Awaited::AgentField(agent, field)) => super::agents::edit(visit, agent, field, text).await?,
        Some(Awaited::ComputerName) => super::computers::command(visit, text).await?,
        Some(Awaited::Fleet(question)) => super::fleet::answer(visit, question, text).await?,
        Some(Awaited::NameToDelete(what, name)) => super::deletion::answer(visit, what, &name, text).await?,
        Some(Awaited::NameToRemove(person)) => people::remove(visit, person, text).await?,
    }
    Ok(true)
}
