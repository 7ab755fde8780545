//! Details sent to a run while it works. They become steps between two of its own, so that the
//! history stays in the order in which the model saw it.

use anyhow::Result;

use super::{Run, Step, StepRecord};
use crate::store::{Conn, Tx};

pub async fn send(tx: &mut Tx, run: &Run, text: &str) -> Result<()> {
    sql!(
        "INSERT INTO run_details (run_id, text) VALUES ($1, $2)",
        run.id,
        text
    )
    .run(tx)
    .await
    .map(drop)
}

pub async fn unread(conn: &mut Conn, run: &Run) -> Result<Vec<String>> {
    sql!(
        "SELECT text FROM run_details WHERE run_id = $1 ORDER BY id",
        run.id
    )
    .column(conn)
    .await
}

pub(super) async fn has_unread(conn: &mut Conn, run: &Run) -> Result<bool> {
    Ok(!unread(conn, run).await?.is_empty())
}

/// Turns the unread details into steps, and returns those.
pub(super) async fn deliver(tx: &mut Tx, run: &Run) -> Result<Vec<StepRecord>> {
    let mut entries = Vec::new();
    for text in unread(tx, run).await? {
        entries.push(run.append(tx, Step::Input(text)).await?);
    }
    sql!("DELETE FROM run_details WHERE run_id = $1", run.id)
        .run(tx)
        .await?;
    Ok(entries)
}
