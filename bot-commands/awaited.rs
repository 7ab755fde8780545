//! Questions that the hub itself asks, whose answer is the person's next message.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, people, remind, settings, task, tasks};
use crate::{
    clock::{HOUR, Moment},
    ids::PersonId,
    preferences::Name,
    triggers::Kind,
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
    },
    /// A setting that was offered in passing: other words are ordinary chat.
    Offered(Name),
    Setting(Name),
    NameToRemove(PersonId),
}

#[derive(Serialize, Deserialize)]
struct Stored {
    what: Awaited,
    until: Moment,
}

/// The next message is taken as the answer, if it comes within the hour and is not a command.
pub async fn expect(visit: &mut Visit<'_>, what: Awaited) -> Result<()> {
    let stored = serde_json::to_value(Stored { what, until: visit.tx.now + HOUR })?;
    visit.chat.set_awaited(visit.tx, Some(stored)).await
}

pub async fn take(visit: &mut Visit<'_>) -> Result<Option<Awaited>> {
    let Some(stored) = visit.chat.awaited.take() else { return Ok(None) };
    visit.chat.set_awaited(visit.tx, None).await?;
    let stored: Stored = serde_json::from_value(stored.0)?;
    Ok((stored.until > visit.tx.now).then_some(stored.what))
}

/// False when the text is no answer.
pub async fn answer(visit: &mut Visit<'_>, awaited: Option<Awaited>, text: &str) -> Result<bool> {
    match awaited {
        None => return Ok(false),
        Some(Awaited::When { kind, text: what }) => return remind::answer(visit, kind, what, text).await,
        Some(Awaited::Offered(name)) => match name.parse(text) {
            Ok(setting) => settings::set(visit, setting).await?,
            Err(_) => return Ok(false),
        },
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
            task::ask_how(visit, task::Draft { goal, title: Some(text.into()), request }).await?
        }
        Some(Awaited::TaskSearch(query)) => tasks::list(visit, Query { search: text.into(), page: 1, ..query }).await?,
        Some(Awaited::NameToRemove(person)) => people::remove(visit, person, text).await?,
    }
    Ok(true)
}
