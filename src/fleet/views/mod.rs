//! The fleet as cards: the answer in the first line, exceptions before totals, and buttons that lead to other views.
//! A person and the assistant read the very same ones.

mod agent;
mod chart;
mod costs;
mod find;
mod fleets;
mod overview;
mod readiness;
mod registry;
mod runs;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::{
    chart::{Chart, Measure},
    costs::Bill,
    registry::{Filter, Grouping, Roll},
};
use super::{
    incident::Incident,
    runs::{RunRef, Which},
};
use crate::{
    card::{Button, Card, Page},
    decisions::Decision,
    ids::{AgentId, ComputerId, FleetId, PersonId, TaskId},
    locale::{Arg, Language, Msg},
    store::{Conn, Json, Tx},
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

/// What a button under a view does, other than show another.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "deed", rename_all = "snake_case")]
pub enum Deed {
    Control {
        agent: AgentId,
        control: Control,
        is_confirmed: bool,
    },
    RestartAll,
    Move {
        task: TaskId,
        to_front: bool,
    },
    Export {
        bill: Bill,
    },
    Save {
        view: View,
    },
    Unsave {
        name: String,
        view: View,
    },
    NameFleet {
        fleet: Option<FleetId>,
    },
    Members {
        fleet: FleetId,
        joins: bool,
    },
    DeleteFleet {
        fleet: FleetId,
        is_confirmed: bool,
    },
    FleetPolicy {
        fleet: FleetId,
    },
    Settings {
        agent: AgentId,
    },
    SafeMode {
        on: bool,
    },
    EndIncident,
    /// Does what typing this would.
    Command {
        typed: String,
    },
}

text_enum! { pub enum Control { Pause, Resume, Stop, Restart, Escalate, Quarantine, Release } }

/// What every view is drawn with.
pub struct Reader<'a> {
    conn: &'a mut Conn,
    person: &'a Person,
    home: &'a Path,
    /// During one, views show everything.
    incident: Option<Incident>,
}

/// One row of a list, with the button that opens it.
#[derive(Clone)]
struct Row {
    /// Of the group that it begins.
    heading: Option<String>,
    text: String,
    opens: Option<Value>,
}

impl Row {
    fn new(text: String, opens: impl Serialize) -> Row {
        Row { heading: None, text, opens: Some(json!(opens)) }
    }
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

    pub async fn saved(conn: &mut Conn, person: PersonId) -> Result<Vec<(String, View)>> {
        let rows =
            sql!("SELECT name, view FROM saved_views WHERE person_id = $1 ORDER BY name", person).all(conn).await?;
        Ok(rows.into_iter().map(|(name, Json(view))| (name, view)).collect())
    }

    pub async fn save(&self, tx: &mut Tx, person: PersonId, name: &str) -> Result<()> {
        if View::saved(tx, person).await?.len() >= MOST_SAVED {
            refuse!("views-too-many", limit = MOST_SAVED);
        }
        let upsert = "INSERT INTO saved_views (person_id, name, view) VALUES ($1, $2, $3) ON CONFLICT (person_id, name) DO UPDATE SET view = $3";
        sql!(upsert, person, text::line(name, 30), Json(self)).run(tx).await.map(drop)
    }

    pub async fn unsave(tx: &mut Tx, person: PersonId, name: &str) -> Result<()> {
        sql!("DELETE FROM saved_views WHERE person_id = $1 AND name = $2", person, name).run(tx).await.map(drop)
    }
}

const MOST_SAVED: usize = 20;

fn name_of(view: &str) -> Msg {
    msg!("view-name", view = Arg::Raw(view.into()))
}

pub(super) fn entry_line(entry: &Decision, language: Language) -> String {
    let heading = text::line(&entry.matter.heading().plain(language), 60);
    msg!("entry-line", tier = entry.tier.as_str().to_uppercase(), name = &entry.agent, heading = heading)
        .markdown(language)
}

impl Reader<'_> {
    fn card(&self, message: Msg) -> Card {
        self.person.language.card(message)
    }

    fn text(&self, message: Msg) -> String {
        message.markdown(self.person.language)
    }

    fn button(&self, label: Msg, action: impl Serialize) -> Button {
        self.person.language.button(label, action)
    }

    fn back(&self, to: View) -> Button {
        self.button(msg!("button-back"), to)
    }

    /// Its parts with dots between them.
    fn joined(&self, parts: impl IntoIterator<Item = Option<Msg>>) -> String {
        parts.into_iter().flatten().map(|part| self.text(part)).collect::<Vec<_>>().join(" · ")
    }

    /// One button for each choice, with the present one marked.
    fn choices<T: PartialEq + Copy>(
        &self,
        all: impl IntoIterator<Item = T>,
        now: T,
        each: impl Fn(T) -> (Msg, View),
    ) -> Vec<Button> {
        all.into_iter()
            .map(|choice| (each(choice), choice == now))
            .map(|((label, view), is_now)| self.button(label, view).current(is_now))
            .collect()
    }

    /// A page's numbered rows, the buttons that open them, and those of the other pages.
    fn listed(&self, card: Card, page: Page, rows: Vec<Row>, at: impl Fn(i64) -> View) -> Card {
        let (mut card, mut buttons) = (card, Vec::new());
        for (number, Row { heading, text, opens }) in (page.offset() + 1..).zip(rows) {
            card = heading.into_iter().fold(card, Card::line);
            card = card.line(if opens.is_some() { format!("{number}\\. {text}") } else { text });
            buttons.extend(opens.map(|action| Button::new(number.to_string(), action)));
        }
        let pages =
            page.buttons(at).into_iter().map(|button| Button { label: format!("‹{}›", button.label), ..button });
        card.grid(buttons).row(pages)
    }

    /// The person's saved views that are like this one, and a button that saves or drops it.
    async fn with_saved(&mut self, card: Card, view: View) -> Result<Card> {
        let mut saved = View::saved(self.conn, self.person.id).await?;
        saved.retain(|(_, other)| std::mem::discriminant(other) == std::mem::discriminant(&view));
        let keep = match saved.iter().find(|(_, other)| *other == view) {
            Some((name, _)) => {
                self.button(msg!("button-unsave-view"), Deed::Unsave { name: name.clone(), view: view.clone() })
            }
            None => self.button(msg!("button-save-view"), Deed::Save { view: view.clone() }),
        };
        let card = card.rows_of(
            3,
            saved.iter().map(|(name, other)| Button::new(format!("★ {name}"), other).current(*other == view)),
        );
        Ok(card.row([keep, self.back(View::Overview)]))
    }
}
