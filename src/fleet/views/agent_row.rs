//! An agent as the views name it and search for it.

use std::time::Duration;

use super::{ViewContext, costs::amount};
use crate::{
    accounting::ledger::LedgerSums,
    fleet::snapshot::AgentSnapshot,
    store::ids::ComputerId,
    text,
    time::clock::Timestamp,
    wording::locale::{self, Arg, Msg},
};

text_enum! {
    /// Whether an agent's row has one line, two or three.
    #[derive(Default, PartialOrd, strum::EnumIter)]
    pub enum Density { Brief, #[default] Normal, Full }
}

/// An agent with the figures that stand beside it.
pub(super) struct AgentRow<'a> {
    pub agent: &'a AgentSnapshot,
    pub spent_today: LedgerSums,
    /// How many of its runs have failed in the last 24 hours, if any have.
    pub failures: Option<i64>,
}

impl AgentRow<'_> {
    pub fn markdown(&self, ctx: &ViewContext, density: Density) -> String {
        let headline = ctx.text(self.agent.headline());
        let status = || ctx.joined(self.status(ctx.now));
        match density {
            Density::Brief => headline,
            Density::Normal => format!("{headline}\n{}", status()),
            Density::Full => format!("{headline}\n{}\n{}", status(), ctx.joined(self.details())),
        }
    }

    fn status(&self, now: Timestamp) -> [Option<Msg>; 4] {
        let spent = self.spent_today;
        [
            Some(self.agent.finding().evidence_with_age(now)),
            (spent.calls > 0).then(|| msg!("agent-today", amount = amount(spent, false))),
            self.pending_decisions(now),
            self.agent.quarantined.then(|| msg!("agent-quarantined")),
        ]
    }

    fn pending_decisions(&self, now: Timestamp) -> Option<Msg> {
        let (tier, deadline) = self.agent.pending_decisions?;
        let left = match deadline {
            None => "none",
            Some(deadline) if deadline > now => "left",
            Some(_) => "overdue",
        };
        let span = deadline.map_or(Duration::ZERO, |deadline| deadline.since(now));
        Some(msg!(
            "agent-asks",
            tier = tier.as_str().to_uppercase(),
            left = Arg::Raw(left.into()),
            span = locale::span(span)
        ))
    }

    fn details(&self) -> [Option<Msg>; 4] {
        let owner = self.agent.owner.as_ref();
        let labels = &self.agent.profile.labels;
        [
            Some(self.agent.computer_label()),
            owner.map(|owner| msg!("as-is", text = owner)),
            (!labels.is_empty()).then(|| msg!("as-is", text = labels.join(", "))),
            self.failures
                .map(|count| msg!("agent-errors", count = count)),
        ]
    }
}

impl AgentSnapshot {
    /// Whether every word is in its name, role, labels, owner or computer.
    pub(super) fn is_found_by(&self, words: &str) -> bool {
        let known = [&self.name, &self.profile.role]
            .into_iter()
            .chain(&self.profile.labels)
            .chain(&self.owner)
            .chain(&self.computer);
        let known = text::fold(&known.map(String::as_str).collect::<Vec<_>>().join(" "));
        text::fold(words)
            .split_whitespace()
            .all(|word| known.contains(word))
    }

    /// The agent's name and its state.
    pub(super) fn headline(&self) -> Msg {
        msg!(
            "agent-row",
            name = self.label(),
            seen = self.state().label()
        )
    }

    pub(super) fn computer_label(&self) -> Msg {
        match (&self.computer, self.computer_id()) {
            (Some(name), _) => msg!("as-is", text = name),
            (None, ComputerId::HUB) => msg!("computer-hub"),
            (None, _) => msg!("computer-elsewhere"),
        }
    }
}
