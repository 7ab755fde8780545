//! Which of a proposal's changes are ticked. Unticking is stored, so it outlasts the page, the
//! device and amendments.

use std::collections::BTreeSet;

use anyhow::Result;

use super::accept::{AcceptPlan, PlannedChange};
use crate::store::{Conn, Tx, ids::ItemId};

impl AcceptPlan {
    /// The changes that can be accepted, less those that were unticked and all that would bring one
    /// of those along.
    pub async fn ticked(&self, conn: &mut Conn) -> Result<BTreeSet<ItemId>> {
        let unticked: Vec<ItemId> = sql!(
            "SELECT item_id FROM unticked WHERE proposal_id = $1",
            self.proposal.id
        )
        .column(conn)
        .await?;
        let mut ticked = self.ids_where(PlannedChange::is_acceptable);
        let mut dropped = unticked;
        while let Some(id) = dropped.pop() {
            let was_ticked = ticked.remove(&id);
            if was_ticked {
                dropped.extend(self.ids_where(|step| step.needs.contains(&id)));
            }
        }
        Ok(ticked)
    }

    /// Records the boxes that a reviewer was `offered`, of which `chosen` are ticked. Any other
    /// stays as it is.
    pub async fn save_ticks(
        &self,
        tx: &mut Tx,
        offered: &[ItemId],
        chosen: &[ItemId],
    ) -> Result<()> {
        self.access.must_edit()?;
        for id in self.ids_where(|step| offered.contains(&step.change.id)) {
            const TICK: &str = "DELETE FROM unticked WHERE proposal_id = $1 AND item_id = $2";
            const UNTICK: &str = "INSERT INTO unticked (proposal_id, item_id) VALUES ($1, $2)
                ON CONFLICT DO NOTHING";
            if chosen.contains(&id) {
                sql!(TICK, self.proposal.id, id).run(tx).await?;
            } else {
                sql!(UNTICK, self.proposal.id, id).run(tx).await?;
            }
        }
        Ok(())
    }
}
