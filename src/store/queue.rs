//! The job queue on apalis, and every workaround that apalis needs.
//!
//! A job is pushed inside its caller's transaction. Rows bound how much runs at once (one turn a
//! chat, a few task slots), so workers have no limit of their own and never sit on prefetched jobs.
//!
//! A person is waiting for a turn, so the leader takes one that it starts at the commit.
//! That spares two commits. The run's row is what a crash leaves behind, as it is for any job.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::Poll,
    time::Duration,
};

use anyhow::Result;
use apalis::prelude::{BackendExt, TaskBuilder, WorkerBuilder, WorkerError};
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use futures::{Stream, StreamExt, future::BoxFuture, stream};
use serde_json::Value;

use super::{Conn, Db, Job, Pools, Queue, Tx, Wake, conn::DbConnection};
use crate::{security::secrets, store::ids::ProcessId, time::clock::SECOND};

const BATCH: usize = 32;

/// A statement on apalis's tables, which PostgreSQL keeps in a schema of their own.
macro_rules! queue_sql {
    ($conn:expr, $before:literal, $after:literal $(, $param:expr)*) => {
        match $conn.link {
            DbConnection::Sqlite(_) | DbConnection::SqliteTx(_) => {
                sql!(concat!("/* sqlite */ ", $before, " ", $after) $(, $param)*)
            }
            DbConnection::Postgres(_) | DbConnection::PostgresTx(_) => {
                sql!(concat!("/* postgres */ ", $before, " apalis.", $after) $(, $param)*)
            }
        }
    };
}

impl Tx {
    /// Adds a job to its own queue. It runs only if this transaction commits.
    pub async fn enqueue(&mut self, job: Job) -> Result<()> {
        if matches!(job, Job::Turn(_)) && self.db.turn_handler.lock().strong_count() > 0 {
            self.after_commit.turns.push(job);
            return Ok(());
        }
        self.enqueue_on(job.queue(), job).await
    }

    pub async fn enqueue_on(&mut self, queue: Queue, job: Job) -> Result<()> {
        self.push(queue, serde_json::to_vec(&job)?).await
    }

    /// The jobs travel as one apalis job, since apalis commits once for each that it fetches or
    /// finishes.
    pub async fn enqueue_all(&mut self, queue: Queue, jobs: &[Job]) -> Result<()> {
        self.push(queue, serde_json::to_vec(jobs)?).await
    }

    fn push<'a>(&'a mut self, queue: Queue, payload: Vec<u8>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            self.ensure_no_outage()?;
            // Due since the epoch, so a clock that is set back cannot delay it.
            let task = TaskBuilder::new(payload).run_at_timestamp(0).build();
            let pushed = match &mut self.link {
                DbConnection::SqliteTx(tx) => {
                    apalis_sqlite::queries::push_tasks(&mut **tx, &queue.name(), &[task])
                        .await
                        .map_err(|error| error.to_string())
                }
                DbConnection::PostgresTx(tx) => {
                    apalis_postgres::queries::push_tasks(&mut **tx, &queue.name(), vec![task])
                        .await
                        .map_err(|error| error.to_string())
                }
                DbConnection::Sqlite(_) | DbConnection::Postgres(_) => {
                    unreachable!("a Tx holds a transaction")
                }
            };
            // Only the database itself can fail a push.
            self.outage = pushed.err();
            self.ensure_no_outage()?;
            self.wake(Wake::Queue(queue));
            Ok(())
        })
    }
}

/// The names of the queues with a job that no worker has taken.
pub async fn waiting(conn: &mut Conn) -> Result<Vec<String>> {
    queue_sql!(
        conn,
        "SELECT DISTINCT job_type FROM",
        "jobs WHERE status = 'Pending'"
    )
    .column(conn)
    .await
}

/// Forgets the jobs and workers of a dead process. What they stood for is enqueued again from the
/// rows.
pub(super) async fn forget(tx: &mut Tx, process: ProcessId) -> Result<()> {
    let own = Queue::Own(process).name();
    let workers = format!("{process}-%");
    queue_sql!(
        tx,
        "DELETE FROM",
        "jobs WHERE job_type = $1 OR lock_by LIKE $2",
        own,
        workers
    )
    .run(tx)
    .await?;
    queue_sql!(tx, "DELETE FROM", "workers WHERE id LIKE $1", workers)
        .run(tx)
        .await
        .map(drop)
}

