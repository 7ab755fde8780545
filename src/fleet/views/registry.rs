//! `/registry`: every agent, filtered and grouped.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::IntoEnumIterator;

use super::{
    FleetView, ViewContext,
    agent_row::{AgentRow, Density},
    context::ListRow,
    saved::SavedViews,
};
use crate::{
    accounting::{ledger::LedgerSums, money::DOLLAR},
    display::card::{AnyAction, Card, ListPage},
    fleet::{
        runs,
        snapshot::{AgentSnapshot, FleetSnapshot},
        state::AgentState,
        totals::{self, Period},
    },
    store::{Conn, ids::AgentId},
    team::Person,
    text,
    time::clock::{MINUTE, Timestamp},
    wording::locale::{Arg, Language, Msg},
};

const LONG_STUCK: Duration = MINUTE.saturating_mul(15);

/// Which agents the registry lists, and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RegistryQuery {
    pub filter: RegistryFilter,
    pub grouping: Grouping,
    pub density: Density,
    /// The words to look for in names, labels, roles, owners and computers.
    pub words: String,
    /// How many pages come before the one shown, so that the default is the first.
    pub skipped: i64,
    /// The filters are shown, and not the buttons of the rows.
    pub is_choosing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegistryFilter {
    #[default]
    All,
    /// The agents that the web view's red mark counts.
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

    /// The name of the agent's group, which is empty when nothing is grouped.
    fn group_of(self, agent: &AgentSnapshot, language: Language) -> String {
        let none = || msg!("group-none").plain(language);
        match self {
            Grouping::None => String::new(),
            Grouping::Computer => agent.computer_label().plain(language),
            Grouping::State => agent.state().label().plain(language),
            Grouping::Owner => agent.owner.clone().unwrap_or_else(none),
            Grouping::Label if agent.profile.labels.is_empty() => none(),
            Grouping::Label => agent.profile.labels.join(" + "),
        }
    }
}

pub(super) struct RegistryData {
    query: RegistryQuery,
    snapshot: FleetSnapshot,
    /// Today's sums, by agent.
    spent: BTreeMap<i64, LedgerSums>,
    failures: HashMap<AgentId, i64>,
    saved: SavedViews,
}

/// An agent that is listed, after the name of its group.
type GroupedAgent<'a> = (String, &'a AgentSnapshot);

impl RegistryData {
    pub async fn read(
        conn: &mut Conn,
        person: &Person,
        query: RegistryQuery,
    ) -> Result<RegistryData> {
        let today = totals::today(conn).await?;
        Ok(RegistryData {
            query,
            snapshot: FleetSnapshot::take(conn).await?,
            spent: Period::Today.since(today, conn.now).by_agent(conn).await?,
            failures: runs::failures(conn).await?,
            saved: SavedViews::read(conn, person.id).await?,
        })
    }

    pub fn lay_out(&self, ctx: &ViewContext) -> Card {
        let query = &self.query;
        let agents = self.listed_agents(ctx);
        let page = ListPage::of(query.skipped + 1, agents.len() as i64);
        let troubled = agents
            .iter()
            .filter(|(_, agent)| agent.state().is_trouble());
        let heading = ctx.card(msg!(
            "registry",
            total = page.total,
            filter = query.filter.label(),
            words = &query.words,
            troubled = troubled.count()
        ));
        let rows = self.rows(ctx, &agents, page);
        let mut card = ctx.with_list(heading.line(""), page, rows, |page| {
            FleetView::Registry(RegistryQuery {
                skipped: page - 1,
                ..query.clone()
            })
        });
        let first_page = RegistryQuery {
            skipped: 0,
            is_choosing: false,
            ..query.clone()
        };
        if query.is_choosing {
            card = with_choices(ctx, card, &first_page);
        } else {
            let choosing = RegistryQuery {
                is_choosing: true,
                ..query.clone()
            };
            card = card.row([ctx.button(msg!("button-filter"), FleetView::Registry(choosing))]);
        }
        self.saved
            .with_buttons(ctx, card, FleetView::Registry(first_page))
    }

    fn spent_by(&self, agent: &AgentSnapshot) -> LedgerSums {
        self.spent.get(&agent.id.0).copied().unwrap_or_default()
    }

