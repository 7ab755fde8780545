//! `/runs`, `/board`, and a run's replay, which only reads what was recorded.

use anyhow::Result;

use super::{FleetAction, FleetView, ViewContext, context::ListRow};
use crate::{
    accounting::money,
    display::card::{Button, Card, ListPage},
    fleet::runs::{RunFilter, RunRef, StepTiming},
    run::{RunStatus, RunWait},
    store::ids::TaskId,
    team::{Agent, Computer},
    text,
    wording::{locale, locale::Arg},
    work::TaskButton,
};

const COLUMNS: [RunFilter; 5] = [
    RunFilter::Queued,
    RunFilter::Working,
    RunFilter::Blocked,
    RunFilter::InReview,
    RunFilter::Done,
];

impl ViewContext<'_> {
    pub(super) async fn run_row(&mut self, run: RunRef) -> Result<String> {
        let row = run.row(self.conn).await?;
        let computer = Computer::name_of(self.conn, row.computer_id).await?;
        let state = msg!(
            "task-state",
            state = Arg::Raw(
                row.waits_for
                    .map_or(row.status.as_str(), RunWait::as_str)
                    .into()
            )
        );
        let took = (row.status != RunStatus::Queued)
            .then(|| locale::span(row.ended_at.unwrap_or(self.conn.now).since(row.created_at)));
        let usage = [
            row.cost
                .map(|cost| msg!("as-is", text = money::dollars(cost))),
            row.tokens
                .map(|count| msg!("tokens", count = count, shown = Arg::Amount(count))),
        ];
        let facts = [
            Some(state),
            Some(msg!("as-is", text = row.agent)),
            Some(computer),
            took,
        ]
        .into_iter()
        .chain(usage);
        Ok(format!(
            "**{}**\n{}",
            text::escape(&text::line(&row.title, 60)),
            self.joined(facts)
        ))
    }

    async fn with_runs(
        &mut self,
        card: Card,
        (page, runs): (ListPage, Vec<RunRef>),
        at: impl Fn(i64) -> FleetView,
    ) -> Result<Card> {
        let mut rows = Vec::new();
        for run in runs {
            rows.push(ListRow::new(
                self.run_row(run).await?,
                FleetView::Replay {
                    run,
                    back: Box::new(at(page.number)),
                    page: 1,
                },
            ));
        }
        Ok(self.listed(card, page, rows, at))
    }

    pub(super) async fn runs(&mut self, run_filter: RunFilter, page: i64) -> Result<Card> {
        let (page, runs) = run_filter.page(self.conn, page).await?;
        let (label, back) = match run_filter {
            RunFilter::Of(agent) => (
                Agent::load(self.conn, agent).await?.label(),
                FleetView::Agent { agent },
            ),
            _ => (run_filter.label(), FleetView::Overview),
        };
        let heading = self
            .card(msg!("runs", which = label, total = page.total))
            .line("");
        let card = self
            .with_runs(heading, (page, runs), |page| FleetView::Runs {
                run_filter,
                page,
            })
            .await?;
        let filters = self.choices(
            [
                RunFilter::All,
                RunFilter::Going,
                RunFilter::Failed,
                RunFilter::Done,
            ],
            run_filter,
            |run_filter| {
                (
                    run_filter.label(),
                    FleetView::Runs {
                        run_filter,
                        page: 1,
                    },
                )
            },
        );
        Ok(card.pairs(filters).row([self.back(back)]))
    }

    pub(super) async fn board(&mut self, column: RunFilter, page: i64) -> Result<Card> {
        let mut counts = Vec::new();
        for column in COLUMNS {
            counts.push(msg!(
                "state-count",
                state = column.label(),
                count = column.count(self.conn).await?
            ));
        }
        let (page, runs) = column.page(self.conn, page).await?;
        let heading =
            Card::new(self.joined(counts.iter().cloned().map(Some))).paragraph(self.text(msg!(
                "board-column",
                column = column.label(),
                total = page.total
            )));
        let movable = (page.offset() + 1..)
            .zip(runs.clone())
            .filter(|_| column == RunFilter::Queued && page.total > 1);
        let mut card = self
            .with_runs(heading, (page, runs), |page| FleetView::Board {
                column,
                page,
            })
            .await?;
        // The first can only go to the end.
        card = card.grid(movable.map(|(place, run)| {
            Button::new(
                format!("{} {place}", if place > 1 { '⤒' } else { '⤓' }),
                FleetAction::Move {
                    task: TaskId(run.id),
                    to_front: place > 1,
                },
            )
        }));
        let columns = COLUMNS.into_iter().zip(counts).map(|(other, label)| {
            self.button(
                label,
                FleetView::Board {
                    column: other,
                    page: 1,
                },
            )
            .current(other == column)
        });
        Ok(card.rows_of(3, columns.chain([self.back(FleetView::Overview)])))
    }

    pub(super) async fn replay(
        &mut self,
        run: RunRef,
        back: Box<FleetView>,
        page: i64,
    ) -> Result<Card> {
        let began = run.row(self.conn).await?.created_at;
        let mut card = Card::new(self.run_row(run).await?);
        let steps = run.steps(self.conn, began).await?;
        let time = |is_thought: bool| {
            locale::span(
                steps
                    .iter()
                    .filter(|step| step.is_thought == is_thought)
                    .map(|step| step.took)
                    .sum(),
            )
        };
        let page = ListPage::of(page, steps.len() as i64);
        let failed = steps.iter().filter(|step| step.error.is_some()).count();
        let what = |step: &StepTiming| {
            if step.what.is_empty() {
                msg!("replay-thought")
            } else {
                msg!("as-is", text = text::line(&step.what, 100))
            }
        };
        card = card.line(self.text(msg!(
            "replay",
            total = page.total,
            failed = failed,
            model = time(true),
            rest = time(false)
        )));
        if let Some((number, step)) = (1usize..)
            .zip(&steps)
            .max_by_key(|(_, step)| step.took)
            .filter(|_| steps.len() > 1)
        {
            card = card.line(self.text(msg!(
                "replay-longest",
                number = number,
                span = locale::span(step.took)
            )));
        }
        let row = |(number, step): (i64, &StepTiming)| {
            let error = step
                .error
                .as_ref()
                .map(|error| format!("\n⚠️ {}", text::escape(&text::line(error, 200))))
                .unwrap_or_default();
            ListRow::plain(format!(
                "{number}\\. {}{error}",
                self.joined([Some(locale::span(step.took)), Some(what(step))])
            ))
        };
        let rows = (page.offset() + 1..)
            .zip(page.slice(&steps))
            .map(row)
            .collect();
        let card = self.listed(card.line(""), page, rows, |page| FleetView::Replay {
            run,
            back: back.clone(),
            page,
        });
        let task = (!run.is_external).then(|| {
            self.button(
                msg!("button-open"),
                TaskButton::Open {
                    task: TaskId(run.id),
                },
            )
        });
        Ok(card.row(task.into_iter().chain([self.back(*back)])))
    }
}
