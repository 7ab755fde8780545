//! `/registry`: every agent, filtered and grouped.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::IntoEnumIterator;

use super::{FleetView, ViewContext, context::ListRow, costs::amount};
use crate::{
    accounting::{ledger::LedgerSums, money::DOLLAR},
    display::card::{Card, ListPage},
    fleet::{
        census::{Census, CensusEntry},
        runs,
        state::AgentState,
        totals::{self, Period},
    },
    store::ids::ComputerId,
    text,
    time::clock::MINUTE,
    wording::{
        locale,
        locale::{Arg, Msg},
    },
};

const LONG_STUCK: Duration = MINUTE.saturating_mul(15);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RegistryQuery {
    pub filter: RegistryFilter,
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
pub enum RegistryFilter {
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
    In(AgentState),
}

text_enum! {
    #[derive(Default, strum::EnumIter)]
    pub enum Grouping { #[default] None, Computer, Owner, Label, State }
}

text_enum! {
    #[derive(Default, PartialOrd, strum::EnumIter)]
    pub enum Density { Brief, #[default] Normal, Full }
}

impl RegistryFilter {
    pub const OFFERED: [RegistryFilter; 10] = [
        RegistryFilter::All,
        RegistryFilter::Trouble,
        RegistryFilter::Decision,
        RegistryFilter::Errors,
        RegistryFilter::Stuck,
        RegistryFilter::Expensive,
        RegistryFilter::Quarantined,
        RegistryFilter::Shadow,
        RegistryFilter::In(AgentState::Offline),
        RegistryFilter::In(AgentState::NotDeployed),
    ];

    pub fn label(self) -> Msg {
        match self {
            RegistryFilter::In(state) => state.label(),
            other => msg!(
                "registry-filter",
                filter = Arg::Raw(json!(other).as_str().unwrap_or_default().into())
            ),
        }
    }
}

impl Grouping {
    pub fn label(self) -> Msg {
        msg!("group-by", by = self)
    }
}

impl CensusEntry {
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

    pub(super) fn headline(&self) -> Msg {
        msg!(
            "agent-row",
            name = self.label(),
            seen = self.state().label()
        )
    }

    pub(super) fn place(&self) -> Msg {
        match (&self.computer, self.computer_id()) {
            (Some(name), _) => msg!("as-is", text = name),
            (None, ComputerId::HUB) => msg!("computer-hub"),
            (None, _) => msg!("computer-elsewhere"),
        }
    }
}

impl ViewContext<'_> {
    pub(super) async fn registry(&mut self, query: RegistryQuery) -> Result<Card> {
        let census = Census::take(self.conn).await?;
        let now = self.conn.now;
        let language = self.person.language;
        let spent = Period::Today
            .since(totals::today(self.conn).await?, now)
            .by_agent(self.conn)
            .await?;
        let failures = runs::failures(self.conn).await?;
        let spent_by = |agent: &CensusEntry| spent.get(&agent.id.0).copied().unwrap_or_default();
        let mut costs: Vec<i64> = spent
            .values()
            .map(|sums| sums.cost)
            .filter(|cost| *cost > 0)
            .collect();
        costs.sort();
        let dear = costs
            .get(costs.len().saturating_sub(1) / 2)
            .filter(|_| costs.len() > 1)
            .map_or(DOLLAR, |median| DOLLAR.max(median * 3));
        let is_shown = |agent: &&CensusEntry| match query.filter {
            RegistryFilter::In(state) => agent.state() == state,
            _ if agent.state() == AgentState::NotDeployed => false,
            RegistryFilter::All => true,
            RegistryFilter::Trouble => agent.alarm.is_some(),
            RegistryFilter::Decision => agent.asks.is_some(),
            RegistryFilter::Errors => failures.contains_key(&agent.id),
            RegistryFilter::Stuck => {
                agent.state() == AgentState::Stuck
                    && agent
                        .finding()
                        .since
                        .is_some_and(|since| now.since(since) > LONG_STUCK)
            }
            RegistryFilter::Expensive => spent_by(agent).cost >= dear,
            RegistryFilter::Quarantined => agent.quarantined,
            RegistryFilter::Shadow => agent.is_shadow(),
        };
        let group = |agent: &CensusEntry| match query.grouping {
            Grouping::None => String::new(),
            Grouping::Computer => agent.place().plain(language),
            Grouping::State => agent.state().label().plain(language),
            Grouping::Owner => agent
                .owner
                .clone()
                .unwrap_or_else(|| msg!("group-none").plain(language)),
            Grouping::Label if agent.profile.labels.is_empty() => {
                msg!("group-none").plain(language)
            }
            Grouping::Label => agent.profile.labels.join(" + "),
        };
        let found = census
            .agents
            .iter()
            .filter(is_shown)
            .filter(|agent| query.words.is_empty() || agent.is_found_by(&query.words));
        let mut agents: Vec<(String, &CensusEntry)> =
            found.map(|agent| (group(agent), agent)).collect();
        agents.sort_by_cached_key(|(group, agent)| {
            (
                (query.grouping != Grouping::State).then(|| group.clone()),
                agent.state(),
                -spent_by(agent).cost,
                text::fold(&agent.name),
            )
        });

        let page = ListPage::of(query.skipped + 1, agents.len() as i64);
        let density = if self.incident.is_some() {
            Density::Full
        } else {
            query.density
        };
        let troubled = agents
            .iter()
            .filter(|(_, agent)| agent.state().is_trouble())
            .count();
        let mut card = self
            .card(msg!(
                "registry",
                total = page.total,
                filter = query.filter.label(),
                words = &query.words,
                troubled = troubled
            ))
            .line("");
        let mut last = "";
        let mut rows = Vec::new();
        for (group, agent) in page.slice(&agents) {
            let size = || agents.iter().filter(|(other, _)| other == group).count();
            let heading = (std::mem::replace(&mut last, group) != group)
                .then(|| self.text(msg!("group-heading", name = group, count = size())));
            let text = self.agent_row(
                agent,
                density,
                spent_by(agent),
                failures.get(&agent.id).copied(),
            );
            rows.push(ListRow {
                heading,
                text,
                opens: (!query.is_choosing).then(|| json!(FleetView::Agent { agent: agent.id })),
            });
        }
        card = self.listed(card, page, rows, |page| {
            FleetView::Registry(RegistryQuery {
                skipped: page - 1,
                ..query.clone()
            })
        });
        let first = RegistryQuery {
            skipped: 0,
            is_choosing: false,
            ..query.clone()
        };
        if !query.is_choosing {
            card = card.row([self.button(
                msg!("button-filter"),
                FleetView::Registry(RegistryQuery {
                    is_choosing: true,
                    ..query
                }),
            )]);
        } else {
            card = card.pairs(
                self.choices(RegistryFilter::OFFERED, query.filter, |filter| {
                    (
                        filter.label(),
                        FleetView::Registry(RegistryQuery {
                            filter,
                            ..first.clone()
                        }),
                    )
                }),
            );
            card = card.rows_of(
                3,
                self.choices(Grouping::iter(), query.grouping, |grouping| {
                    (
                        grouping.label(),
                        FleetView::Registry(RegistryQuery {
                            grouping,
                            ..first.clone()
                        }),
                    )
                }),
            );
            card = card.row(self.choices(Density::iter(), query.density, |density| {
                (
                    msg!("density", density = density),
                    FleetView::Registry(RegistryQuery {
                        density,
                        ..first.clone()
                    }),
                )
            }));
        }
        self.with_saved(card, FleetView::Registry(first)).await
    }

    /// Its name and its state's word are on one line.
    pub(super) fn agent_row(
        &self,
        agent: &CensusEntry,
        density: Density,
        spent: LedgerSums,
        failures: Option<i64>,
    ) -> String {
        let now = self.conn.now;
        let finding = agent.finding();
        let line = self.text(agent.headline());
        let asks = agent.asks.map(|(tier, deadline)| {
            let left = deadline.map_or(
                "none",
                |deadline| if deadline > now { "left" } else { "overdue" },
            );
            let span =
                locale::span(deadline.map_or(Duration::ZERO, |deadline| deadline.since(now)));
            msg!(
                "agent-asks",
                tier = tier.as_str().to_uppercase(),
                left = Arg::Raw(left.into()),
                span = span
            )
        });
        let usual = [
            Some(finding.account(now)),
            (spent.calls > 0).then(|| msg!("agent-today", amount = amount(spent, false))),
            asks,
            agent.quarantined.then(|| msg!("agent-quarantined")),
        ];
        let labels = (!agent.profile.labels.is_empty())
            .then(|| msg!("as-is", text = agent.profile.labels.join(", ")));
        let rest = [
            Some(agent.place()),
            agent
                .owner
                .as_ref()
                .map(|owner| msg!("as-is", text = owner)),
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
