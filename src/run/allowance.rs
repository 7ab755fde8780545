//! Whether a run may go on: no hold covers it, and no cap is spent. A model call reserves its
//! estimated cost first, and its step settles that.

use anyhow::Result;

use super::{
    Failure, RunKind, Stop, Wait,
    compact::BYTES_A_TOKEN,
    driver::{Driver, Flow},
};
use crate::{
    clock::SECOND,
    config::Price,
    decisions::caps::Standing,
    engine::{Profile, Tokens},
    run::Step,
    team::holds,
};

/// The length of answer that an estimate assumes.
const USUAL_OUTPUT: i64 = 1_000;

impl Driver<'_> {
    /// Parks a task that a hold covers.
    pub(super) async fn heed_holds(&mut self) -> Result<Option<Flow>> {
        let (agent, person, id) = (self.brief.payer.asker.agent, self.brief.payer.asker.person, self.run.id);
        let has_stepped = self.transcript.entries.iter().any(|entry| !matches!(*entry.body, Step::Input(_)));
        let has_begun = has_stepped || self.run.root_id.is_some() || self.session.has_begun();
        if self.run.kind == RunKind::Turn || !holds::cover(&mut self.db.read(), agent, person, id, has_begun).await? {
            return Ok(None);
        }
        let mut tx = self.begin().await?;
        if !holds::cover(&mut tx, agent, person, id, has_begun).await? {
            return tx.commit().await.map(|()| None);
        }
        self.run.park(&mut tx, Wait::Hold, None).await?;
        Ok(Some(self.stop(tx, Stop::Parked).await))
    }

    /// `None` when a call of this size is paid for. At a cap a task parks, and a turn ends, so that its chat goes on.
    pub(super) async fn reserve(&mut self, profile: &Profile, bytes: usize) -> Result<Option<Flow>> {
        self.estimate = Tokens { input: (bytes / BYTES_A_TOKEN) as i64, output: USUAL_OUTPUT, ..Tokens::default() };
        if profile.price == Some(Price::default()) {
            return Ok(None);
        }
        let mut tx = self.begin_reserving(profile.cost(Some(self.estimate)).unwrap_or(0)).await?;
        let others =
            "SELECT CAST(coalesce(sum(reserved), 0) AS BIGINT) FROM runs WHERE status = 'running' AND id <> $1";
        let reserved = sql!(others, self.run.id).value(&mut tx).await?;
        let purses = self.brief.payer.purses(&mut tx).await?;
        let (wait, until) = match purses.standing(&mut tx, reserved).await? {
            Standing::Clear => {
                self.purses = Some(purses);
                // Every later writer sees the reservation, and it is void after a crash. So the call need not wait for the disk.
                tokio::spawn(tx.commit());
                return Ok(None);
            }
            Standing::Close => (Wait::Model, Some(tx.now + SECOND * 2)),
            Standing::Spent(purse) => {
                self.brief.payer.ask_for_more(&mut tx, &purse).await?;
                if self.run.kind == RunKind::Turn {
                    return Ok(Some(self.stop(tx, Stop::Failed(Failure::Capped(purse))).await));
                }
                (Wait::Cap, purse.until)
            }
        };
        self.run.park(&mut tx, wait, until).await?;
        Ok(Some(self.stop(tx, Stop::Parked).await))
    }
}
