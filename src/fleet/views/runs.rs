//! `/runs` and `/board`: the same runs as one list, and as columns.

use anyhow::Result;

use super::{FleetAction, FleetView, ViewContext, context::ListRow};
use crate::{
    accounting::money,
    display::card::{Button, Card, ListPage},
    fleet::runs::{RunFilter, RunRef, RunRow},
    run::{RunStatus, RunWait},
    store::{Conn, ids::TaskId},
    team::{Agent, Computer},
    text,
    wording::locale::{self, Arg, Msg},
};

const COLUMNS: [RunFilter; 5] = [
    RunFilter::Queued,
    RunFilter::Working,
    RunFilter::Blocked,
    RunFilter::InReview,
    RunFilter::Done,
];
/// The filters that the list of runs has buttons for.
const FILTERS: [RunFilter; 4] = [
    RunFilter::All,
    RunFilter::Going,
    RunFilter::Failed,
    RunFilter::Done,
];

/// A run as a row of a list shows it.
pub(super) struct RunSummary {
    pub run: RunRef,
    pub row: RunRow,
    computer: Msg,
}

impl RunSummary {
    pub async fn read(conn: &mut Conn, run: RunRef) -> Result<RunSummary> {
        let row = run.row(conn).await?;
        let computer = Computer::name_of(conn, row.computer_id).await?;
        Ok(RunSummary { run, row, computer })
    }

    pub fn markdown(&self, ctx: &ViewContext) -> String {
        let row = &self.row;
        let state = row.waits_for.map_or(row.status.as_str(), RunWait::as_str);
        let took = row.ended_at.unwrap_or(ctx.now).since(row.created_at);
        let facts = ctx.joined([
            Some(msg!("task-state", state = Arg::Raw(state.into()))),
            Some(msg!("as-is", text = &row.agent)),
            Some(self.computer.clone()),
            (row.status != RunStatus::Queued).then(|| locale::span(took)),
            row.cost
                .map(|cost| msg!("as-is", text = money::dollars(cost))),
            row.tokens
                .map(|count| msg!("tokens", count = count, shown = Arg::Amount(count))),
        ]);
        let title = text::escape(&text::line(&row.title, 60));
        format!("**{title}**\n{facts}")
    }

    /// The run's replay, with Back leading to this view.
    pub fn replay(&self, back: FleetView) -> FleetView {
        FleetView::Replay {
            run: self.run,
            back: Box::new(back),
            page: 1,
        }
    }
}

/// One page of the runs that pass a filter.
struct RunPage {
    page: ListPage,
    runs: Vec<RunSummary>,
}

impl RunPage {
    async fn read(conn: &mut Conn, filter: RunFilter, page: i64) -> Result<RunPage> {
        let (page, found) = filter.page(conn, page).await?;
        let mut runs = Vec::new();
        for run in found {
            runs.push(RunSummary::read(conn, run).await?);
        }
        Ok(RunPage { page, runs })
    }

    fn with_rows(&self, ctx: &ViewContext, card: Card, at_page: impl Fn(i64) -> FleetView) -> Card {
        let row = |run: &RunSummary| {
            ListRow::new(run.markdown(ctx), run.replay(at_page(self.page.number)))
        };
        let rows = self.runs.iter().map(row).collect();
        ctx.with_list(card, self.page, rows, at_page)
    }
}

pub(super) struct RunListData {
    run_filter: RunFilter,
    /// The name of the filter, or of its agent.
    label: Msg,
    list: RunPage,
}

impl RunListData {
    pub async fn read(conn: &mut Conn, run_filter: RunFilter, page: i64) -> Result<RunListData> {
        let list = RunPage::read(conn, run_filter, page).await?;
        let label = match run_filter.agent() {
            Some(agent) => Agent::load(conn, agent).await?.label(),
            None => run_filter.label(),
        };
        Ok(RunListData {
            run_filter,
            label,
            list,
        })
    }

    pub fn lay_out(self, ctx: &ViewContext) -> Card {
        let RunListData {
            run_filter,
            label,
            list,
        } = self;
        let heading = ctx.card(msg!("runs", which = label, total = list.page.total));
        let card = list.with_rows(ctx, heading.line(""), |page| FleetView::Runs {
            run_filter,
            page,
        });
        let filters = ctx.choices(FILTERS, run_filter, RunFilter::label, FleetView::runs);
        let back = match run_filter.agent() {
            Some(agent) => FleetView::Agent { agent },
            None => FleetView::Overview,
        };
        card.pairs(filters).row([ctx.back(back)])
    }
}

pub(super) struct BoardData {
    /// Every column, with how many runs it has.
    counts: Vec<(RunFilter, i64)>,
    /// The column whose runs are listed.
    column: RunFilter,
    list: RunPage,
}

impl BoardData {
    pub async fn read(conn: &mut Conn, column: RunFilter, page: i64) -> Result<BoardData> {
        let mut counts = Vec::new();
        for column in COLUMNS {
            counts.push((column, column.count(conn).await?));
        }
        let list = RunPage::read(conn, column, page).await?;
        Ok(BoardData {
            counts,
            column,
            list,
        })
    }

    pub fn lay_out(&self, ctx: &ViewContext) -> Card {
        let column = self.column;
        let total = self.list.page.total;
        let counted = |column: RunFilter, count: i64| {
            msg!("state-count", state = column.label(), count = count)
        };
        let counts = self
            .counts
            .iter()
            .map(|&(other, count)| Some(counted(other, count)));
        let title = msg!("board-column", column = column.label(), total = total);
        let mut card = Card::new(ctx.joined(counts)).paragraph(ctx.text(title));
        card = self
            .list
            .with_rows(ctx, card, |page| FleetView::Board { column, page });
        if column == RunFilter::Queued && total > 1 {
            let places = (self.list.page.offset() + 1..).zip(&self.list.runs);
            card = card.grid(places.map(|(place, summary)| move_button(place, summary.run)));
        }
        let columns = self.counts.iter().map(|&(other, count)| {
            ctx.button(counted(other, count), FleetView::board(other))
                .current(other == column)
        });
        card.rows_of(3, columns.chain([ctx.back(FleetView::Overview)]))
    }
}

/// The first task in the queue can only go to the end, and any other only to the front.
fn move_button(place: i64, run: RunRef) -> Button {
    let to_front = place > 1;
    let arrow = if to_front { '⤒' } else { '⤓' };
    let task = TaskId(run.id);
    Button::new(
        format!("{arrow} {place}"),
        FleetAction::Move { task, to_front },
    )
}
