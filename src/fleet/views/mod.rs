//! The fleet as cards: the answer in the first line, exceptions before totals, and buttons that lead to other views.
//! A person and the assistant read the very same ones.

mod agent;
mod chart;
mod costs;
mod deed;
mod find;
mod fleets;
mod overview;
mod reader;
mod readiness;
mod registry;
mod runs;
mod saved;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::reader::Reader;
pub use self::{
    chart::{Chart, Measure},
    costs::Bill,
    deed::{Control, Deed},
    registry::{Filter, Grouping, Roll},
};
use super::{
    incident::Incident,
    runs::{RunRef, Which},
};
use crate::{
    card::Card,
    decisions::Decision,
    ids::{AgentId, ComputerId, FleetId},
    locale::{Arg, Language, Msg},
    store::Conn,
    team::Person,
    text,
};

/// As a button's action, it shows that view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "view", rename_all = "snake_case")]
pub enum View {
    Overview,
    Registry(Roll),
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
        column: Which,
        page: i64,
    },
    Runs {
        which: Which,
        page: i64,
    },
    Replay {
        run: RunRef,
        back: Box<View>,
        page: i64,
    },
    Costs(Bill),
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

impl View {
    pub fn trouble() -> View {
        View::Registry(Roll { filter: Filter::Trouble, ..Roll::default() })
    }

    pub async fn draw(self, conn: &mut Conn, person: &Person, home: &Path) -> Result<Card> {
        person.must_be_owner()?;
        let mut reader = Reader { incident: Incident::open(conn).await?, conn, person, home };
        match self {
            View::Overview => Box::pin(reader.overview()).await,
            View::Registry(roll) => Box::pin(reader.registry(roll)).await,
            View::Agent { agent } => Box::pin(reader.agent(agent)).await,
            View::Fleets { page } => Box::pin(reader.fleets(page)).await,
            View::Fleet { fleet, open, page } => Box::pin(reader.fleet(fleet, open, page)).await,
            View::Board { column, page } => Box::pin(reader.board(column, page)).await,
            View::Runs { which, page } => Box::pin(reader.runs(which, page)).await,
            View::Replay { run, back, page } => Box::pin(reader.replay(run, back, page)).await,
            View::Costs(bill) => Box::pin(reader.costs(bill)).await,
            View::Readiness => Box::pin(reader.readiness()).await,
            View::Chart(chart) => Box::pin(reader.chart(chart)).await,
            View::Subjects { chart, page } => Box::pin(reader.subjects(chart, page)).await,
            View::Find { words, page } => Box::pin(reader.find(words, page)).await,
        }
    }

    /// The views that have a command, by its name.
    pub fn all() -> [(&'static str, View); 9] {
        [
            ("fleet", View::Overview),
            ("registry", View::Registry(Roll::default())),
            ("board", View::Board { column: Which::Queued, page: 1 }),
            ("runs", View::Runs { which: Which::All, page: 1 }),
            ("costs", View::Costs(Bill::default())),
            ("tokens", View::Costs(Bill { in_tokens: true, ..Bill::default() })),
            ("readiness", View::Readiness),
            ("analytics", View::Chart(Chart::default())),
            ("fleets", View::Fleets { page: 1 }),
        ]
    }
}

fn name_of(view: &str) -> Msg {
    msg!("view-name", view = Arg::Raw(view.into()))
}

pub(super) fn entry_line(entry: &Decision, language: Language) -> String {
    let heading = text::line(&entry.matter.heading().plain(language), 60);
    msg!("entry-line", tier = entry.tier.as_str().to_uppercase(), name = &entry.agent, heading = heading)
        .markdown(language)
}
