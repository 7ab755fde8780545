//! `/incident`, `/freeze`, `/unfreeze`, `/stopall` and `/shift`.

use anyhow::Result;

use super::{FleetPrompt, ask};
use crate::{
    bot_commands::CommandContext,
    fleet::{
        census::Census,
        control,
        incident::Incident,
        shift::Shift,
        views::{FleetAction, FleetView},
    },
    store::ids::AgentId,
    team::{Agent, Person},
    text,
};

pub(super) async fn open_incident(ctx: &mut CommandContext<'_>) -> Result<Incident> {
    Ok(Incident::open(ctx.tx).await?.ok_or(msg!("incident-none"))?)
}

pub async fn incident(ctx: &mut CommandContext<'_>, reason: &str) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    match Incident::open(ctx.tx).await? {
        _ if text::matches_any(
            "end|over|close|конец|завершить|закрыть",
            &text::fold(reason),
        ) =>
        {
            open_incident(ctx).await?.end(ctx.tx, &ctx.chat).await
        }
        Some(open) if reason.is_empty() => ctx.send(open.post(ctx.language(), ctx.tx.now)).await,
        None if reason.is_empty() => ask(ctx, FleetPrompt::Reason, msg!("incident-ask")).await,
        _ => Incident::declare(ctx.tx, &ctx.chat, reason).await.map(drop),
    }
}

pub async fn freeze(ctx: &mut CommandContext<'_>, freezes: bool) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    let receipt =
        control::set_frozen(ctx.tx, &ctx.chat.actor(), freezes, ctx.chat.language()).await?;
    ctx.send(receipt).await
}

pub async fn ask_to_stop_all(ctx: &mut CommandContext<'_>) -> Result<()> {
    let count = Census::take(ctx.tx).await?.deployed().count();
    ask(
        ctx,
        FleetPrompt::StopAll,
        msg!("stop-all-ask", count = count),
    )
    .await
}

pub(super) async fn stop_all(ctx: &mut CommandContext<'_>, word: &str) -> Result<()> {
    if !text::matches_any(
        "stopall|stop all|стоп все|остановить все",
        &text::words(word),
    ) {
        return ctx.say(msg!("nothing-changed")).await;
    }
    let agents: Vec<AgentId> = Census::take(ctx.tx)
        .await?
        .deployed()
        .map(|agent| agent.id)
        .collect();
    let mut card = ctx.receipt(msg!("stop-all", count = agents.len()));
    for id in agents {
        let agent = Agent::load(ctx.tx, id).await?;
        let outcome = control::stop(ctx.tx, &ctx.chat, &agent).await?;
        card = card.line(ctx.text(outcome));
    }
    ctx.send(card.row([ctx.button(msg!("button-restart-all"), FleetAction::AskToRestartAll)]))
        .await
}

pub(super) async fn ask_to_restart_all(ctx: &mut CommandContext<'_>) -> Result<()> {
    let question = msg!(
        "restart-all-confirm",
        count = control::stopped(ctx.tx).await?.len()
    );
    // The report of what was stopped stays.
    ctx.pressed = None;
    ctx.confirm(
        question,
        (msg!("button-restart-all"), FleetAction::RestartAll),
        FleetView::Overview,
    )
    .await
}

pub(super) async fn restart_all(ctx: &mut CommandContext<'_>) -> Result<()> {
    let stopped = control::stopped(ctx.tx).await?;
    for id in &stopped {
        let agent = Agent::load(ctx.tx, *id).await?;
        control::restart(ctx.tx, &ctx.chat, &agent).await?;
    }
    ctx.close(None).await?;
    ctx.send(ctx.receipt(msg!("restart-all", count = stopped.len())))
        .await
}

pub async fn shift(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    if !typed.is_empty() {
        let (to, note) = Shift::read(ctx.tx, &ctx.chat.person, typed).await?;
        Shift::hand_over(ctx.tx, &ctx.chat, to, note).await?;
    }
    let shift = Shift::current(ctx.tx).await?;
    let owners = Person::owners(ctx.tx).await?;
    let on_duty = shift.and_then(|shift| {
        Some((
            owners.iter().find(|owner| owner.id == shift.person)?,
            shift.note,
        ))
    });
    let card = ctx.card(on_duty.clone().map_or(msg!("shift-none"), |(owner, note)| {
        msg!("shift", name = &owner.name, note = note)
    }));
    let others = owners.iter().filter(|owner| {
        on_duty
            .as_ref()
            .is_none_or(|(other, _)| other.id != owner.id)
    });
    let buttons = others.map(|owner| {
        ctx.button(
            msg!("button-hand-over", name = &owner.name),
            FleetAction::Command {
                typed: format!("shift #{}", owner.id),
            },
        )
    });
    ctx.send(card.line(ctx.text(msg!("shift-hint"))).pairs(buttons))
        .await
}
