//! Whether a run may go on: no hold covers it, and no cap is spent. A model call reserves its
//! estimated cost first, and its step settles that.

use anyhow::Result;

use super::{
    RunFailure, RunKind, RunStop, RunWait, Step,
    compact::BYTES_A_TOKEN,
    driver::{Driver, Flow},
};
use crate::{
    config::TokenPrice,
    decisions::caps::BudgetStatus,
    engine::{ModelProfile, Tokens},
    team::holds,
    time::clock::SECOND,
};

/// The length of answer that an estimate assumes.
const USUAL_OUTPUT: i64 = 1_000;

impl Driver<'_> {
    /// Parks a task that a hold covers. `None` lets the run go on.
    pub(super) async fn pause_if_held(&mut self) -> Result<Option<Flow>> {
        if self.run.kind == RunKind::Turn {
            return Ok(None);
        }
        let agent = self.config.payer.asker.agent;
        let person = self.config.payer.asker.person;
        let id = self.run.id;
        let has_stepped = self
            .transcript
            .entries
            .iter()
            .any(|entry| !matches!(*entry.body, Step::Input(_)));
        let has_begun = has_stepped || self.run.root_id.is_some() || self.session.has_begun();
        // The first look takes no turn among the writers, and the second is the one that counts.
        if !holds::is_held(&mut self.db.read(), agent, person, id, has_begun).await? {
            return Ok(None);
        }
        let mut tx = self.begin().await?;
        if !holds::is_held(&mut tx, agent, person, id, has_begun).await? {
            tx.commit().await?;
            return Ok(None);
        }
        self.run.park(&mut tx, RunWait::Hold, None).await?;
        Ok(Some(self.stop(tx, RunStop::Parked).await))
    }

    /// `None` when a call of this size is paid for. At a cap a task parks, and a turn ends, so that
    /// its chat goes on.
    pub(super) async fn reserve(
        &mut self,
        profile: &ModelProfile,
        bytes: usize,
    ) -> Result<Option<Flow>> {
        self.estimate = Tokens {
            input: (bytes / BYTES_A_TOKEN) as i64,
            output: USUAL_OUTPUT,
            ..Tokens::default()
        };
        if profile.price == Some(TokenPrice::default()) {
            return Ok(None);
        }
        let estimated_cost = profile.cost(Some(self.estimate)).unwrap_or(0);
        let mut tx = self.begin_reserving(estimated_cost).await?;
        const OTHERS: &str = "SELECT CAST(coalesce(sum(reserved), 0) AS BIGINT) FROM runs
            WHERE status = 'running' AND id <> $1";
        let reserved = sql!(OTHERS, self.run.id).value(&mut tx).await?;
        let budgets = self.config.payer.budgets(&mut tx).await?;
        let (wait, until) = match budgets.status(&mut tx, reserved).await? {
            BudgetStatus::Clear => {
                self.budgets = Some(budgets);
                // Every later writer sees the reservation, and it is void after a crash. So the
                // call need not wait for the disk.
                tokio::spawn(tx.commit());
                return Ok(None);
            }
            BudgetStatus::Close => (RunWait::Model, Some(tx.now + SECOND * 2)),
            BudgetStatus::Spent(budget) => {
                self.config.payer.ask_for_more(&mut tx, &budget).await?;
                if self.run.kind == RunKind::Turn {
                    let stop = RunStop::Failed(RunFailure::Capped(budget));
                    return Ok(Some(self.stop(tx, stop).await));
                }
                (RunWait::Cap, budget.until)
            }
        };
        self.run.park(&mut tx, wait, until).await?;
        Ok(Some(self.stop(tx, RunStop::Parked).await))
    }
}
