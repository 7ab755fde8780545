//! The one list of what can come due. The tick reads it, and enqueues a job for each row whose time has come.

use std::{borrow::Cow, sync::LazyLock};

use anyhow::Result;

use crate::{
    attention::{failures, outside},
    clock::Moment,
    ids::{DecisionId, DigestId, MessageId, PersonId, RunId, TriggerId},
    knowledge::connected,
    store::{Conn, Job, Sql, Tx},
    telegram::parcels::Parcel,
};

/// The jobs of one timer that travel through the queue together.
const BATCH: i64 = 100;
/// The time of a row that is due as soon as it exists, whatever the clock says.
const AT_ONCE: &str = "CAST(0 AS BIGINT)";

/// One kind of row that has a time. All but `start` are pieces of SQL.
pub struct Timer {
    /// A table and the condition of its index.
    rows: &'static str,
    at: &'static str,
    pub start: Start,
}

pub enum Start {
    /// A job for each row, in this order.
    Jobs { order: &'static str, job: fn(i64) -> Job },
    /// These book their next try and enqueue their own jobs, in a statement or two.
    Booking(Booking),
}

#[derive(Clone, Copy)]
pub enum Booking {
    Parcels,
    Posts,
    Refreshes,
    Retries,
}

const fn jobs(rows: &'static str, at: &'static str, order: &'static str, job: fn(i64) -> Job) -> Timer {
    Timer { rows, at, start: Start::Jobs { order, job } }
}

const fn booking(rows: &'static str, at: &'static str, booking: Booking) -> Timer {
    Timer { rows, at, start: Start::Booking(booking) }
}

pub static TIMERS: [Timer; 12] = [
    jobs("messages WHERE state = 'queued'", AT_ONCE, "id", |id| Job::Notice(MessageId(id))),
    jobs("triggers WHERE next_at IS NOT NULL", "next_at", "next_at", |id| Job::Fire(TriggerId(id))),
    jobs("runs WHERE wake_at IS NOT NULL", "wake_at", "wake_at, precedence, coalesce(root_id, id)", |id| {
        Job::Resume(RunId(id))
    }),
    jobs("people WHERE NOT removed", "digest_at", "digest_at", |id| Job::Digest(PersonId(id))),
    jobs("digests WHERE due_at IS NOT NULL", "due_at", "due_at", |id| Job::PlainDigest(DigestId(id))),
    jobs("decisions WHERE wake_at IS NOT NULL", "wake_at", "wake_at", |id| Job::Deadline(DecisionId(id))),
    jobs("proposals WHERE tell_at IS NOT NULL", "tell_at", "tell_at", |id| Job::Proposal(DecisionId(id))),
    jobs("updates WHERE is_pending", AT_ONCE, "id", Job::Update),
    booking("parcels WHERE due_at IS NOT NULL", "due_at", Booking::Parcels),
    booking("posts WHERE next_at IS NOT NULL", "next_at", Booking::Posts),
    booking("connections WHERE refresh_at IS NOT NULL", "refresh_at", Booking::Refreshes),
    booking("failures WHERE job IS NOT NULL", "retry_at", Booking::Retries),
];

/// When each timer is next due, in the order of the list, and then when something that has failed may next be tried.
pub async fn next_due(conn: &mut Conn) -> Result<Vec<Option<Moment>>> {
    static QUERY: LazyLock<String> = LazyLock::new(|| {
        let first = |timer: &Timer| format!("SELECT {} FROM {} ORDER BY 1 LIMIT 1", timer.at, timer.ready_rows());
        let retry = "SELECT min(retry_at) FROM failures WHERE retry_at > $1".to_owned();
        let times = TIMERS.iter().map(first).chain([retry]).enumerate();
        let rows: Vec<String> = times.map(|(place, time)| format!("SELECT {place}, ({time})")).collect();
        format!("{} ORDER BY 1", rows.join(" UNION ALL "))
    });
    let rows: Vec<(i32, Option<Moment>)> = sql!(QUERY.as_str(), conn.now).all(conn).await?;
    Ok(rows.into_iter().map(|(_, time)| time).collect())
}

impl Timer {
    /// The kind of its jobs.
    pub fn kind(&self) -> Option<&'static str> {
        match self.start {
            Start::Jobs { job, .. } => Some(job(0).kind()),
            Start::Booking(_) => None,
        }
    }

    /// Its rows, less those that have failed and wait for their next try. `$1` is the time.
    fn ready_rows(&self) -> Cow<'static, str> {
        let Some(kind) = self.kind() else { return self.rows.into() };
        format!("{} AND id NOT IN (SELECT row_id FROM failures WHERE kind = '{kind}' AND retry_at > $1)", self.rows)
            .into()
    }

    pub async fn due_jobs(&self, conn: &mut Conn) -> Result<Vec<Job>> {
        let Start::Jobs { order, job } = self.start else { return Ok(Vec::new()) };
        let text = format!("SELECT id FROM {} AND {} <= $1 ORDER BY {order} LIMIT $2", self.ready_rows(), self.at);
        let ids = Sql { text: text.into(), params: params![conn.now, BATCH] }.column(conn).await?;
        Ok(ids.into_iter().map(job).collect())
    }
}

impl Booking {
    pub async fn make(self, tx: &mut Tx) -> Result<()> {
        match self {
            Booking::Parcels => Parcel::start_due(tx).await,
            Booking::Posts => outside::due(tx).await,
            Booking::Refreshes => connected::due(tx).await,
            Booking::Retries => failures::retry_due(tx).await,
        }
    }
}
