//! The fleet's views as commands, and the buttons under them.

mod deeds;
pub mod emergency;
pub mod groups;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

pub use self::deeds::press;
use super::{
    Visit,
    awaited::{self, Awaited},
};
use crate::{
    fleet::{
        runs::Which,
        state::State,
        totals::{By, Period, Whose},
        views::{Bill, Chart, Filter, Grouping, Measure, Roll, View},
    },
    ids::FleetId,
    locale::{Language, Msg},
    stems,
    team::{Agent, Fleet, Team},
    text,
};

/// What a view has asked for.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Find,
    ViewName(View),
    FleetName(Option<FleetId>),
    Members(FleetId, bool),
    Reason,
    StopAll,
}

pub async fn show(visit: &mut Visit<'_>, view: View) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let card = view.draw(visit.tx, &visit.chat.person, &visit.hub.config.home).await?;
    // A notice or a pinned message stays as it is.
    visit.pressed.take_if(|message| message.unasked || message.card.pinned.is_some());
    visit.show(card).await
}

async fn ask(visit: &mut Visit<'_>, question: Question, words: Msg) -> Result<()> {
    visit.must_be_owner_in_private()?;
    awaited::ask(visit, Awaited::Fleet(question), words).await
}

pub async fn answer(visit: &mut Visit<'_>, question: Question, words: &str) -> Result<()> {
    match question {
        Question::Find => find(visit, words).await,
        Question::FleetName(fleet) => groups::name(visit, fleet, words).await,
        Question::Members(fleet, joins) => groups::change_members(visit, fleet, joins, words).await,
        Question::Reason => emergency::incident(visit, words).await,
        Question::StopAll => emergency::stop_all(visit, words).await,
        Question::ViewName(view) => {
            view.save(visit.tx, visit.chat.person.id, words).await?;
            show(visit, view).await
        }
    }
}

pub async fn find(visit: &mut Visit<'_>, words: &str) -> Result<()> {
    match words {
        "" => ask(visit, Question::Find, msg!("find-ask")).await,
        _ => show(visit, View::Find { words: text::line(words, 100), page: 1 }).await,
    }
}

/// The choice whose button has one of these words, in either language, or the start of one.
fn chosen<T: Copy>(all: impl IntoIterator<Item = T>, label: impl Fn(T) -> Msg, words: &str) -> Option<T> {
    let wanted = stems::of(words);
    let is_named = |choice: &T| {
        [Language::En, Language::Ru]
            .iter()
            .any(|language| stems::of(&label(*choice).plain(*language)).iter().any(|stem| wanted.contains(stem)))
    };
    all.into_iter().find(is_named)
}

/// Words after the command choose what its buttons would, or name a saved view, an agent, a fleet or a computer.
pub async fn command(visit: &mut Visit<'_>, name: &str, words: &str) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let saved = View::saved(visit.tx, visit.chat.person.id)
        .await?
        .into_iter()
        .find(|(name, _)| text::words(name) == text::words(words));
    let (mut whose, mut rest) = (Whose::All, Vec::new());
    for word in words.split_whitespace().take(10) {
        match (
            Agent::named(visit.tx, word).await?,
            Fleet::named(visit.tx, word).await?,
            Team::load(visit.tx).await?.computer(word),
        ) {
            (Some(agent), ..) => whose = Whose::Agent(agent.id),
            (_, Some(fleet), _) => whose = Whose::Fleet(fleet.id),
            (.., Ok(computer)) => whose = Whose::Computer(computer),
            _ => rest.push(word),
        }
    }
    let rest = rest.join(" ");
    let number = rest.replace(char::is_alphabetic, " ");
    let period = chosen(Period::iter(), Period::label, &rest)
        .or_else(|| chosen(Period::iter(), |period| msg!("chart-span", period = period), &number))
        .unwrap_or_default();
    let columns = [Which::Queued, Which::Working, Which::Blocked, Which::InReview, Which::Done, Which::Failed];
    let which = chosen(columns.into_iter().chain((name == "runs").then_some(Which::Going)), Which::label, &rest);
    let (_, view) = View::all().into_iter().find(|(known, _)| *known == name).context("the command is a view's")?;
    let view = match (view, whose) {
        (View::Registry(_) | View::Chart(_), _) if let Some((_, saved)) = saved => saved,
        (View::Overview | View::Registry(_), Whose::Agent(agent)) => View::Agent { agent },
        (View::Overview | View::Registry(_), Whose::Fleet(fleet)) => View::Fleet { fleet, open: None, page: 1 },
        (View::Registry(roll), _) => match (
            chosen(Filter::OFFERED.into_iter().chain(State::iter().map(Filter::In)), Filter::label, &rest),
            chosen(Grouping::iter(), Grouping::label, &rest),
        ) {
            (None, None) => View::Registry(Roll { words: text::line(words, 100), ..roll }),
            (filter, grouping) => View::Registry(Roll {
                filter: filter.unwrap_or_default(),
                grouping: grouping.unwrap_or_default(),
                ..roll
            }),
        },
        (View::Runs { .. }, Whose::Agent(agent)) => View::Runs { which: Which::Of(agent), page: 1 },
        (View::Runs { .. } | View::Board { .. } | View::Costs(_), _) if whose != Whose::All => {
            refuse!("view-is-of-all")
        }
        (View::Runs { page, .. }, _) => View::Runs { which: which.unwrap_or_default(), page },
        (View::Board { column, page }, _) => View::Board { column: which.unwrap_or(column), page },
        (View::Costs(bill), _) => View::Costs(Bill {
            period,
            by: chosen(By::iter(), |by| msg!("group-by", by = by), &rest).unwrap_or_default(),
            ..bill
        }),
        (View::Chart(_), _) => View::Chart(Chart {
            measure: chosen(Measure::iter(), Measure::label, &rest).unwrap_or_default(),
            period,
            whose,
        }),
        (view, _) => view,
    };
    show(visit, view).await
}