/// Deletes the jobs that have run. apalis's own `vacuum_before` also deletes fresh rows.
pub async fn delete_finished(tx: &mut Tx) -> Result<()> {
    queue_sql!(tx, "DELETE FROM", "jobs WHERE status IN ('Done', 'Killed')")
        .run(tx)
        .await
        .map(drop)
}

/// The function that does jobs, and deals with their failures.
pub struct JobHandler(pub Box<dyn Fn(Vec<Job>) -> BoxFuture<'static, ()> + Send + Sync>);

pub(super) fn spawn(handler: &JobHandler, jobs: Vec<Job>) -> tokio::task::JoinHandle<()> {
    tokio::spawn(handler.0(jobs))
}

/// Works a queue for ever. apalis ends a worker on any database error, so a new one takes its
/// place.
pub async fn work(db: Db, queue: Queue, handler: JobHandler) -> Result<()> {
    let handler = Arc::new(handler);
    if queue == Queue::Chat {
        *db.turn_handler.lock() = Arc::downgrade(&handler);
    }
    loop {
        if let Err(error) = worker(&db, queue, handler.clone()).await {
            tracing::warn!(
                "the {} worker stopped and starts again: {error}",
                queue.name()
            );
        }
        tokio::time::sleep(SECOND).await;
    }
}

fn worker(
    db: &Db,
    queue: Queue,
    handler: Arc<JobHandler>,
) -> BoxFuture<'static, Result<(), WorkerError>> {
    let unclaimed = Arc::new(AtomicUsize::new(0));
    let notifier = notifier(db, queue, unclaimed.clone());
    // apalis retries an error 25 times at once and stops on a payload it cannot decode, so it sees
    // neither. The handler arranges the next try, and the sweep finds whatever is still left
    // undone.
    let handle = move |payload: Value| {
        let _ = unclaimed.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        let jobs = if payload.is_array() {
            payload
        } else {
            Value::Array(vec![payload])
        };
        let job = serde_json::from_value(jobs).map(|jobs| spawn(&handler, jobs));
        async move {
            match job {
                Ok(job) => drop(job.await),
                Err(error) => tracing::error!("a job cannot be read: {error}"),
            }
            Ok::<(), std::convert::Infallible>(())
        }
    };
    // A reused name would strand the jobs of the worker that had it.
    let builder = WorkerBuilder::new(format!("{}-{}", db.process, secrets::token()));
    macro_rules! run {
        ($storage:expr, $config:ty) => {{
            let config = <$config>::default()
                .queue(&queue.name())
                .batch_size(BATCH)
                .lock_tasks(false);
            let backend = $storage.with_config(config).poll_with_stream(notifier);
            Box::pin(builder.backend(backend).build(handle).run())
        }};
    }
    match &db.pools {
        Pools::Sqlite { writer, .. } => {
            run!(SqliteStorage::<Value>::new(writer), apalis_sqlite::Config)
        }
        Pools::Postgres(pool) => run!(PostgresStorage::<Value>::new(pool), apalis_postgres::Config),
    }
}

/// Wakes a worker, which would otherwise look for jobs only on its heartbeat.
///
/// A ring during a fetch is dropped, so it is repeated twice while a job is still unclaimed. apalis
/// polls the stream once for each wake-up and would lose the waker, so it is drained every time.
fn notifier(
    db: &Db,
    queue: Queue,
    unclaimed: Arc<AtomicUsize>,
) -> impl Stream<Item = ()> + Send + Unpin + use<> {
    let (ring, mut rings) = futures::channel::mpsc::unbounded();
    let mut wakes = db.listen();
    tokio::spawn(async move {
        // The pauses in milliseconds before each repeat of a ring, the next one last.
        let mut echoes = Vec::new();
        let is_for_queue = move |wake| (wake == Wake::Queue(queue)).then_some(());
        loop {
            let pause = Duration::from_millis(*echoes.last().unwrap_or(&0));
            tokio::select! {
                () = wakes.next(is_for_queue) => {
                    unclaimed.fetch_add(1, Relaxed);
                    echoes = vec![30, 3];
                }
                () = tokio::time::sleep(pause), if !echoes.is_empty() => {
                    echoes.pop();
                    let missed = if echoes.is_empty() {
                        unclaimed.swap(0, Relaxed)
                    } else {
                        unclaimed.load(Relaxed)
                    };
                    if missed == 0 {
                        echoes.clear();
                        continue;
                    }
                }
            }
            if ring.unbounded_send(()).is_err() {
                return;
            }
        }
    });
    stream::poll_fn(move |cx| {
        while let Poll::Ready(Some(())) = rings.poll_next_unpin(cx) {}
        Poll::Pending
    })
}
