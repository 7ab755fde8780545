//! The queue in which this process's writers wait, and group commit.
//!
//! A writer that finds others behind it leaves the database's transaction open. They each work
//! under a savepoint, and one commit serves them all. No writer hears of success before that
//! commit.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use anyhow::Result;
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};

use super::{Conn, Db, Job, Pools, Wake, conn::DbConnection, queue, sql::Outage};

/// PostgreSQL slows down past 64 savepoints in a transaction.
const MAX_GROUP: usize = 30;

/// Who goes first. A writer has at most one of a lower priority waiting ahead of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Work that comes in bulk, and that nobody is watching: timers, polls and tasks.
    Background,
    Normal,
    /// The record of what has already happened outside, which a crash before the commit would
    /// repeat.
    Urgent,
}

/// This process's writers, which hold the database one at a time.
#[derive(Default)]
pub(super) struct WriteQueue {
    open: Arc<Mutex<Option<CommitGroup>>>,
    /// A writer passes the entrance of its own priority and those above it. An urgent one has none.
    entrances: [Mutex<()>; 2],
    /// For each priority, how many writers of at least that priority are waiting.
    waiting: [AtomicUsize; 3],
    /// Whether any writer has come since this was last reset.
    pub used: AtomicBool,
    /// When a commit last failed, and why.
    pub failure: parking_lot::Mutex<Option<(Instant, String)>>,
}

impl WriteQueue {
    pub fn has_waiting(&self, at_least: Priority) -> bool {
        self.waiting[at_least as usize].load(Relaxed) > 0
    }

    async fn wait_for_front(&self, priority: Priority) -> WriteGuard {
        self.used.store(true, Relaxed);
        let _counted: Vec<CountGuard> = self.waiting[..=priority as usize]
            .iter()
            .map(CountGuard::new)
            .collect();
        let mut entered = Vec::new();
        for entrance in &self.entrances[priority as usize..] {
            entered.push(entrance.lock().await);
        }
        WriteGuard(self.open.clone().lock_owned().await)
    }
}

/// What follows a commit.
#[derive(Default)]
pub(super) struct AfterCommit {
    pub wakes: Vec<Wake>,
    /// Jobs that this process takes itself.
    pub turns: Vec<Job>,
}

impl AfterCommit {
    fn run(self, db: &Db, turn_handler: Option<&queue::JobHandler>) {
        if let Some(handler) = turn_handler {
            for turn in self.turns {
                queue::spawn(handler, vec![turn]);
            }
        }
        for wake in self.wakes {
            db.wake(wake);
        }
    }
}

/// A writer that has finished, and the channel on which it waits for the commit.
type GroupMember = (AfterCommit, oneshot::Sender<Result<()>>);

/// An open transaction, and the writers who have finished in it.
struct CommitGroup {
    conn: Conn,
    members: Vec<GroupMember>,
    /// The writes since the last savepoint are of a writer who has not finished.
    unfinished: bool,
    /// The highest priority among its writers. It does not stay open for a writer of a lower one.
    priority: Priority,
}

/// The front of the queue. Once taken by a writer, it holds a group.
pub(super) struct WriteGuard(OwnedMutexGuard<Option<CommitGroup>>);

impl WriteGuard {
    pub async fn take(db: &Db, priority: Priority) -> Result<WriteGuard> {
        let mut guard = db.write_queue.wait_for_front(priority).await;
        match &mut *guard.0 {
            None => *guard.0 = Some(CommitGroup::open(db, priority).await?),
            Some(group) => {
                group.discard_unfinished().await?;
                sql!("SAVEPOINT writer").execute(&mut group.conn).await?;
                group.unfinished = true;
                group.conn.now = db.clock.now();
                group.priority = group.priority.max(priority);
            }
        }
        Ok(guard)
    }

    pub fn conn(&self) -> &Conn {
        &self.0.as_ref().expect("a group").conn
    }

    pub fn conn_mut(&mut self) -> &mut Conn {
        &mut self.0.as_mut().expect("a group").conn
    }

    pub async fn commit(mut self, db: Db, after_commit: AfterCommit) -> Result<()> {
        let group = self.0.as_mut().expect("a group");
        let (member, outcome) = oneshot::channel();
        group.members.push((after_commit, member));
        group.unfinished = false;
        // Both run apart from this writer, so that its being dropped cannot strand the others.
        if !db.write_queue.has_waiting(group.priority) || group.members.len() >= MAX_GROUP {
            tokio::spawn(self.close(db));
        } else {
            if group.members.len() == 1 {
                let priority = group.priority.min(Priority::Normal);
                tokio::spawn(async move {
                    let guard = db.write_queue.wait_for_front(priority).await;
                    guard.close(db).await;
                });
            }
            drop(self);
        }
        outcome.await?
    }

    /// Commits the open group, and tells each of its members how that went.
    async fn close(mut self, db: Db) {
        let Some(mut group) = self.0.take() else {
            return;
        };
        let members = std::mem::take(&mut group.members);
        let outcome = group.commit(&db, &members).await;
        if let Err(error) = &outcome {
            *db.write_queue.failure.lock() = Some((Instant::now(), format!("{error:#}")));
        }
        let handler = db.turn_handler.lock().upgrade();
        for (after_commit, member) in members {
            let result = match &outcome {
                Ok(()) => {
                    after_commit.run(&db, handler.as_deref());
                    Ok(())
                }
                Err(error) => Err(Outage(format!("{error:#}")).into()),
            };
            let _ = member.send(result);
        }
    }
}

impl Drop for WriteGuard {
    /// With nobody else's writes in it, the transaction is simply rolled back.
    fn drop(&mut self) {
        self.0.take_if(|group| group.members.is_empty());
    }
}

impl CommitGroup {
    async fn open(db: &Db, priority: Priority) -> Result<CommitGroup> {
        let link = match &db.pools {
            Pools::Sqlite { writer, .. } => {
                DbConnection::SqliteTx(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Pools::Postgres(pool) => DbConnection::PostgresTx(
                pool.begin_with("BEGIN; SELECT pg_advisory_xact_lock(8420, 1)")
                    .await?,
            ),
        };
        Ok(CommitGroup {
            conn: Conn::new(link, db.clock.now()),
            members: Vec::new(),
            unfinished: false,
            priority,
        })
    }

    async fn discard_unfinished(&mut self) -> Result<()> {
        if self.unfinished {
            self.conn.roll_back("writer").await?;
            self.unfinished = false;
        }
        Ok(())
    }

    async fn commit(mut self, db: &Db, members: &[GroupMember]) -> Result<()> {
        self.discard_unfinished().await?;
        let wakes: Vec<Wake> = members
            .iter()
            .flat_map(|(after_commit, _)| after_commit.wakes.clone())
            .collect();
        db.notify_peers(&mut self.conn, wakes.into_iter()).await?;
        self.conn.ensure_no_outage()?;
        match self.conn.link {
            DbConnection::SqliteTx(tx) => Ok(tx.commit().await?),
            DbConnection::PostgresTx(tx) => Ok(tx.commit().await?),
            DbConnection::Sqlite(_) | DbConnection::Postgres(_) => {
                unreachable!("a group holds a transaction")
            }
        }
    }
}

/// A guard that adds one to a count for as long as it lives.
struct CountGuard<'a>(&'a AtomicUsize);

impl CountGuard<'_> {
    fn new(count: &AtomicUsize) -> CountGuard<'_> {
        count.fetch_add(1, Relaxed);
        CountGuard(count)
    }
}

impl Drop for CountGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
