//! The fleet's views as commands, and the buttons under them.

mod actions;
pub mod emergency;
pub mod groups;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

pub use self::actions::press;
use super::{
    CommandContext,
    pending_prompt::{self, PendingPrompt},
};
use crate::{
    fleet::{
        runs::RunFilter,
        state::AgentState,
        totals::{AgentFilter, GroupBy, Period},
        views::{Chart, CostQuery, FleetView, Grouping, Measure, RegistryFilter, RegistryQuery},
    },
    store::ids::FleetId,
    team::{Agent, Fleet, Team},
    text,
    text::stems,
    wording::locale::{Language, Msg},
};

/// What a view has asked for.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FleetPrompt {
    Find,
    ViewName(FleetView),
    FleetName(Option<FleetId>),
    Members(FleetId, bool),
    Reason,
    StopAll,
}

pub async fn show(ctx: &mut CommandContext<'_>, view: FleetView) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    let card = view
        .draw(ctx.tx, &ctx.chat.person, &ctx.hub.config.home)
        .await?;
    // A notice or a pinned message stays as it is.
    ctx.pressed
        .take_if(|message| message.unasked || message.card.pinned.is_some());
    ctx.show(card).await
}

async fn ask(ctx: &mut CommandContext<'_>, question: FleetPrompt, words: Msg) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    pending_prompt::ask(ctx, PendingPrompt::Fleet(question), words).await
}

pub async fn answer(
    ctx: &mut CommandContext<'_>,
    question: FleetPrompt,
    words: &str,
) -> Result<()> {
    match question {
        FleetPrompt::Find => find(ctx, words).await,
        FleetPrompt::FleetName(fleet) => groups::name(ctx, fleet, words).await,
        FleetPrompt::Members(fleet, joins) => {
            groups::change_members(ctx, fleet, joins, words).await
        }
        FleetPrompt::Reason => emergency::incident(ctx, words).await,
        FleetPrompt::StopAll => emergency::stop_all(ctx, words).await,
        FleetPrompt::ViewName(view) => {
            view.save(ctx.tx, ctx.chat.person.id, words).await?;
            show(ctx, view).await
        }
    }
}

pub async fn find(ctx: &mut CommandContext<'_>, words: &str) -> Result<()> {
    match words {
        "" => ask(ctx, FleetPrompt::Find, msg!("find-ask")).await,
        _ => {
            show(
                ctx,
                FleetView::Find {
                    words: text::line(words, 100),
                    page: 1,
                },
            )
            .await
        }
    }
}

/// The choice whose button has one of these words, in either language, or the start of one.
fn chosen<T: Copy>(
    all: impl IntoIterator<Item = T>,
    label: impl Fn(T) -> Msg,
    words: &str,
) -> Option<T> {
    let wanted = stems::of(words);
    let is_named = |choice: &T| {
        [Language::En, Language::Ru].iter().any(|language| {
            stems::of(&label(*choice).plain(*language))
                .iter()
                .any(|stem| wanted.contains(stem))
        })
    };
    all.into_iter().find(is_named)
}

/// Words after the command choose what its buttons would, or name a saved view, an agent, a fleet
/// or a computer.
pub async fn command(ctx: &mut CommandContext<'_>, name: &str, words: &str) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    let saved = FleetView::saved(ctx.tx, ctx.chat.person.id)
        .await?
        .into_iter()
        .find(|(name, _)| text::words(name) == text::words(words));
    let mut agents = AgentFilter::All;
    let mut rest = Vec::new();
    for word in words.split_whitespace().take(10) {
        match (
            Agent::named(ctx.tx, word).await?,
            Fleet::named(ctx.tx, word).await?,
            Team::load(ctx.tx).await?.computer(word),
        ) {
            (Some(agent), ..) => agents = AgentFilter::Agent(agent.id),
            (_, Some(fleet), _) => agents = AgentFilter::Fleet(fleet.id),
            (.., Ok(computer)) => agents = AgentFilter::Computer(computer),
            _ => rest.push(word),
        }
    }
    let rest = rest.join(" ");
    let number = rest.replace(char::is_alphabetic, " ");
    let period = chosen(Period::iter(), Period::label, &rest)
        .or_else(|| {
            chosen(
                Period::iter(),
                |period| msg!("chart-span", period = period),
                &number,
            )
        })
        .unwrap_or_default();
    let columns = [
        RunFilter::Queued,
        RunFilter::Working,
        RunFilter::Blocked,
        RunFilter::InReview,
        RunFilter::Done,
        RunFilter::Failed,
    ];
    let run_filter = chosen(
        columns
            .into_iter()
            .chain((name == "runs").then_some(RunFilter::Going)),
        RunFilter::label,
        &rest,
    );
    let (_, view) = FleetView::all()
        .into_iter()
        .find(|(known, _)| *known == name)
        .context("the command is a view's")?;
    let view = match (view, agents) {
        (FleetView::Registry(_) | FleetView::Chart(_), _) if let Some((_, saved)) = saved => saved,
        (FleetView::Overview | FleetView::Registry(_), AgentFilter::Agent(agent)) => {
            FleetView::Agent { agent }
        }
        (FleetView::Overview | FleetView::Registry(_), AgentFilter::Fleet(fleet)) => {
            FleetView::Fleet {
                fleet,
                open: None,
                page: 1,
            }
        }
        (FleetView::Registry(query), _) => match (
            chosen(
                RegistryFilter::OFFERED
                    .into_iter()
                    .chain(AgentState::iter().map(RegistryFilter::In)),
                RegistryFilter::label,
                &rest,
            ),
            chosen(Grouping::iter(), Grouping::label, &rest),
        ) {
            (None, None) => FleetView::Registry(RegistryQuery {
                words: text::line(words, 100),
                ..query
            }),
            (filter, grouping) => FleetView::Registry(RegistryQuery {
                filter: filter.unwrap_or_default(),
                grouping: grouping.unwrap_or_default(),
                ..query
            }),
        },
        (FleetView::Runs { .. }, AgentFilter::Agent(agent)) => FleetView::Runs {
            run_filter: RunFilter::Of(agent),
            page: 1,
        },
        (FleetView::Runs { .. } | FleetView::Board { .. } | FleetView::Costs(_), _)
            if agents != AgentFilter::All =>
        {
            refuse!("view-is-of-all")
        }
        (FleetView::Runs { page, .. }, _) => FleetView::Runs {
            run_filter: run_filter.unwrap_or_default(),
            page,
        },
        (FleetView::Board { column, page }, _) => FleetView::Board {
            column: run_filter.unwrap_or(column),
            page,
        },
        (FleetView::Costs(query), _) => FleetView::Costs(CostQuery {
            period,
            by: chosen(GroupBy::iter(), |by| msg!("group-by", by = by), &rest).unwrap_or_default(),
            ..query
        }),
        (FleetView::Chart(_), _) => FleetView::Chart(Chart {
            measure: chosen(Measure::iter(), Measure::label, &rest).unwrap_or_default(),
            period,
            agents,
        }),
        (view, _) => view,
    };
    show(ctx, view).await
}
