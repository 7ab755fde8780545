//! `/incident`, `/freeze`, `/unfreeze`, `/stopall` and `/shift`.

use anyhow::Result;

use super::{Question, ask};
use crate::{
    bot_commands::Visit,
    fleet::{
        census::Census,
        control,
        incident::Incident,
        shift::Shift,
        views::{Deed, View},
    },
    ids::AgentId,
    team::{Agent, Person},
    text,
};

pub(super) async fn open_incident(visit: &mut Visit<'_>) -> Result<Incident> {
    Ok(Incident::open(visit.tx).await?.ok_or(msg!("incident-none"))?)
}

pub async fn incident(visit: &mut Visit<'_>, reason: &str) -> Result<()> {
    visit.must_be_owner_in_private()?;
    match Incident::open(visit.tx).await? {
        _ if text::is("end|over|close|конец|завершить|закрыть", &text::fold(reason)) => {
            open_incident(visit).await?.end(visit.tx, &visit.chat).await
        }
        Some(open) if reason.is_empty() => visit.send(open.post(visit.language(), visit.tx.now)).await,
        None if reason.is_empty() => ask(visit, Question::Reason, msg!("incident-ask")).await,
        _ => Incident::declare(visit.tx, &visit.chat, reason).await.map(drop),
    }
}

pub async fn freeze(visit: &mut Visit<'_>, freezes: bool) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let receipt = control::set_frozen(visit.tx, &visit.chat.actor(), freezes, visit.chat.language()).await?;
    visit.send(receipt).await
}

pub async fn ask_to_stop_all(visit: &mut Visit<'_>) -> Result<()> {
    let count = Census::take(visit.tx).await?.deployed().count();
    ask(visit, Question::StopAll, msg!("stop-all-ask", count = count)).await
}

pub(super) async fn stop_all(visit: &mut Visit<'_>, word: &str) -> Result<()> {
    if !text::is("stopall|stop all|стоп все|остановить все", &text::words(word)) {
        return visit.say(msg!("nothing-changed")).await;
    }
    let agents: Vec<AgentId> = Census::take(visit.tx).await?.deployed().map(|agent| agent.id).collect();
    let mut card = visit.receipt(msg!("stop-all", count = agents.len()));
    for id in agents {
        let agent = Agent::load(visit.tx, id).await?;
        let outcome = control::stop(visit.tx, &visit.chat, &agent).await?;
        card = card.line(visit.text(outcome));
    }
    visit.send(card.row([visit.button(msg!("button-restart-all"), Deed::AskToRestartAll)])).await
}

pub(super) async fn ask_to_restart_all(visit: &mut Visit<'_>) -> Result<()> {
    let question = msg!("restart-all-confirm", count = control::stopped(visit.tx).await?.len());
    // The report of what was stopped stays.
    visit.pressed = None;
    visit.confirm(question, (msg!("button-restart-all"), Deed::RestartAll), View::Overview).await
}

pub(super) async fn restart_all(visit: &mut Visit<'_>) -> Result<()> {
    let stopped = control::stopped(visit.tx).await?;
    for id in &stopped {
        let agent = Agent::load(visit.tx, *id).await?;
        control::restart(visit.tx, &visit.chat, &agent).await?;
    }
    visit.close(None).await?;
    visit.send(visit.receipt(msg!("restart-all", count = stopped.len()))).await
}

pub async fn shift(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    visit.must_be_owner_in_private()?;
    if !typed.is_empty() {
        let (to, note) = Shift::read(visit.tx, &visit.chat.person, typed).await?;
        Shift::hand_over(visit.tx, &visit.chat, to, note).await?;
    }
    let (shift, owners) = (Shift::current(visit.tx).await?, Person::owners(visit.tx).await?);
    let on_duty = shift.and_then(|shift| Some((owners.iter().find(|owner| owner.id == shift.person)?, shift.note)));
    let card = visit.card(
        on_duty.clone().map_or(msg!("shift-none"), |(owner, note)| msg!("shift", name = &owner.name, note = note)),
    );
    let others = owners.iter().filter(|owner| on_duty.as_ref().is_none_or(|(other, _)| other.id != owner.id));
    let buttons = others.map(|owner| {
        visit.button(
            msg!("button-hand-over", name = &owner.name),
            Deed::Command { typed: format!("shift #{}", owner.id) },
        )
    });
    visit.send(card.line(visit.text(msg!("shift-hint"))).pairs(buttons)).await
}
