//! `/fleets`: making, changing and deleting them.

use anyhow::Result;

use super::show;
use crate::{
    bot_commands::{
        Visit,
        deletion::{self, Doomed},
    },
    decisions::{Holder, Policy},
    fleet::{census::Census, views::View},
    ids::FleetId,
    review::policies,
    team::Fleet,
    text,
};

fn view(fleet: FleetId) -> View {
    View::Fleet { fleet, open: None, page: 1 }
}

/// A name opens that fleet or makes it, and agents after the name join it.
pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let (name, members) = text::first_word(typed);
    let fleet = match Fleet::named(visit.tx, name.trim_end_matches(':')).await? {
        _ if name.is_empty() => return show(visit, View::Fleets { page: 1 }).await,
        Some(fleet) => fleet,
        None => Fleet::name(visit.tx, &visit.chat.actor(), None, name.trim_end_matches(':')).await?,
    };
    change_members(visit, fleet.id, true, members).await
}

pub async fn name(visit: &mut Visit<'_>, fleet: Option<FleetId>, name: &str) -> Result<()> {
    let fleet = Fleet::name(visit.tx, &visit.chat.actor(), fleet, name).await?;
    show(visit, view(fleet.id)).await
}

pub async fn change_members(visit: &mut Visit<'_>, id: FleetId, joins: bool, words: &str) -> Result<()> {
    let fleet = Fleet::load(visit.tx, id).await?;
    let mut named = Census::take(visit.tx).await?.named(words)?;
    let members = fleet.members(visit.tx).await?;
    named.retain(|agent, _| members.contains(agent) != joins);
    policies::change_members(visit.tx, &visit.chat, fleet, named.into_iter().collect(), joins).await?;
    show(visit, view(id)).await
}

async fn deletable(visit: &mut Visit<'_>, id: FleetId) -> Result<Fleet> {
    let fleet = Fleet::load(visit.tx, id).await?;
    if !Policy::held_by(visit.tx, Holder::Fleet(id)).await?.own.is_empty() && !fleet.members(visit.tx).await?.is_empty()
    {
        refuse!("fleet-has-policy");
    }
    Ok(fleet)
}

pub async fn ask_to_delete(visit: &mut Visit<'_>, id: FleetId) -> Result<()> {
    let name = deletable(visit, id).await?.name;
    deletion::ask(visit, Doomed::Fleet(id), &name, msg!("fleet-confirm", name = &name), view(id)).await
}

pub async fn delete(visit: &mut Visit<'_>, id: FleetId) -> Result<()> {
    deletable(visit, id).await?.delete(visit.tx, &visit.chat.actor()).await?;
    show(visit, View::Fleets { page: 1 }).await
}
