//! Finding the runs that should be going and are not, and starting them again.

use std::time::Duration;

use anyhow::Result;

use super::{Run, RunStatus, RunWait};
use crate::{
    store::{
        Conn, Lease, Tx,
        ids::{ChatId, ProcessId, RunId, StepId},
    },
    time::clock::Timestamp,
};

/// After this many crashes on one step, a run is suspected of causing them.
const SUSPECT_AFTER: i64 = 4;
const SUSPECTS_APART: Duration = Duration::from_secs(3);

impl Run {
    /// Starts runs again whose driver is gone, and counts that against the current step of each.
    /// Those that keep being caught in a crash start apart, so that the count falls on its cause.
    pub async fn restart_abandoned(tx: &mut Tx, leases: impl Iterator<Item = Lease>) -> Result<()> {
        let mut next_start = tx.now;
        for lease in leases {
            let run: Run = sql!(
                "UPDATE runs SET crashes = crashes + 1 WHERE id = $1 RETURNING *",
                lease.run
            )
            .one(tx)
            .await?;
            if run.crashes < SUSPECT_AFTER {
                Run::start(tx, run.id).await?;
            } else {
                next_start = next_start + SUSPECTS_APART;
                run.park(tx, RunWait::Restart, Some(next_start)).await?;
            }
        }
        Ok(())
    }

    /// A shutdown that was asked for is no step's fault.
    pub async fn reset_crash_count(tx: &mut Tx, leases: Vec<Lease>) -> Result<()> {
        for lease in leases {
            sql!("UPDATE runs SET crashes = 0 WHERE id = $1", lease.run)
                .run(tx)
                .await?;
        }
        Ok(())
    }

    pub async fn running(conn: &mut Conn) -> Result<Vec<Lease>> {
        sql!("SELECT id, lease FROM runs WHERE status = 'running'")
            .all(conn)
            .await
    }

    /// The running turns that have committed nothing after `since`.
    pub async fn quiet_turns(conn: &mut Conn, since: Timestamp) -> Result<Vec<Lease>> {
        const SELECT: &str = "SELECT id, lease FROM runs WHERE status = 'running'
            AND kind = 'turn' AND touched_at <= $1";
        sql!(SELECT, since).all(conn).await
    }

    /// The running tasks of one process that have committed nothing after `since`.
    pub async fn quiet_tasks(
        conn: &mut Conn,
        process: ProcessId,
        since: Timestamp,
    ) -> Result<Vec<Lease>> {
        const SELECT: &str = "SELECT id, lease FROM runs WHERE status = 'running'
            AND process_id = $1 AND touched_at <= $2";
        sql!(SELECT, process, since).all(conn).await
    }

    /// The running tasks whose process is no more.
    pub async fn orphans(conn: &mut Conn) -> Result<Vec<Lease>> {
        const SELECT: &str = "SELECT id, lease FROM runs WHERE status = 'running'
            AND kind = 'task'
            AND NOT EXISTS (SELECT 1 FROM processes WHERE processes.id = process_id)";
        sql!(SELECT).all(conn).await
    }

    /// The runs whose jobs on a computer should go on: all that have not been ended or paused.
    pub async fn with_computers(conn: &mut Conn) -> Result<Vec<RunId>> {
        sql!(concat!(
            "SELECT id FROM runs WHERE ",
            unfinished!(),
            " AND kind = 'task' AND lane IS NOT NULL AND coalesce(waits_for, '') NOT IN ('paused',
             'hold', 'cap')"
        ))
        .column(conn)
        .await
    }

    pub async fn if_due(conn: &mut Conn, id: RunId) -> Result<Option<Run>> {
        sql!(
            "SELECT * FROM runs WHERE id = $1 AND wake_at <= $2",
            id,
            conn.now
        )
        .optional(conn)
        .await
    }

    /// The chat and the last step of a run that is still under this lease. Like the two below, it
    /// does not read the whole row, which may be what is wrong.
    pub async fn held_at(conn: &mut Conn, lease: Lease) -> Result<Option<(ChatId, StepId)>> {
        const SELECT: &str = "SELECT chat_id, coalesce((SELECT max(id) FROM steps
            WHERE thread_id = runs.thread_id AND run_id = runs.id), 0)
            FROM runs WHERE id = $1 AND lease = $2 AND status = 'running'";
        sql!(SELECT, lease.run, lease.number).optional(conn).await
    }

    pub async fn park_failed(tx: &mut Tx, id: RunId, until: Timestamp) -> Result<()> {
        Run::write_status(
            tx,
            id,
            RunStatus::Waiting,
            Some(RunWait::Restart),
            Some(until),
        )
        .await
    }

    pub async fn mark_failed(tx: &mut Tx, id: RunId) -> Result<()> {
        Run::write_status(tx, id, RunStatus::Failed, None, None).await
    }
}
