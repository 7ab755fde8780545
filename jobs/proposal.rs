//! Tells of a proposal that its agent has left alone for long enough.

use anyhow::Result;

use crate::{decisions::Decision, hub::Hub, store::ids::DecisionId};

pub async fn run(hub: &Hub, id: DecisionId) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    let due = sql!(
        "UPDATE proposals SET tell_at = NULL WHERE id = $1 AND tell_at <= $2",
        id,
        tx.now
    );
    let was_due = due.run(&mut tx).await? > 0;
    if was_due {
        let decision = Decision::load(&mut tx, id).await?;
        decision.announce_if_pending(&mut tx, true).await?;
    }
    tx.commit().await
}