    /// The cost from which an agent is expensive: three times the median, and at least a dollar.
    fn expensive_from(&self) -> i64 {
        let costs = self.spent.values().map(|sums| sums.cost);
        let mut costs: Vec<i64> = costs.filter(|cost| *cost > 0).collect();
        if costs.len() < 2 {
            return DOLLAR;
        }
        costs.sort();
        let median = costs[(costs.len() - 1) / 2];
        DOLLAR.max(median * 3)
    }

    fn passes_filter(&self, agent: &AgentSnapshot, expensive_from: i64, now: Timestamp) -> bool {
        let is_deployed = agent.state() != AgentState::NotDeployed;
        let passes = match self.query.filter {
            RegistryFilter::In(state) => return agent.state() == state,
            RegistryFilter::All => true,
            RegistryFilter::Trouble => agent.alarm.is_some(),
            RegistryFilter::Decision => agent.pending_decisions.is_some(),
            RegistryFilter::Errors => self.failures.contains_key(&agent.id),
            RegistryFilter::Stuck => {
                let since = agent.finding().since;
                agent.state() == AgentState::Stuck
                    && since.is_some_and(|since| now.since(since) > LONG_STUCK)
            }
            RegistryFilter::Expensive => self.spent_by(agent).cost >= expensive_from,
            RegistryFilter::Quarantined => agent.quarantined,
            RegistryFilter::Shadow => agent.is_shadow(),
        };
        is_deployed && passes
    }

    /// The agents that the query finds, by group, then state, then spend, then name.
    fn listed_agents(&self, ctx: &ViewContext) -> Vec<GroupedAgent<'_>> {
        let RegistryQuery {
            words, grouping, ..
        } = &self.query;
        let expensive_from = self.expensive_from();
        let mut agents: Vec<GroupedAgent> = self
            .snapshot
            .agents
            .iter()
            .filter(|agent| self.passes_filter(agent, expensive_from, ctx.now))
            .filter(|agent| words.is_empty() || agent.is_found_by(words))
            .map(|agent| (grouping.group_of(agent, ctx.person.language), agent))
            .collect();
        agents.sort_by_cached_key(|(group, agent)| {
            (
                (*grouping != Grouping::State).then(|| group.clone()),
                agent.state(),
                -self.spent_by(agent).cost,
                text::fold(&agent.name),
            )
        });
        agents
    }

    fn rows(&self, ctx: &ViewContext, agents: &[GroupedAgent], page: ListPage) -> Vec<ListRow> {
        let density = if ctx.incident.is_some() {
            Density::Full
        } else {
            self.query.density
        };
        let mut previous_group = "";
        let mut rows = Vec::new();
        for (group, agent) in page.slice(agents) {
            let heading = (previous_group != group).then(|| {
                let size = agents.iter().filter(|(other, _)| other == group).count();
                ctx.text(msg!("group-heading", name = group, count = size))
            });
            previous_group = group;
            let row = AgentRow {
                agent,
                spent_today: self.spent_by(agent),
                failures: self.failures.get(&agent.id).copied(),
            };
            let opens = FleetView::Agent { agent: agent.id };
            rows.push(ListRow {
                heading,
                text: row.markdown(ctx, density),
                opens: (!self.query.is_choosing).then(|| AnyAction::of(opens)),
            });
        }
        rows
    }
}

/// Adds the buttons that change the query's filter, grouping and density.
fn with_choices(ctx: &ViewContext, card: Card, query: &RegistryQuery) -> Card {
    let filters = ctx.choices(
        RegistryFilter::OFFERED,
        query.filter,
        RegistryFilter::label,
        |filter| {
            FleetView::Registry(RegistryQuery {
                filter,
                ..query.clone()
            })
        },
    );
    let groupings = ctx.choices(
        Grouping::iter(),
        query.grouping,
        Grouping::label,
        |grouping| {
            FleetView::Registry(RegistryQuery {
                grouping,
                ..query.clone()
            })
        },
    );
    let label = |density: Density| msg!("density", density = density);
    let densities = ctx.choices(Density::iter(), query.density, label, |density| {
        FleetView::Registry(RegistryQuery {
            density,
            ..query.clone()
        })
    });
    card.pairs(filters).rows_of(3, groupings).row(densities)
}
