//! Waiting for a computer that is offline, or following it to the process that it is linked to.

use std::ops::ControlFlow;

use anyhow::Context;

use super::{
    Run, RunFailure, RunStop, RunWait,
    driver::{Driver, Flow},
};
use crate::{
    team::{Computer, Presence},
    time::clock::DAY,
};

impl Driver<'_> {
    /// A node that arrives opens its link in a transaction, so it is either seen here or wakes the
    /// run.
    pub(super) async fn await_computer(&mut self) -> Flow {
        let now = self.db.clock.now();
        let offline_since = *self.retry_state.away_since.get_or_insert(now);
        let until = offline_since + DAY;
        let mut tx = self.begin().await?;
        let workspace = self
            .config
            .workspace
            .as_ref()
            .context("only a task has a computer")?;
        if workspace.link().is_ok() {
            return self.go_on(tx).await;
        }
        let computer = Computer::load(&mut tx, workspace.computer).await?;
        if computer
            .process_id
            .is_some_and(|linked| linked != tx.process())
        {
            Run::start(&mut tx, self.run.id).await?;
            tx.commit().await?;
            return Ok(ControlFlow::Break(()));
        }
        if computer.presence == Presence::Revoked || tx.now >= until {
            let failure = RunFailure::ComputerOffline {
                is_revoked: computer.presence == Presence::Revoked,
                computer: computer.name,
            };
            return self.stop(tx, RunStop::Failed(failure)).await;
        }
        self.run
            .park(&mut tx, RunWait::Computer, Some(until))
            .await?;
        self.stop(tx, RunStop::Parked).await
    }
}
