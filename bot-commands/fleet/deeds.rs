//! The buttons under the fleet's views that change something.

use anyhow::Result;

use super::{Question, ask, emergency, groups, show};
use crate::{
    blobs::Blob,
    bot_commands::{Visit, agents, menu, policies},
    card::Card,
    decisions::Holder,
    fleet::{
        control,
        runs::Which,
        totals,
        views::{Control, Deed, View},
    },
    ids::AgentId,
    team::Agent,
    text,
    work::slots,
};

pub async fn press(visit: &mut Visit<'_>, deed: Deed) -> Result<()> {
    visit.must_be_owner_in_private()?;
    match deed {
        Deed::Control { agent, control, is_confirmed } => act_on(visit, agent, control, is_confirmed).await,
        Deed::Hold { agents, pauses } => {
            let receipt = control::hold(visit.tx, &visit.chat.actor(), &agents, pauses, visit.chat.language()).await?;
            visit.show(receipt).await
        }
        Deed::AskToRestartAll => emergency::ask_to_restart_all(visit).await,
        Deed::RestartAll => emergency::restart_all(visit).await,
        Deed::SafeMode { on } => {
            emergency::open_incident(visit).await?.set_safe(visit.tx, &visit.chat.actor(), on).await
        }
        Deed::EndIncident => emergency::open_incident(visit).await?.end(visit.tx, &visit.chat).await,
        Deed::Move { task, to_front } => {
            slots::move_in_queue(visit.tx, task, to_front).await?;
            show(visit, View::Board { column: Which::Queued, page: 1 }).await
        }
        Deed::Export { bill } => {
            let (today, now) = (totals::today(visit.tx).await?, visit.tx.now);
            let rows = bill.period.since(today, now).csv(visit.tx, visit.chat.language()).await?;
            let file = Some(Blob::keep(&visit.hub.config.home, &format!("costs-{today}.csv"), &rows)?);
            visit.send(Card { file, ..visit.card(bill.period.label()) }).await
        }
        Deed::Save { view } => ask(visit, Question::ViewName(view), msg!("view-ask-name")).await,
        Deed::Unsave { name, view } => {
            View::unsave(visit.tx, visit.chat.person.id, &name).await?;
            show(visit, view).await
        }
        Deed::NameFleet { fleet } => ask(visit, Question::FleetName(fleet), msg!("fleet-ask-name")).await,
        Deed::Members { fleet, joins } => ask(visit, Question::Members(fleet, joins), msg!("fleet-ask-members")).await,
        Deed::DeleteFleet { fleet } => groups::ask_to_delete(visit, fleet).await,
        Deed::FleetPolicy { fleet } => {
            policies::press(visit, policies::Press::Show { holder: Holder::Fleet(fleet), page: 1 }).await
        }
        Deed::Settings { agent } => agents::press(visit, agents::Press::Open { agent }).await,
        Deed::Command { typed } => {
            let (name, rest) = text::first_word(&typed);
            visit.pressed = None;
            Box::pin(menu::run(visit, name, rest)).await
        }
    }
}

async fn act_on(visit: &mut Visit<'_>, id: AgentId, control: Control, is_confirmed: bool) -> Result<()> {
    let (agent, by) = (Agent::load(visit.tx, id).await?, visit.chat.actor());
    let outcome = match control {
        Control::Stop | Control::Restart if !is_confirmed => {
            let question = msg!("agent-confirm", control = control, name = agent.label());
            let label = msg!("button-control", control = control);
            return visit
                .confirm(
                    question,
                    (label, Deed::Control { agent: id, control, is_confirmed: true }),
                    View::Agent { agent: id },
                )
                .await;
        }
        Control::Stop => Some(control::stop(visit.tx, &visit.chat, &agent).await?),
        Control::Restart => Some(control::restart(visit.tx, &visit.chat, &agent).await?),
        Control::Pause => control::pause(visit.tx, &by, &agent).await.map(|()| None)?,
        Control::Resume => control::resume(visit.tx, &by, &agent).await.map(|()| None)?,
        Control::Escalate => Some(
            control::escalate(visit.tx, &visit.chat, &agent)
                .await?
                .map_or(msg!("agent-nobody-told"), |name| msg!("agent-told", name = name)),
        ),
        Control::Quarantine | Control::Release => {
            control::quarantine(visit.tx, &by, &agent, control == Control::Quarantine).await.map(|()| None)?
        }
    };
    let card = View::Agent { agent: id }.draw(visit.tx, &visit.chat.person, &visit.hub.config.home).await?;
    visit.show(outcome.into_iter().fold(card, |card, outcome| card.paragraph(visit.text(outcome)))).await
}
