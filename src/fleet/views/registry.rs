//! `/registry`: every agent, filtered and grouped.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::IntoEnumIterator;

use super::{Reader, View, costs::amount, reader::Row};
use crate::{
    card::{Card, Page},
    clock::MINUTE,
    fleet::{
        census::{Census, Member},
        runs,
        state::State,
        totals::{self, Period},
    },
    ids::ComputerId,
    ledger::Sums,
    locale,
    locale::{Arg, Msg},
    money::DOLLAR,
    text,
};

const LONG_STUCK: Duration = MINUTE.saturating_mul(15);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roll {
    pub filter: Filter,
    pub grouping: Grouping,
    pub density: Density,
    /// Looked for in names, labels, roles, owners and computers.
    pub words: String,
    /// The page before the one shown, so that the default is the first.
    pub skipped: i64,
    /// The filters are shown, and not the buttons of the rows.
    pub is_choosing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    #[default]
    All,
    /// What the red mark counts.
    Trouble,
    Decision,
    Errors,
    Stuck,
    Expensive,
    Quarantined,
    Shadow,
    In(State),
}

text_enum! {
    #[derive(Default, strum::EnumIter)]
    pub enum Grouping { #[default] None, Computer, Owner, Label, State }
}

text_enum! {
    #[derive(Default, PartialOrd, strum::EnumIter)]
    pub enum Density { Brief, #[default] Normal, Full }
}

impl Filter {
    pub const OFFERED: [Filter; 10] = [
        Filter::All,
        Filter::Trouble,
        Filter::Decision,
        Filter::Errors,
        Filter::Stuck,
        Filter::Expensive,
        Filter::Quarantined,
        Filter::Shadow,
        Filter::In(State::Offline),
        Filter::In(State::NotDeployed),
    ];

    pub fn label(self) -> Msg {
        match self {
            Filter::In(state) => state.label(),
            other => msg!("registry-filter", filter = Arg::Raw(json!(other).as_str().unwrap_or_default().into())),
        }
    }
}

impl Grouping {
    pub fn label(self) -> Msg {
        msg!("group-by", by = self)
    }
}

impl Member {
    pub(super) fn is_found_by(&self, words: &str) -> bool {
        let known = [&self.name, &self.profile.role]
            .into_iter()
            .chain(&self.profile.labels)
            .chain(&self.owner)
            .chain(&self.computer);
        let known = text::fold(&known.map(String::as_str).collect::<Vec<_>>().join(" "));
        text::fold(words).split_whitespace().all(|word| known.contains(word))
    }

    pub(super) fn headline(&self) -> Msg {
        msg!("agent-row", name = self.label(), seen = self.state().label())
    }

    pub(super) fn place(&self) -> Msg {
        match (&self.computer, self.computer_id()) {
            (Some(name), _) => msg!("as-is", text = name),
            (None, ComputerId::HUB) => msg!("computer-hub"),
            (None, _) => msg!("computer-elsewhere"),
        }
    }
}

impl Reader<'_> {
    pub(super) async fn registry(&mut self, roll: Roll) -> Result<Card> {
        let census = Census::take(self.conn).await?;
        let now = self.conn.now;
        let language = self.person.language;
        let spent = Period::Today.since(totals::today(self.conn).await?, now).by_agent(self.conn).await?;
        let failures = runs::failures(self.conn).await?;
        let spent_by = |agent: &Member| spent.get(&agent.id.0).copied().unwrap_or_default();
        let mut costs: Vec<i64> = spent.values().map(|sums| sums.cost).filter(|cost| *cost > 0).collect();
        costs.sort();
        let dear = costs
            .get(costs.len().saturating_sub(1) / 2)
            .filter(|_| costs.len() > 1)
            .map_or(DOLLAR, |median| DOLLAR.max(median * 3));
        let is_shown = |agent: &&Member| match roll.filter {
            Filter::In(state) => agent.state() == state,
            _ if agent.state() == State::NotDeployed => false,
            Filter::All => true,
            Filter::Trouble => agent.alarm.is_some(),
            Filter::Decision => agent.asks.is_some(),
            Filter::Errors => failures.contains_key(&agent.id),
            Filter::Stuck => {
                agent.state() == State::Stuck
                    && agent.finding().since.is_some_and(|since| now.since(since) > LONG_STUCK)
            }
            Filter::Expensive => spent_by(agent).cost >= dear,
            Filter::Quarantined => agent.quarantined,
            Filter::Shadow => agent.is_shadow(),
        };
        let group = |agent: &Member| match roll.grouping {
            Grouping::None => String::new(),
            Grouping::Computer => agent.place().plain(language),
            Grouping::State => agent.state().label().plain(language),
            Grouping::Owner => agent.owner.clone().unwrap_or_else(|| msg!("group-none").plain(language)),
            Grouping::Label if agent.profile.labels.is_empty() => msg!("group-none").plain(language),
            Grouping::Label => agent.profile.labels.join(" + "),
        };
        let found = census
            .agents
            .iter()
            .filter(is_shown)
            .filter(|agent| roll.words.is_empty() || agent.is_found_by(&roll.words));
        let mut agents: Vec<(String, &Member)> = found.map(|agent| (group(agent), agent)).collect();
        agents.sort_by_cached_key(|(group, agent)| {
            (
                (roll.grouping != Grouping::State).then(|| group.clone()),
                agent.state(),
                -spent_by(agent).cost,
                text::fold(&agent.name),
            )
        });

        let page = Page::of(roll.skipped + 1, agents.len() as i64);
        let density = if self.incident.is_some() { Density::Full } else { roll.density };
        let troubled = agents.iter().filter(|(_, agent)| agent.state().is_trouble()).count();
        let mut card = self
            .card(msg!(
                "registry",
                total = page.total,
                filter = roll.filter.label(),
                words = &roll.words,
                troubled = troubled
            ))
            .line("");
        let (mut last, mut rows) = ("", Vec::new());
        for (group, agent) in page.slice(&agents) {
            let size = || agents.iter().filter(|(other, _)| other == group).count();
            let heading = (std::mem::replace(&mut last, group) != group)
                .then(|| self.text(msg!("group-heading", name = group, count = size())));
            let text = self.agent_row(agent, density, spent_by(agent), failures.get(&agent.id).copied());
            rows.push(Row {
                heading,
                text,
                opens: (!roll.is_choosing).then(|| json!(View::Agent { agent: agent.id })),
            });
        }
        card = self.listed(card, page, rows, |page| View::Registry(Roll { skipped: page - 1, ..roll.clone() }));
        let first = Roll { skipped: 0, is_choosing: false, ..roll.clone() };
        if !roll.is_choosing {
            card = card.row([self.button(msg!("button-filter"), View::Registry(Roll { is_choosing: true, ..roll }))]);
        } else {
            card = card.pairs(self.choices(Filter::OFFERED, roll.filter, |filter| {
                (filter.label(), View::Registry(Roll { filter, ..first.clone() }))
            }));
            card = card.rows_of(
                3,
                self.choices(Grouping::iter(), roll.grouping, |grouping| {
                    (grouping.label(), View::Registry(Roll { grouping, ..first.clone() }))
                }),
            );
            card = card.row(self.choices(Density::iter(), roll.density, |density| {
                (msg!("density", density = density), View::Registry(Roll { density, ..first.clone() }))
            }));
        }
        self.with_saved(card, View::Registry(first)).await
    }

    /// Its name and its state's word are on one line.
    pub(super) fn agent_row(&self, agent: &Member, density: Density, spent: Sums, failures: Option<i64>) -> String {
        let (now, finding) = (self.conn.now, agent.finding());
        let line = self.text(agent.headline());
        let asks = agent.asks.map(|(tier, deadline)| {
            let left = deadline.map_or("none", |deadline| if deadline > now { "left" } else { "overdue" });
            let span = locale::span(deadline.map_or(Duration::ZERO, |deadline| deadline.since(now)));
            msg!("agent-asks", tier = tier.as_str().to_uppercase(), left = Arg::Raw(left.into()), span = span)
        });
        let usual = [
            Some(finding.account(now)),
            (spent.calls > 0).then(|| msg!("agent-today", amount = amount(spent, false))),
            asks,
            agent.quarantined.then(|| msg!("agent-quarantined")),
        ];
        let labels = (!agent.profile.labels.is_empty()).then(|| msg!("as-is", text = agent.profile.labels.join(", ")));
        let rest = [
            Some(agent.place()),
            agent.owner.as_ref().map(|owner| msg!("as-is", text = owner)),
            labels,
            failures.map(|count| msg!("agent-errors", count = count)),
        ];
        match density {
            Density::Brief => line,
            Density::Normal => format!("{line}\n{}", self.joined(usual)),
            Density::Full => format!("{line}\n{}\n{}", self.joined(usual), self.joined(rest)),
        }
    }
}
