//! A run's replay: its recorded steps, and where the time went. Nothing is run again.

use anyhow::Result;

use super::{FleetView, ViewContext, context::ListRow, runs::RunSummary};
use crate::{
    display::card::{Card, ListPage},
    fleet::{runs::RunRef, step_timing::StepTiming},
    store::{Conn, ids::TaskId},
    text,
    wording::locale::{self, Msg},
    work::TaskButton,
};

pub(super) struct ReplayData {
    summary: RunSummary,
    steps: Vec<StepTiming>,
}

impl ReplayData {
    pub async fn read(conn: &mut Conn, run: RunRef) -> Result<ReplayData> {
        let summary = RunSummary::read(conn, run).await?;
        let steps = StepTiming::of_run(conn, run, summary.row.created_at).await?;
        Ok(ReplayData { summary, steps })
    }

    pub fn lay_out(&self, ctx: &ViewContext, back: FleetView, page: i64) -> Card {
        let run = self.summary.run;
        let mut card = Card::new(self.summary.markdown(ctx)).line(ctx.text(self.totals()));
        if let Some(longest) = self.longest_step() {
            card = card.line(ctx.text(longest));
        }
        let page = ListPage::of(page, self.steps.len() as i64);
        let rows = (page.offset() + 1..)
            .zip(page.slice(&self.steps))
            .map(|(number, step)| step_row(ctx, number, step))
            .collect();
        card = ctx.with_list(card.line(""), page, rows, |page| FleetView::Replay {
            run,
            back: Box::new(back.clone()),
            page,
        });
        let task = TaskId(run.id);
        let open =
            (!run.is_external).then(|| ctx.button(msg!("button-open"), TaskButton::Open { task }));
        card.row(open.into_iter().chain([ctx.back(back)]))
    }

    fn totals(&self) -> Msg {
        let time = |is_model_call: bool| {
            let steps = self
                .steps
                .iter()
                .filter(|step| step.is_model_call == is_model_call);
            locale::span(steps.map(|step| step.took).sum())
        };
        let failed = self.steps.iter().filter(|step| step.error.is_some());
        msg!(
            "replay",
            total = self.steps.len(),
            failed = failed.count(),
            model = time(true),
            rest = time(false)
        )
    }

    /// `None` unless there are several steps to compare.
    fn longest_step(&self) -> Option<Msg> {
        if self.steps.len() < 2 {
            return None;
        }
        let numbered = (1usize..).zip(&self.steps);
        let (number, step) = numbered.max_by_key(|(_, step)| step.took)?;
        Some(msg!(
            "replay-longest",
            number = number,
            span = locale::span(step.took)
        ))
    }
}

fn step_row(ctx: &ViewContext, number: i64, step: &StepTiming) -> ListRow {
    let what = if step.what.is_empty() {
        msg!("replay-thought")
    } else {
        msg!("as-is", text = text::line(&step.what, 100))
    };
    let line = ctx.joined([Some(locale::span(step.took)), Some(what)]);
    let mut text = format!("{number}\\. {line}");
    if let Some(error) = &step.error {
        text += &format!("\n⚠️ {}", text::escape(&text::line(error, 200)));
    }
    ListRow::plain(text)
}
