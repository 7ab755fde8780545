//! The fleet as cards: the answer in the first line, exceptions before totals, and buttons that
//! lead to other views. A person and the assistant read the very same ones.

mod action;
mod agent;
mod chart;
mod context;
mod costs;
mod find;
mod fleets;
mod overview;
mod readiness;
mod registry;
mod runs;
mod saved;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::context::ViewContext;
pub use self::{
    action::{FleetAction, FleetControl},
    chart::{Chart, Measure},
    costs::CostQuery,
    registry::{Grouping, RegistryFilter, RegistryQuery},
};
use super::{
    incident::Incident,
    runs::{RunFilter, RunRef},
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

/// As a button's action, it shows that view.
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
    /// Whom a chart can be of.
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
    pub fn trouble() -> FleetView {
        FleetView::Registry(RegistryQuery {
            filter: RegistryFilter::Trouble,
            ..RegistryQuery::default()
        })
    }

    pub async fn draw(self, conn: &mut Conn, person: &Person, home: &Path) -> Result<Card> {
        person.must_be_owner()?;
        let mut ctx = ViewContext {
            incident: Incident::open(conn).await?,
            conn,
            person,
            home,
        };
        match self {
            FleetView::Overview => Box::pin(ctx.overview()).await,
            FleetView::Registry(query) => Box::pin(ctx.registry(query)).await,
            FleetView::Agent { agent } => Box::pin(ctx.agent(agent)).await,
            FleetView::Fleets { page } => Box::pin(ctx.fleets(page)).await,
            FleetView::Fleet { fleet, open, page } => Box::pin(ctx.fleet(fleet, open, page)).await,
            FleetView::Board { column, page } => Box::pin(ctx.board(column, page)).await,
            FleetView::Runs { run_filter, page } => Box::pin(ctx.runs(run_filter, page)).await,
            FleetView::Replay { run, back, page } => Box::pin(ctx.replay(run, back, page)).await,
            FleetView::Costs(query) => Box::pin(ctx.costs(query)).await,
            FleetView::Readiness => Box::pin(ctx.readiness()).await,
            FleetView::Chart(chart) => Box::pin(ctx.chart(chart)).await,
            FleetView::Subjects { chart, page } => Box::pin(ctx.subjects(chart, page)).await,
            FleetView::Find { words, page } => Box::pin(ctx.find(words, page)).await,
        }
    }

    /// The views that have a command, by its name.
    pub fn all() -> [(&'static str, FleetView); 9] {
        [
            ("fleet", FleetView::Overview),
            ("registry", FleetView::Registry(RegistryQuery::default())),
            (
                "board",
                FleetView::Board {
                    column: RunFilter::Queued,
                    page: 1,
                },
            ),
            (
                "runs",
                FleetView::Runs {
                    run_filter: RunFilter::All,
                    page: 1,
                },
            ),
            ("costs", FleetView::Costs(CostQuery::default())),
            (
                "tokens",
                FleetView::Costs(CostQuery {
                    in_tokens: true,
                    ..CostQuery::default()
                }),
            ),
            ("readiness", FleetView::Readiness),
            ("analytics", FleetView::Chart(Chart::default())),
            ("fleets", FleetView::Fleets { page: 1 }),
        ]
    }
}

fn name_of(view: &str) -> Msg {
    msg!("view-name", view = Arg::Raw(view.into()))
}

pub(super) fn entry_line(entry: &Decision, language: Language) -> String {
    let heading = text::line(&entry.content.heading().plain(language), 60);
    msg!(
        "entry-line",
        tier = entry.tier.as_str().to_uppercase(),
        name = &entry.agent,
        heading = heading
    )
    .markdown(language)
}
