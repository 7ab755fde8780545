//! Work that has failed. It is tried again after growing pauses and then set aside, so that it
//! holds up nothing else.

use std::time::Duration;

use anyhow::Result;

use crate::{
    store::{Conn, Job, Json, Tx, Wake},
    text,
    time::clock::{DAY, HOUR, MINUTE, Timestamp, back_off},
};

/// With pauses that double from a second, this many tries span half a minute.
const MAX_TRIES: i64 = 6;
/// What is set aside is still tried this often, in case its cause has gone.
const SET_ASIDE_PAUSE: Duration = Duration::from_secs(300);

/// A piece of work, by its kind and the id of its row.
#[derive(Clone, Copy, Debug)]
pub struct WorkItem {
    pub kind: &'static str,
    pub row: i64,
    /// A failure that comes this long after a try was due starts the count again.
    pub forgiven_after: Duration,
}

/// What follows from a failure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureOutcome {
    RetryAt(Timestamp),
    /// It has just used up its tries, and its person has yet to hear of that.
    SetAside,
    StillSetAside,
}

impl WorkItem {
    pub fn new(kind: &'static str, row: i64) -> WorkItem {
        WorkItem {
            kind,
            row,
            forgiven_after: MINUTE * 2,
        }
    }

    /// Records a failure, and plans the next try. `job` is enqueued when that is due.
    pub async fn failed(
        self,
        tx: &mut Tx,
        cause: &str,
        job: Option<Job>,
    ) -> Result<FailureOutcome> {
        const EARLIER: &str =
            "SELECT tries FROM failures WHERE kind = $1 AND row_id = $2 AND retry_at > $3";
        let earlier: Vec<i64> = sql!(EARLIER, self.kind, self.row, tx.now - self.forgiven_after)
            .column(tx)
            .await?;
        let tries = earlier.first().map_or(1, |tries| tries + 1);
        let pause = if tries < MAX_TRIES {
            back_off(tries as u32, MINUTE)
        } else {
            SET_ASIDE_PAUSE
        };
        let retry_at = tx.now + pause;
        self.store(tx, tries, retry_at, cause, job).await?;
        Ok(match tries {
            ..MAX_TRIES => FailureOutcome::RetryAt(retry_at),
            MAX_TRIES => FailureOutcome::SetAside,
            _ => FailureOutcome::StillSetAside,
        })
    }

    /// Records that the work will not be tried again. `/healthz` shows that for an hour.
    pub async fn dropped(self, tx: &mut Tx, cause: &str) -> Result<()> {
        sql!(
            "DELETE FROM failures WHERE kind = $1 AND row_id = $2",
            self.kind,
            self.row
        )
        .run(tx)
        .await?;
        const UPSERT: &str = "INSERT INTO failures (kind, row_id, tries, retry_at, cause)
            VALUES ($kind, $row_id, $tries, $retry_at, $cause)
            ON CONFLICT (kind, row_id) DO UPDATE SET retry_at = $retry_at, cause = $cause";
        let kind = format!("dropped {}", self.kind);
        sql!(
            UPSERT,
            kind = kind,
            row_id = self.row,
            tries = MAX_TRIES,
            retry_at = tx.now + HOUR,
            cause = text::line(cause, 500)
        )
        .run(tx)
        .await
        .map(drop)
    }

    async fn store(
        self,
        tx: &mut Tx,
        tries: i64,
        retry_at: Timestamp,
        cause: &str,
        job: Option<Job>,
    ) -> Result<()> {
        tx.wake(Wake::Timer);
        const UPSERT: &str = "INSERT INTO failures (kind, row_id, tries, retry_at, job, cause)
            VALUES ($kind, $row_id, $tries, $retry_at, $job, $cause)
            ON CONFLICT (kind, row_id) DO UPDATE SET tries = $tries, retry_at = $retry_at,
            job = $job, cause = $cause";
        sql!(
            UPSERT,
            kind = self.kind,
            row_id = self.row,
            tries = tries,
            retry_at = retry_at,
            job = job.map(Json),
            cause = text::line(cause, 500)
        )
        .run(tx)
        .await
        .map(drop)
    }

    /// Whether its next try is yet to come.
    pub async fn is_waiting(self, conn: &mut Conn) -> Result<bool> {
        const SELECT: &str =
            "SELECT count(*) FROM failures WHERE kind = $1 AND row_id = $2 AND retry_at > $3";
        let count = sql!(SELECT, self.kind, self.row, conn.now);
        Ok(count.value::<i64>(conn).await? > 0)
    }
}

/// Enqueues the jobs whose next try is due.
pub async fn retry_due(tx: &mut Tx) -> Result<()> {
    let due = sql!(
        "SELECT job FROM failures WHERE job IS NOT NULL AND retry_at <= $1",
        tx.now
    );
    let jobs: Vec<String> = due.column(tx).await?;
    sql!(
        "UPDATE failures SET job = NULL WHERE job IS NOT NULL AND retry_at <= $1",
        tx.now
    )
    .run(tx)
    .await?;
    for job in jobs.iter().filter_map(|job| serde_json::from_str(job).ok()) {
        tx.enqueue(job).await?;
    }
    Ok(())
}

/// What is set aside or has lately been dropped, in words. The causes may quote people, and stay in
/// the table.
pub async fn summary(conn: &mut Conn) -> Result<Option<String>> {
    const SELECT: &str = "SELECT kind, row_id FROM failures WHERE tries >= $1 AND retry_at > $2
        ORDER BY retry_at DESC LIMIT 10";
    let rows: Vec<(String, i64)> = sql!(SELECT, MAX_TRIES, conn.now).all(conn).await?;
    let names: Vec<String> = rows
        .iter()
        .map(|(kind, row)| format!("{kind} {row}"))
        .collect();
    if names.is_empty() {
        return Ok(None);
    }
    let names = names.join(", ");
    Ok(Some(format!(
        "{names}. The log and the table `failures` have the causes."
    )))
}

pub async fn expire(tx: &mut Tx) -> Result<()> {
    sql!(
        "DELETE FROM failures WHERE job IS NULL AND retry_at < $1",
        tx.now - DAY * 30
    )
    .run(tx)
    .await
    .map(drop)
}
