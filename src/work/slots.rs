//! How many tasks run at once. Only a running task holds a slot.

use anyhow::Result;

use super::Task;
use crate::{
    run::Run,
    store::{Conn, Tx, facts::Fact, ids::TaskId},
};

const DEFAULT_SLOTS: i64 = 4;
const DEFAULT_FOR_ENGINE: i64 = 2;
pub const MAX_SLOTS: i64 = 1_000;

/// How many tasks may run at once in the whole hub.
pub async fn count(conn: &mut Conn) -> Result<i64> {
    Ok(Fact::TaskSlots.get(conn).await?.unwrap_or(DEFAULT_SLOTS))
}

/// How many tasks one engine may run at once on one computer.
pub async fn for_engine(conn: &mut Conn) -> Result<i64> {
    Ok(Fact::EngineSlots
        .get(conn)
        .await?
        .unwrap_or(DEFAULT_FOR_ENGINE))
}

pub async fn set(tx: &mut Tx, which: Fact, slots: i64) -> Result<()> {
    which.set(tx, slots).await?;
    fill(tx).await
}

/// The first queued task of each chat that may start, and of those the one whose person has the
/// fewest running. One that was moved to the front goes before all. `$1` is the default for an
/// engine, and `$2` the most for all members.
const NEXT: &str = "WITH busy AS (
        SELECT person_id, sum(count) AS count FROM (
            SELECT chat_id, count(*) AS count FROM runs
            WHERE status = 'running' AND kind = 'task' GROUP BY chat_id
        ) AS by_chat JOIN chats ON chats.id = chat_id GROUP BY person_id
    ) SELECT runs.id FROM (
        SELECT role, (
            SELECT id FROM runs WHERE status = 'queued' AND kind = 'task' AND chat_id = chats.id
            AND (lane IS NULL OR lane NOT IN (
                SELECT lane FROM runs WHERE status = 'running' AND lane IS NOT NULL GROUP BY lane
                HAVING count(*) >= coalesce((SELECT CAST(value AS BIGINT) FROM facts
                WHERE name = 'engine_slots'), $1)))
            ORDER BY precedence, coalesce(root_id, id) LIMIT 1
        ) AS head, coalesce(busy.count, 0) AS running
        FROM chats JOIN people ON people.id = chats.person_id
        LEFT JOIN busy ON busy.person_id = chats.person_id
    ) AS heads JOIN runs ON runs.id = head
    WHERE role = 'owner' OR CAST($2 AS BIGINT) > (
        SELECT coalesce(sum(count), 0) FROM busy JOIN people ON people.id = person_id
        WHERE role <> 'owner')
    ORDER BY CASE WHEN precedence < 0 THEN precedence
    ELSE 0 END, running, precedence, coalesce(root_id, runs.id) LIMIT 1";

/// Starts queued tasks while there is room. People take turns, and each one's oldest goes first; a
/// subtask is as old as its root. Members leave one slot to the owners.
pub async fn fill(tx: &mut Tx) -> Result<()> {
    const STATE: &str =
        "SELECT (SELECT count(*) FROM runs WHERE status = 'running' AND kind = 'task'),
        EXISTS (SELECT 1 FROM runs WHERE status = 'queued' AND kind = 'task')";
    let (busy, is_any_queued): (i64, bool) = sql!(STATE).one(tx).await?;
    if !is_any_queued {
        return Ok(());
    }
    let slots = count(tx).await?;
    let for_members = (slots - 1).max(1);
    for _ in busy..slots {
        let next = sql!(NEXT, DEFAULT_FOR_ENGINE, for_members);
        let Some(run) = next.column(tx).await?.pop() else {
            break;
        };
        Run::start(tx, run).await?;
        Task::of_run(tx, run).await?.refresh_line(tx).await?;
    }
    Ok(())
}

/// Makes a queued task the next to start, or the last of those that wait now.
pub async fn move_in_queue(tx: &mut Tx, task: TaskId, to_front: bool) -> Result<()> {
    const UPDATE: &str = "UPDATE runs SET precedence = (SELECT CASE
        WHEN $2 THEN min(precedence) - 1 ELSE max(precedence) + 1 END FROM runs
        WHERE status = 'queued' AND kind = 'task')
        WHERE status = 'queued' AND id = (SELECT run_id FROM tasks WHERE tasks.id = $1)";
    let moved = sql!(UPDATE, task, to_front).run(tx).await?;
    if moved == 0 {
        refuse!("board-not-queued");
    }
    Ok(())
}
