//! How many tasks run at once. Only a running task holds a slot.

use anyhow::Result;

use super::Task;
use crate::{
    ids::TaskId,
    run::Run,
    store::{Conn, Tx, facts::Fact},
};

const DEFAULT: i64 = 4;
const DEFAULT_FOR_ENGINE: i64 = 2;
pub const MOST: i64 = 64;

pub async fn count(conn: &mut Conn) -> Result<i64> {
    Ok(Fact::TaskSlots.get(conn).await?.unwrap_or(DEFAULT))
}

/// For one engine on one computer.
pub async fn for_engine(conn: &mut Conn) -> Result<i64> {
    Ok(Fact::EngineSlots.get(conn).await?.unwrap_or(DEFAULT_FOR_ENGINE))
}

pub async fn set(tx: &mut Tx, which: Fact, slots: i64) -> Result<()> {
    which.set(tx, slots).await?;
    fill(tx).await
}

/// Starts queued tasks while there is room. The oldest goes first, and a subtask is as old as its root.
pub async fn fill(tx: &mut Tx) -> Result<()> {
    let busy = sql!("SELECT count(*) FROM runs WHERE status = 'running' AND kind = 'task'");
    let free = count(tx).await? - busy.value::<i64>(tx).await?;
    let next = "SELECT id FROM runs WHERE status = 'queued' AND kind = 'task' AND (lane IS NULL OR lane NOT IN (
        SELECT lane FROM runs WHERE status = 'running' AND lane IS NOT NULL GROUP BY lane
        HAVING count(*) >= coalesce((SELECT CAST(value AS BIGINT) FROM facts WHERE name = 'engine_slots'), $1))) ORDER BY precedence, coalesce(root_id, id) LIMIT 1";
    for _ in 0..free {
        let Some(run) = sql!(next, DEFAULT_FOR_ENGINE).column(tx).await?.pop() else { break };
        Run::start(tx, run).await?;
        Task::of_run(tx, run).await?.refresh_line(tx).await?;
    }
    Ok(())
}

/// Makes a queued task the next to start, or the last of those that wait now.
pub async fn move_in_queue(tx: &mut Tx, task: TaskId, to_front: bool) -> Result<()> {
    let update = "UPDATE runs SET precedence = (SELECT CASE WHEN $2 THEN min(precedence) - 1 ELSE max(precedence) + 1 END FROM runs WHERE status = 'queued' AND kind = 'task')
        WHERE status = 'queued' AND id = (SELECT run_id FROM tasks WHERE tasks.id = $1)";
    if sql!(update, task, to_front).run(tx).await? == 0 { refuse!("board-not-queued") } else { Ok(()) }
}
