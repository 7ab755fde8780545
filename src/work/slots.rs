//! How many tasks run at once. Only a running task holds a slot.

use anyhow::Result;

use super::Task;
use crate::{
    run::Run,
    store::{Conn, Tx, facts::Fact},
};

const DEFAULT: i64 = 4;
pub const MOST: i64 = 64;

pub async fn count(conn: &mut Conn) -> Result<i64> {
    Ok(Fact::TaskSlots.get(conn).await?.unwrap_or(DEFAULT))
}

pub async fn set(tx: &mut Tx, slots: i64) -> Result<()> {
    Fact::TaskSlots.set(tx, slots).await?;
    fill(tx).await
}

/// Starts queued tasks while there is room. The oldest goes first, and a subtask is as old as its root.
pub async fn fill(tx: &mut Tx) -> Result<()> {
    let busy = sql!("SELECT count(*) FROM runs WHERE status = 'running' AND kind = 'task'");
    let free = count(tx).await? - busy.value::<i64>(tx).await?;
    if free <= 0 {
        return Ok(());
    }
    let next = "SELECT id FROM runs WHERE status = 'queued' AND kind = 'task' ORDER BY coalesce(root_id, id) LIMIT $1";
    for run in sql!(next, free).column(tx).await? {
        Run::start(tx, run).await?;
        Task::of_run(tx, run).await?.refresh_line(tx).await?;
    }
    Ok(())
}
