//! A step's transaction: opening it under the run's lease, and committing it to go on or to stop.

use std::ops::ControlFlow;

use anyhow::Result;

use super::{
    RunFailure, RunKind, RunStatus, RunStop, Step,
    driver::{Driver, Flow, GO_ON, LeaseLost},
};
use crate::{
    accounting::ledger::{self, LedgerKey, LedgerSums},
    store::{Json, Priority, Tx, ids::ComputerId},
};

impl Driver<'_> {
    /// Opens the transaction of a step. A driver that has lost its lease can commit only what it
    /// spent.
    pub async fn begin(&mut self) -> Result<Tx> {
        self.begin_reserving(0).await
    }

    /// `reserved` is the estimated cost of the model call that follows.
    pub async fn begin_reserving(&mut self, reserved: i64) -> Result<Tx> {
        let priority = match self.run.kind {
            RunKind::Turn => Priority::Normal,
            RunKind::Task => Priority::Background,
        };
        let mut tx = self.db.begin_as(priority).await?;
        self.settle_usage(&mut tx).await?;

        let fence = sql!(
            "UPDATE runs SET touched_at = $now, calls_left = $calls_left,
             retry_state = $retry_state, crashes = 0, reserved = $reserved
             WHERE id = $id AND lease = $lease AND status = 'running'",
            id = self.run.id,
            lease = self.run.lease,
            now = tx.now,
            calls_left = self.run.calls_left,
            retry_state = Json(self.retry_state),
            reserved = reserved
        );
        let holds_lease = fence.run(&mut tx).await? > 0;
        if !holds_lease {
            tx.commit().await?;
            return Err(LeaseLost.into());
        }
        Ok(tx)
    }

    /// Records the last model call, if that has yet to be done, and counts it against the caps.
    async fn settle_usage(&mut self, tx: &mut Tx) -> Result<()> {
        let Some(usage) = self.usage.take() else {
            return Ok(());
        };
        let budgets = match self.budgets.take() {
            Some(budgets) if budgets.are_current_at(tx.now) => budgets,
            _ => self.config.payer.budgets(tx).await?,
        };
        usage
            .record(tx, self.run.id, self.ledger_key(), budgets.zone)
            .await?;
        usage.charge(tx, &budgets, self.estimate).await
    }

    fn ledger_key(&self) -> LedgerKey<'static> {
        let computer = self
            .config
            .workspace
            .as_ref()
            .map_or(ComputerId::HUB, |workspace| workspace.computer);
        LedgerKey {
            agent: self.run.agent_id,
            computer,
            kind: self.config.kind,
            model: "",
        }
    }

    pub async fn append(&mut self, tx: &mut Tx, step: Step) -> Result<()> {
        let record = self.run.append(tx, step).await?;
        self.transcript.entries.push(record);
        Ok(())
    }

    /// Commits the step, and has the loop go round again.
    pub async fn go_on(&self, mut tx: Tx) -> Flow {
        self.hooks
            .advanced(&mut tx, self.transcript.open_call())
            .await?;
        tx.commit().await?;
        GO_ON
    }

    /// Commits the step, and lets go of the run.
    pub async fn stop(&self, mut tx: Tx, stop: RunStop) -> Flow {
        let stop = match stop {
            RunStop::Failed(failure) => self.answer_or_fail(&mut tx, failure).await?,
            other => other,
        };
        let outcome = match stop {
            RunStop::Answered(_) | RunStop::Finished(_) => {
                self.end(&mut tx, RunStatus::Done).await?;
                "done"
            }
            RunStop::Failed(_) => {
                self.end(&mut tx, RunStatus::Failed).await?;
                "failed"
            }
            RunStop::Parked => "parked",
        };
        self.hooks.stopped(&mut tx, stop).await?;
        tx.commit().await?;
        tracing::debug!(
            run = self.run.id.0,
            kind = self.run.kind.as_str(),
            outcome,
            "a run has stopped"
        );
        Ok(ControlFlow::Break(()))
    }

    /// Gives the run its final status, and counts a task in the ledger.
    async fn end(&self, tx: &mut Tx, status: RunStatus) -> Result<()> {
        self.run.set_status(tx, status).await?;
        if self.run.kind == RunKind::Task {
            let sums = LedgerSums {
                done: i64::from(status == RunStatus::Done),
                failed: i64::from(status == RunStatus::Failed),
                ..LedgerSums::default()
            };
            let now = tx.now;
            ledger::add(tx, now, self.ledger_key(), sums).await?;
        }
        Ok(())
    }

    pub async fn fail(&mut self, failure: RunFailure) -> Flow {
        let tx = self.begin().await?;
        self.stop(tx, RunStop::Failed(failure)).await
    }
}
