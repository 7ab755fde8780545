//! Waiting for a computer that is offline, or following it to the process that it is linked to.

use std::ops::ControlFlow;

use anyhow::Context;

use super::{
    Failure, Run, Stop, Wait,
    driver::{Driver, Flow},
};
use crate::{
    clock::DAY,
    team::{Computer, Presence},
};

impl Driver<'_> {
    /// A node that arrives opens its link in a transaction, so it is either seen here or wakes the run.
    pub(super) async fn await_computer(&mut self) -> Flow {
        let until = *self.trouble.away_since.get_or_insert(self.db.clock.now()) + DAY;
        let mut tx = self.begin().await?;
        let station = self.brief.station.as_ref().context("only a task has a computer")?;
        if station.link().is_ok() {
            return self.go_on(tx).await;
        }
        let computer = Computer::load(&mut tx, station.computer).await?;
        if computer.process_id.is_some_and(|linked| linked != tx.process()) {
            Run::start(&mut tx, self.run.id).await?;
            return tx.commit().await.map(|()| ControlFlow::Break(()));
        }
        if computer.presence == Presence::Revoked || tx.now >= until {
            let failure = Failure::Away { is_revoked: computer.presence == Presence::Revoked, computer: computer.name };
            return self.stop(tx, Stop::Failed(failure)).await;
        }
        self.run.park(&mut tx, Wait::Computer, Some(until)).await?;
        self.stop(tx, Stop::Parked).await
    }
}
