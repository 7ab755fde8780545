//! The fleet as cards: the answer in the first line, exceptions before totals, and buttons that
//! lead to other views. A person and the assistant read the very same ones.
//!
//! Each view has a struct with two functions: `read` makes all of its queries, and `lay_out` turns
//! the struct into a card. A [`ViewContext`] holds no connection, so layout cannot query.

mod action;
mod agent;
mod agent_row;
mod chart;
mod context;
mod costs;
mod find;
mod fleets;
mod gauges;
mod overview;
mod readiness;
mod registry;
mod replay;
mod runs;
mod saved;
mod subjects;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    action::{FleetAction, FleetControl},
    chart::{Chart, Measure},
    costs::CostQuery,
    registry::{Grouping, RegistryFilter, RegistryQuery},
};
use self::{
    agent::AgentData,
    chart::ChartData,
    context::ViewContext,
    costs::CostData,
    find::SearchData,
    fleets::{FleetData, FleetListData},
    overview::OverviewData,
    readiness::ReadinessData,
    registry::RegistryData,
    replay::ReplayData,
    runs::{BoardData, RunListData},
    subjects::SubjectListData,
};
use super::{
    incident::Incident,
    runs::{RunFilter, RunRef},
    totals::{AgentFilter, Period},
};
use crate::{
    decisions::Decision,
    display::card::Card,
    store::{
        Conn,
        ids::{AgentId, ComputerId, FleetId},
    },
    team::Person,
    text,
    wording::locale::{Arg, Language, Msg},
};

/// One view of the fleet, with its filters and its page. A button with this action shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "view", rename_all = "snake_case")]
pub enum FleetView {
    Overview,
    Registry(RegistryQuery),
    Agent {
        agent: AgentId,
    },
    Fleets {
        page: i64,
    },
    /// `open` is the computer whose members are shown.
    Fleet {
        fleet: FleetId,
        open: Option<ComputerId>,
        page: i64,
    },
    Board {
        column: RunFilter,
        page: i64,
    },
    Runs {
        #[serde(rename = "which")]
        run_filter: RunFilter,
        page: i64,
    },
    Replay {
        run: RunRef,
        back: Box<FleetView>,
        page: i64,
    },
    Costs(CostQuery),
    Readiness,
    Chart(Chart),
    /// The agents, fleets and computers that a chart can be of.
    Subjects {
        chart: Chart,
        page: i64,
    },
    Find {
        words: String,
        page: i64,
    },
}

impl FleetView {
    /// The registry of the agents that are known to be stuck or offline.
    pub fn trouble() -> FleetView {
        FleetView::Registry(RegistryQuery {
            filter: RegistryFilter::Trouble,
            ..RegistryQuery::default()
        })
    }

    /// The first page of a column of the board.
    pub fn board(column: RunFilter) -> FleetView {
        FleetView::Board { column, page: 1 }
    }

    /// The first page of a list of runs.
    pub fn runs(run_filter: RunFilter) -> FleetView {
        FleetView::Runs {
            run_filter,
            page: 1,
        }
    }

    /// The first page of a fleet, with every computer's members folded away.
    pub fn fleet(fleet: FleetId) -> FleetView {
        FleetView::Fleet {
            fleet,
            open: None,
            page: 1,
        }
    }

    /// The costs of the last 24 hours.
    pub fn recent_costs() -> FleetView {
        FleetView::Costs(CostQuery {
            period: Period::Hours,
            ..CostQuery::default()
        })
    }

    /// The default chart of these agents.
    fn chart_of(agents: AgentFilter) -> FleetView {
        FleetView::Chart(Chart {
            agents,
            ..Chart::default()
        })
    }

    /// Reads the view and lays it out. It only queries: a chart's picture is drawn at delivery.
    pub async fn draw(self, conn: &mut Conn, person: &Person) -> Result<Card> {
        person.must_be_owner()?;
        let ctx = &ViewContext {
            person,
            now: conn.now,
            incident: Incident::current(conn).await?,
        };
        // The reads are boxed, so that every caller's future does not grow by the largest of them.
        let card = match self {
            FleetView::Overview => {
                let data = Box::pin(OverviewData::read(conn, ctx)).await?;
                data.lay_out(ctx)
            }
            FleetView::Registry(query) => {
                let data = Box::pin(RegistryData::read(conn, person, query)).await?;
                data.lay_out(ctx)
            }
            FleetView::Agent { agent } => {
                let data = Box::pin(AgentData::read(conn, agent)).await?;
                data.lay_out(ctx)
            }
            FleetView::Fleets { page } => {
                let data = Box::pin(FleetListData::read(conn, page)).await?;
                data.lay_out(ctx)
            }
            FleetView::Fleet { fleet, open, page } => {
                let data = Box::pin(FleetData::read(conn, fleet)).await?;
                data.lay_out(ctx, open, page)
            }
            FleetView::Board { column, page } => {
                let data = Box::pin(BoardData::read(conn, column, page)).await?;
                data.lay_out(ctx)
            }
            FleetView::Runs { run_filter, page } => {
                let data = Box::pin(RunListData::read(conn, run_filter, page)).await?;
                data.lay_out(ctx)
            }
            FleetView::Replay { run, back, page } => {
                let data = Box::pin(ReplayData::read(conn, run)).await?;
                data.lay_out(ctx, *back, page)
            }
            FleetView::Costs(query) => {
                let data = Box::pin(CostData::read(conn, person, query)).await?;
                data.lay_out(ctx)
            }
            FleetView::Readiness => {
                let data = Box::pin(ReadinessData::read(conn)).await?;
                data.lay_out(ctx)
            }
            FleetView::Chart(chart) => {
                let data = Box::pin(ChartData::read(conn, person, chart)).await?;
                data.lay_out(ctx)
            }
            FleetView::Subjects { chart, page } => {
                let data = Box::pin(SubjectListData::read(conn, page)).await?;
                data.lay_out(ctx, chart)
            }
            FleetView::Find { words, page } => {
                let data = Box::pin(SearchData::read(conn, person, words)).await?;
                data.lay_out(ctx, page)
            }
        };
        Ok(card)
    }

    /// The views that have a command, by its name.
    pub fn all() -> [(&'static str, FleetView); 9] {
        let tokens = CostQuery {
            in_tokens: true,
            ..CostQuery::default()
        };
        [
            ("fleet", FleetView::Overview),
            ("registry", FleetView::Registry(RegistryQuery::default())),
            ("board", FleetView::board(RunFilter::Queued)),
            ("runs", FleetView::runs(RunFilter::All)),
            ("costs", FleetView::Costs(CostQuery::default())),
            ("tokens", FleetView::Costs(tokens)),
            ("readiness", FleetView::Readiness),
            ("analytics", FleetView::Chart(Chart::default())),
            ("fleets", FleetView::Fleets { page: 1 }),
        ]
    }
}

/// The name that a person knows a command by.
pub(super) fn command_label(command: &str) -> Msg {
    msg!("view-name", view = Arg::Raw(command.into()))
}

/// A decision in one line of Markdown.
pub(super) fn decision_line(decision: &Decision, language: Language) -> String {
    let heading = text::line(&decision.content.heading().plain(language), 60);
    msg!(
        "entry-line",
        tier = decision.tier.as_str().to_uppercase(),
        name = &decision.agent,
        heading = heading
    )
    .markdown(language)
}
