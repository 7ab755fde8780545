//! `/fleets`: making, changing and deleting them.

use anyhow::Result;

use super::show;
use crate::{
    bot_commands::{
        CommandContext,
        deletion::{self, DeleteTarget},
    },
    decisions::{Policy, PolicyOwner},
    fleet::{census::Census, views::FleetView},
    review::policies,
    store::ids::FleetId,
    team::Fleet,
    text,
};

fn view(fleet: FleetId) -> FleetView {
    FleetView::Fleet {
        fleet,
        open: None,
        page: 1,
    }
}

/// A name opens that fleet or makes it, and agents after the name join it.
pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    let (name, members) = text::first_word(typed);
    let fleet = match Fleet::named(ctx.tx, name.trim_end_matches(':')).await? {
        _ if name.is_empty() => return show(ctx, FleetView::Fleets { page: 1 }).await,
        Some(fleet) => fleet,
        None => Fleet::name(ctx.tx, &ctx.chat.actor(), None, name.trim_end_matches(':')).await?,
    };
    change_members(ctx, fleet.id, true, members).await
}

pub async fn name(ctx: &mut CommandContext<'_>, fleet: Option<FleetId>, name: &str) -> Result<()> {
    let fleet = Fleet::name(ctx.tx, &ctx.chat.actor(), fleet, name).await?;
    show(ctx, view(fleet.id)).await
}

pub async fn change_members(
    ctx: &mut CommandContext<'_>,
    id: FleetId,
    joins: bool,
    words: &str,
) -> Result<()> {
    let fleet = Fleet::load(ctx.tx, id).await?;
    let mut named = Census::take(ctx.tx).await?.named(words)?;
    let members = fleet.members(ctx.tx).await?;
    named.retain(|agent, _| members.contains(agent) != joins);
    policies::change_members(ctx.tx, &ctx.chat, fleet, named.into_iter().collect(), joins).await?;
    show(ctx, view(id)).await
}

async fn deletable(ctx: &mut CommandContext<'_>, id: FleetId) -> Result<Fleet> {
    let fleet = Fleet::load(ctx.tx, id).await?;
    if !Policy::held_by(ctx.tx, PolicyOwner::Fleet(id))
        .await?
        .own
        .is_empty()
        && !fleet.members(ctx.tx).await?.is_empty()
    {
        refuse!("fleet-has-policy");
    }
    Ok(fleet)
}

pub async fn ask_to_delete(ctx: &mut CommandContext<'_>, id: FleetId) -> Result<()> {
    let name = deletable(ctx, id).await?.name;
    deletion::ask(
        ctx,
        DeleteTarget::Fleet(id),
        &name,
        msg!("fleet-confirm", name = &name),
        view(id),
    )
    .await
}

pub async fn delete(ctx: &mut CommandContext<'_>, id: FleetId) -> Result<()> {
    deletable(ctx, id)
        .await?
        .delete(ctx.tx, &ctx.chat.actor())
        .await?;
    show(ctx, FleetView::Fleets { page: 1 }).await
}
