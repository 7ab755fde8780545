//! One agent's card, with what can be done to it.

use anyhow::Result;

use super::{
    FleetAction, FleetControl, FleetView, RegistryQuery, ViewContext,
    agent_row::{AgentRow, Density},
    command_label,
    runs::RunSummary,
};
use crate::{
    accounting::ledger::LedgerSums,
    display::card::Card,
    fleet::{
        control,
        runs::{self, RunFilter},
        snapshot::{AgentSnapshot, FleetSnapshot},
        totals::{self, AgentFilter, Period},
    },
    store::{Conn, ids::AgentId},
};

pub(super) struct AgentData {
    agent: AgentSnapshot,
    spent_today: LedgerSums,
    /// How many of its runs have failed in the last 24 hours, if any have.
    failures: Option<i64>,
    is_paused: bool,
    last_run: Option<RunSummary>,
}

impl AgentData {
    pub async fn read(conn: &mut Conn, id: AgentId) -> Result<AgentData> {
        let snapshot = FleetSnapshot::take(conn).await?;
        let agent = snapshot.into_entry(id).ok_or(msg!("agent-gone"))?;
        let today = totals::today(conn).await?;
        let since = Period::Today.since(today, conn.now);
        let (_, latest) = RunFilter::Of(id).page(conn, 1).await?;
        let last_run = match latest.first() {
            Some(run) => Some(RunSummary::read(conn, *run).await?),
            None => None,
        };
        Ok(AgentData {
            agent,
            spent_today: since.total(conn, AgentFilter::Agent(id)).await?,
            failures: runs::failures(conn).await?.get(&id).copied(),
            is_paused: control::is_paused(conn, id).await?,
            last_run,
        })
    }

    pub fn lay_out(&self, ctx: &ViewContext) -> Card {
        let agent = &self.agent;
        let row = AgentRow {
            agent,
            spent_today: self.spent_today,
            failures: self.failures,
        };
        let mut card = Card::new(row.markdown(ctx, Density::Full));
        if self.is_paused {
            card = card.line(ctx.text(msg!("agent-is-paused", is_external = agent.external)));
        }
        if agent.is_stopped {
            card = card.line(ctx.text(msg!("agent-is-stopped")));
        }
        if agent.quarantined {
            card = card.line(ctx.text(msg!("agent-only-a-mark")));
        }
        let last_run = match &self.last_run {
            Some(run) => run.markdown(ctx),
            None => ctx.text(msg!("no-data")),
        };
        card = card
            .paragraph(ctx.text(msg!("agent-last-run")))
            .line(last_run);
        self.with_buttons(ctx, card)
    }

    fn with_buttons(&self, ctx: &ViewContext, card: Card) -> Card {
        let id = self.agent.id;
        let controls = self
            .controls()
            .map(|control| ctx.button(control.label(), control.on(id)));
        let replay = self.last_run.as_ref().map(|last| {
            let view = last.replay(FleetView::Agent { agent: id });
            ctx.button(msg!("button-last-run"), view)
        });
        let runs = ctx.button(command_label("runs"), FleetView::runs(RunFilter::Of(id)));
        let chart = FleetView::chart_of(AgentFilter::Agent(id));
        let chart = ctx.button(command_label("analytics"), chart);
        let edit = ctx.button(
            msg!("button-edit-agent"),
            FleetAction::Settings { agent: id },
        );
        let back = ctx.back(FleetView::Registry(RegistryQuery::default()));
        card.rows_of(3, controls)
            .row(replay.into_iter().chain([runs, chart]))
            .row([edit, back])
    }

    /// The controls that make sense in the agent's present state.
    fn controls(&self) -> impl Iterator<Item = FleetControl> {
        let pause = if self.is_paused {
            FleetControl::Resume
        } else {
            FleetControl::Pause
        };
        let mark = if self.agent.quarantined {
            FleetControl::Release
        } else {
            FleetControl::Quarantine
        };
        [
            pause,
            FleetControl::Stop,
            FleetControl::Restart,
            FleetControl::Escalate,
            mark,
        ]
        .into_iter()
        .filter(|control| *control != FleetControl::Stop || !self.agent.is_stopped)
    }
}
