//! Deleting what cannot be brought back, which takes its name typed.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit, agents,
    awaited::{self, Awaited},
    fleet, skills,
};
use crate::{
    ids::{AgentId, FleetId},
    locale::Msg,
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doomed {
    Skill,
    Fleet(FleetId),
    Agent(AgentId),
}

pub async fn ask(visit: &mut Visit<'_>, what: Doomed, name: &str, question: Msg, back: impl Serialize) -> Result<()> {
    visit.chat.person.must_be_owner()?;
    awaited::expect(visit, Awaited::NameToDelete(what, name.into())).await?;
    visit.show(visit.card(question).line(visit.text(msg!("type-the-name"))).row([visit.back(back)])).await
}

pub async fn answer(visit: &mut Visit<'_>, what: Doomed, name: &str, typed: &str) -> Result<()> {
    visit.chat.person.must_be_owner()?;
    match what {
        _ if text::fold(typed) != text::fold(name) => visit.say(msg!("not-the-name", name = name)).await,
        Doomed::Skill => skills::forget(visit, name).await,
        Doomed::Fleet(id) => fleet::groups::delete(visit, id).await,
        Doomed::Agent(id) => agents::remove(visit, id).await,
    }
}
