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
        let (asker, run) = (&self.brief.payer.asker, &self.run);
        let has_stepped = self.transcript.entries.iter().any(|entry| !matches!(*entry.body, Step::Input(_)));
        let (agent, person, id, has_begun) =
            (asker.agent, asker.person, run.id, has_stepped || run.root_id.is_some() || self.session.has_begun());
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
        let mut tx = self.begin().await?;
        let reserved = sql!("SELECT CAST(coalesce(sum(reserved), 0) AS BIGINT) FROM runs WHERE status = 'running'")
            .value(&mut tx)
            .await?;
        let (wait, until) = match self.brief.payer.standing(&mut tx, reserved).await? {
            Standing::Clear => {
                let cost = profile.cost(Some(self.estimate)).unwrap_or(0);
                sql!("UPDATE runs SET reserved = $2 WHERE id = $1", self.run.id, cost).run(&mut tx).await?;
                return tx.commit().await.map(|()| None);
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
