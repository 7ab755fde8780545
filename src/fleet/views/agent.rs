//! One agent's card, with what can be done to it.

use anyhow::Result;

use super::{
    Chart, FleetAction, FleetControl, FleetView, RegistryQuery, ViewContext, name_of,
    registry::Density,
};
use crate::{
    display::card::Card,
    fleet::{
        census::Census,
        control,
        runs::{self, RunFilter},
        totals::{self, AgentFilter, Period},
    },
    store::ids::AgentId,
};

impl ViewContext<'_> {
    pub(super) async fn agent(&mut self, id: AgentId) -> Result<Card> {
        let census = Census::take(self.conn).await?;
        let today = totals::today(self.conn).await?;
        let agent = census.find(id).ok_or(msg!("agent-gone"))?;
        let spent = Period::Today
            .since(today, self.conn.now)
            .by_slot(self.conn, AgentFilter::Agent(id))
            .await?
            .into_values()
            .sum();
        let failures = runs::failures(self.conn).await?.get(&id).copied();
        let is_paused = control::is_paused(self.conn, id).await?;
        let mut card = Card::new(self.agent_row(agent, Density::Full, spent, failures));
        let notes = [
            (
                is_paused,
                msg!("agent-is-paused", is_external = agent.external),
            ),
            (agent.is_stopped, msg!("agent-is-stopped")),
            (agent.quarantined, msg!("agent-only-a-mark")),
        ];
        card = notes
            .into_iter()
            .filter(|(holds, _)| *holds)
            .fold(card, |card, (_, note)| card.line(self.text(note)));
        let last = RunFilter::Of(id)
            .page(self.conn, 1)
            .await?
            .1
            .first()
            .copied();
        let line = match last {
            Some(run) => self.run_row(run).await?,
            None => self.text(msg!("no-data")),
        };
        card = card.paragraph(self.text(msg!("agent-last-run"))).line(line);
        let pause = if is_paused {
            FleetControl::Resume
        } else {
            FleetControl::Pause
        };
        let mark = if agent.quarantined {
            FleetControl::Release
        } else {
            FleetControl::Quarantine
        };
        let controls = [
            pause,
            FleetControl::Stop,
            FleetControl::Restart,
            FleetControl::Escalate,
            mark,
        ]
        .into_iter()
        .filter(|control| *control != FleetControl::Stop || !agent.is_stopped);
        card = card.rows_of(
            3,
            controls.map(|control| {
                self.button(
                    msg!("button-control", control = control),
                    FleetAction::Control {
                        agent: id,
                        control,
                        is_confirmed: false,
                    },
                )
            }),
        );
        let replay = last.map(|run| {
            self.button(
                msg!("button-last-run"),
                FleetView::Replay {
                    run,
                    back: Box::new(FleetView::Agent { agent: id }),
                    page: 1,
                },
            )
        });
        let more = [
            self.button(
                name_of("runs"),
                FleetView::Runs {
                    run_filter: RunFilter::Of(id),
                    page: 1,
                },
            ),
            self.button(
                name_of("analytics"),
                FleetView::Chart(Chart {
                    agents: AgentFilter::Agent(id),
                    ..Chart::default()
                }),
            ),
        ];
        let rest = [
            self.button(
                msg!("button-edit-agent"),
                FleetAction::Settings { agent: id },
            ),
            self.back(FleetView::Registry(RegistryQuery::default())),
        ];
        Ok(card.row(replay.into_iter().chain(more)).row(rest))
    }
}
