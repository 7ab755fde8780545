//! `/incident`, `/freeze`, `/unfreeze`, `/stopall` and `/shift`.

use anyhow::Result;

use super::prompt::{FleetPrompt, ask};
use crate::{
    bot_commands::CommandContext,
    fleet::{
        control,
        incident::Incident,
        shift::Shift,
        snapshot::FleetSnapshot,
        views::{FleetAction, FleetView},
    },
    store::ids::AgentId,
    team::{Agent, Person},
    text,
};

const END_WORDS: &str = "end|over|close|конец|завершить|закрыть";
const STOP_ALL_WORDS: &str = "stopall|stop all|стоп все|остановить все";

async fn open_incident(ctx: &mut CommandContext<'_>) -> Result<Incident> {
    Ok(Incident::current(ctx.tx)
        .await?
        .ok_or(msg!("incident-none"))?)
}

/// With a reason this declares an incident, and with none it shows the open one or asks for one.
pub async fn incident(ctx: &mut CommandContext<'_>, reason: &str) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    if text::matches_any(END_WORDS, &text::fold(reason)) {
        return end_incident(ctx).await;
    }
    if !reason.is_empty() {
        return Incident::declare(ctx.tx, &ctx.chat, reason).await.map(drop);
    }
    match Incident::current(ctx.tx).await? {
        Some(open) => ctx.send(open.message(ctx.language(), ctx.tx.now)).await,
        None => ask(ctx, FleetPrompt::Reason, msg!("incident-ask")).await,
    }
}

pub(super) async fn end_incident(ctx: &mut CommandContext<'_>) -> Result<()> {
    open_incident(ctx).await?.end(ctx.tx, &ctx.chat).await
}

pub(super) async fn set_safe_mode(ctx: &mut CommandContext<'_>, on: bool) -> Result<()> {
    let incident = open_incident(ctx).await?;
    incident.set_safe(ctx.tx, &ctx.chat.actor(), on).await
}

pub async fn freeze(ctx: &mut CommandContext<'_>, freezes: bool) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    let receipt =
        control::set_frozen(ctx.tx, &ctx.chat.actor(), freezes, ctx.chat.language()).await?;
    ctx.send(receipt).await
}

pub async fn ask_to_stop_all(ctx: &mut CommandContext<'_>) -> Result<()> {
    let count = FleetSnapshot::take(ctx.tx).await?.deployed().count();
    let question = msg!("stop-all-ask", count = count);
    ask(ctx, FleetPrompt::StopAll, question).await
}

pub(super) async fn stop_all(ctx: &mut CommandContext<'_>, word: &str) -> Result<()> {
    if !text::matches_any(STOP_ALL_WORDS, &text::words(word)) {
        return ctx.say(msg!("nothing-changed")).await;
    }
    let agents: Vec<AgentId> = FleetSnapshot::take(ctx.tx)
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
        count = control::stopped_agents(ctx.tx).await?.len()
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
    let stopped = control::stopped_agents(ctx.tx).await?;
    for id in &stopped {
        let agent = Agent::load(ctx.tx, *id).await?;
        control::restart(ctx.tx, &ctx.chat, &agent).await?;
    }
    ctx.close(None).await?;
    ctx.send(ctx.receipt(msg!("restart-all", count = stopped.len())))
        .await
}

/// Hands the shift over if an owner is named, and shows who is on duty.
pub async fn shift(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    if !typed.is_empty() {
        let (to, note) = Shift::parse(ctx.tx, &ctx.chat.person, typed).await?;
        Shift::hand_over(ctx.tx, &ctx.chat, to, note).await?;
    }
    let shift = Shift::current(ctx.tx).await?;
    let owners = Person::owners(ctx.tx).await?;
    let on_duty = shift
        .as_ref()
        .and_then(|shift| owners.iter().find(|owner| owner.id == shift.person));
    let heading = match on_duty.zip(shift) {
        Some((owner, shift)) => msg!("shift", name = &owner.name, note = shift.note),
        None => msg!("shift-none"),
    };
    let on_duty = on_duty.map(|owner| owner.id);
    let others = owners.iter().filter(|owner| Some(owner.id) != on_duty);
    let buttons = others.map(|owner| {
        let label = msg!("button-hand-over", name = &owner.name);
        ctx.button(label, FleetAction::command(format!("shift #{}", owner.id)))
    });
    let card = ctx.card(heading).line(ctx.text(msg!("shift-hint")));
    ctx.send(card.pairs(buttons)).await
}
