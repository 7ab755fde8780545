//! The buttons under the fleet's views that change something.

use anyhow::Result;

use super::{FleetPrompt, ask, emergency, groups, show};
use crate::{
    bot_commands::{CommandContext, agents, menu, policies},
    decisions::PolicyOwner,
    display::card::Card,
    fleet::{
        control,
        runs::RunFilter,
        totals,
        views::{FleetAction, FleetControl, FleetView},
    },
    store::{blobs::Blob, ids::AgentId},
    team::Agent,
    text,
    work::slots,
};

pub async fn press(ctx: &mut CommandContext<'_>, action: FleetAction) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    match action {
        FleetAction::Control {
            agent,
            control,
            is_confirmed,
        } => act_on(ctx, agent, control, is_confirmed).await,
        FleetAction::Hold { agents, pauses } => {
            let receipt = control::hold(
                ctx.tx,
                &ctx.chat.actor(),
                &agents,
                pauses,
                ctx.chat.language(),
            )
            .await?;
            ctx.show(receipt).await
        }
        FleetAction::AskToRestartAll => emergency::ask_to_restart_all(ctx).await,
        FleetAction::RestartAll => emergency::restart_all(ctx).await,
        FleetAction::SafeMode { on } => {
            emergency::open_incident(ctx)
                .await?
                .set_safe(ctx.tx, &ctx.chat.actor(), on)
                .await
        }
        FleetAction::EndIncident => {
            emergency::open_incident(ctx)
                .await?
                .end(ctx.tx, &ctx.chat)
                .await
        }
        FleetAction::Move { task, to_front } => {
            slots::move_in_queue(ctx.tx, task, to_front).await?;
            show(
                ctx,
                FleetView::Board {
                    column: RunFilter::Queued,
                    page: 1,
                },
            )
            .await
        }
        FleetAction::Export { query } => {
            let today = totals::today(ctx.tx).await?;
            let now = ctx.tx.now;
            let rows = query
                .period
                .since(today, now)
                .csv(ctx.tx, ctx.chat.language())
                .await?;
            let file = Some(Blob::keep(
                &ctx.hub.config.home,
                &format!("costs-{today}.csv"),
                &rows,
            )?);
            ctx.send(Card {
                file,
                ..ctx.card(query.period.label())
            })
            .await
        }
        FleetAction::Save { view } => {
            ask(ctx, FleetPrompt::ViewName(view), msg!("view-ask-name")).await
        }
        FleetAction::Unsave { name, view } => {
            FleetView::unsave(ctx.tx, ctx.chat.person.id, &name).await?;
            show(ctx, view).await
        }
        FleetAction::NameFleet { fleet } => {
            ask(ctx, FleetPrompt::FleetName(fleet), msg!("fleet-ask-name")).await
        }
        FleetAction::Members { fleet, joins } => {
            ask(
                ctx,
                FleetPrompt::Members(fleet, joins),
                msg!("fleet-ask-members"),
            )
            .await
        }
        FleetAction::DeleteFleet { fleet } => groups::ask_to_delete(ctx, fleet).await,
        FleetAction::FleetPolicy { fleet } => {
            policies::press(
                ctx,
                policies::PolicyButton::Show {
                    holder: PolicyOwner::Fleet(fleet),
                    page: 1,
                },
            )
            .await
        }
        FleetAction::Settings { agent } => {
            agents::press(ctx, agents::AgentButton::Open { agent }).await
        }
        FleetAction::Command { typed } => {
            let (name, rest) = text::first_word(&typed);
            ctx.pressed = None;
            Box::pin(menu::run(ctx, name, rest)).await
        }
    }
}

async fn act_on(
    ctx: &mut CommandContext<'_>,
    id: AgentId,
    control: FleetControl,
    is_confirmed: bool,
) -> Result<()> {
    let agent = Agent::load(ctx.tx, id).await?;
    let by = ctx.chat.actor();
    let outcome = match control {
        FleetControl::Stop | FleetControl::Restart if !is_confirmed => {
            let question = msg!("agent-confirm", control = control, name = agent.label());
            let label = msg!("button-control", control = control);
            return ctx
                .confirm(
                    question,
                    (
                        label,
                        FleetAction::Control {
                            agent: id,
                            control,
                            is_confirmed: true,
                        },
                    ),
                    FleetView::Agent { agent: id },
                )
                .await;
        }
        FleetControl::Stop => Some(control::stop(ctx.tx, &ctx.chat, &agent).await?),
        FleetControl::Restart => Some(control::restart(ctx.tx, &ctx.chat, &agent).await?),
        FleetControl::Pause => control::pause(ctx.tx, &by, &agent).await.map(|()| None)?,
        FleetControl::Resume => control::resume(ctx.tx, &by, &agent).await.map(|()| None)?,
        FleetControl::Escalate => Some(
            control::escalate(ctx.tx, &ctx.chat, &agent)
                .await?
                .map_or(msg!("agent-nobody-told"), |name| {
                    msg!("agent-told", name = name)
                }),
        ),
        FleetControl::Quarantine | FleetControl::Release => {
            control::quarantine(ctx.tx, &by, &agent, control == FleetControl::Quarantine)
                .await
                .map(|()| None)?
        }
    };
    let card = FleetView::Agent { agent: id }
        .draw(ctx.tx, &ctx.chat.person, &ctx.hub.config.home)
        .await?;
    ctx.show(
        outcome
            .into_iter()
            .fold(card, |card, outcome| card.paragraph(ctx.text(outcome))),
    )
    .await
}
