//! One agent's card, with what can be done to it.

use anyhow::Result;

use super::{Chart, Control, Deed, Reader, Roll, View, name_of, registry::Density};
use crate::{
    card::Card,
    fleet::{
        census::Census,
        control,
        runs::{self, Which},
        totals::{self, Period, Whose},
    },
    ids::AgentId,
};

impl Reader<'_> {
    pub(super) async fn agent(&mut self, id: AgentId) -> Result<Card> {
        let (census, today) = (Census::take(self.conn).await?, totals::today(self.conn).await?);
        let agent = census.find(id).ok_or(msg!("agent-gone"))?;
        let spent =
            Period::Today.since(today, self.conn.now).by_slot(self.conn, Whose::Agent(id)).await?.into_values().sum();
        let failures = runs::failures(self.conn).await?.get(&id).copied();
        let is_paused = control::is_paused(self.conn, id).await?;
        let mut card = Card::new(self.agent_row(agent, Density::Full, spent, failures));
        let notes = [
            (is_paused, msg!("agent-is-paused", is_external = agent.external)),
            (agent.is_stopped, msg!("agent-is-stopped")),
            (agent.quarantined, msg!("agent-only-a-mark")),
        ];
        card = notes.into_iter().filter(|(holds, _)| *holds).fold(card, |card, (_, note)| card.line(self.text(note)));
        let last = Which::Of(id).page(self.conn, 1).await?.1.first().copied();
        let line = match last {
            Some(run) => self.run_row(run).await?,
            None => self.text(msg!("no-data")),
        };
        card = card.paragraph(self.text(msg!("agent-last-run"))).line(line);
        let pause = if is_paused { Control::Resume } else { Control::Pause };
        let mark = if agent.quarantined { Control::Release } else { Control::Quarantine };
        let controls = [pause, Control::Stop, Control::Restart, Control::Escalate, mark]
            .into_iter()
            .filter(|control| *control != Control::Stop || !agent.is_stopped);
        card = card.rows_of(
            3,
            controls.map(|control| {
                self.button(
                    msg!("button-control", control = control),
                    Deed::Control { agent: id, control, is_confirmed: false },
                )
            }),
        );
        let replay = last.map(|run| {
            self.button(
                msg!("button-last-run"),
                View::Replay { run, back: Box::new(View::Agent { agent: id }), page: 1 },
            )
        });
        let more = [
            self.button(name_of("runs"), View::Runs { which: Which::Of(id), page: 1 }),
            self.button(name_of("analytics"), View::Chart(Chart { whose: Whose::Agent(id), ..Chart::default() })),
        ];
        let rest = [
            self.button(msg!("button-edit-agent"), Deed::Settings { agent: id }),
            self.back(View::Registry(Roll::default())),
        ];
        Ok(card.row(replay.into_iter().chain(more)).row(rest))
    }
}
