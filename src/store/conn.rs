//! Reading, and transactions.
//!
//! Write transactions run one at a time on both databases, so what one has read stays true until it
//! commits. None may span a network call.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use futures::future::BoxFuture;
use sqlx::{PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use super::{
    Db, Pools, Sql, Wake,
    write_queue::{AfterCommit, Priority, WriteGuard},
};
use crate::{store::ids::ProcessId, time::clock::Timestamp};

/// A pool to read from, or an open transaction, of either database.
pub(super) enum DbConnection {
    Sqlite(SqlitePool),
    Postgres(PgPool),
    SqliteTx(Transaction<'static, Sqlite>),
    PostgresTx(Transaction<'static, Postgres>),
}

/// Something to read from. A [`Tx`] is one too.
pub struct Conn {
    pub(super) link: DbConnection,
    pub now: Timestamp,
    /// Why the database itself has failed under this transaction. Nothing more is done in it.
    pub(super) outage: Option<String>,
    /// A statement has failed, and has not been rolled back. PostgreSQL would turn a commit into a
    /// rollback, and say nothing.
    pub(super) has_failed: bool,
}

/// A write transaction. Dropped without a commit, it changes nothing and wakes nobody. What it
/// reads may have been written by the writer before it, and is durable once its own commit returns.
pub struct Tx {
    guard: WriteGuard,
    pub(super) db: Db,
    pub(super) after_commit: AfterCommit,
}

impl Db {
    pub fn read(&self) -> Conn {
        let link = match &self.pools {
            Pools::Sqlite { readers, .. } => DbConnection::Sqlite(readers.clone()),
            Pools::Postgres(pool) => DbConnection::Postgres(pool.clone()),
        };
        Conn::new(link, self.clock.now())
    }

    pub fn begin(&self) -> BoxFuture<'_, Result<Tx>> {
        self.begin_as(Priority::Normal)
    }

    pub fn begin_as(&self, priority: Priority) -> BoxFuture<'_, Result<Tx>> {
        Box::pin(async move {
            Ok(Tx {
                guard: WriteGuard::take(self, priority).await?,
                db: self.clone(),
                after_commit: AfterCommit::default(),
            })
        })
    }
}

impl Tx {
    pub fn process(&self) -> ProcessId {
        self.db.process
    }

    /// Tells the rest of the hub, once the transaction has committed.
    pub fn wake(&mut self, wake: Wake) {
        self.after_commit.wakes.push(wake);
    }

    /// Whether another writer is waiting, which is when bulk work should commit what it has.
    pub fn has_waiting_writer(&self) -> bool {
        self.db.write_queue.has_waiting(Priority::Background)
    }

    /// Savepoints that are open together need different names.
    pub async fn savepoint(&mut self, name: &'static str) -> Result<Savepoint> {
        let statement = Sql::new(format!("SAVEPOINT {name}"), Vec::new());
        statement.run(self).await?;
        Ok(Savepoint {
            name,
            wakes: self.after_commit.wakes.len(),
            turns: self.after_commit.turns.len(),
        })
    }

    /// Undoes the writes since the savepoint, and whatever they would have set off.
    pub async fn rollback_to(&mut self, savepoint: Savepoint) -> Result<()> {
        self.after_commit.wakes.truncate(savepoint.wakes);
        self.after_commit.turns.truncate(savepoint.turns);
        self.roll_back(savepoint.name).await
    }

    /// A commit is refused if a statement has failed and was not rolled back. The other writers in
    /// the same group are not affected.
    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            self.ensure_no_outage()?;
            anyhow::ensure!(
                !self.has_failed,
                "a statement failed, so its transaction is rolled back"
            );
            self.guard.commit(self.db, self.after_commit).await
        })
    }
}

/// A point in a transaction that it can return to.
#[must_use]
pub struct Savepoint {
    name: &'static str,
    wakes: usize,
    turns: usize,
}

impl Conn {
    pub(super) fn new(link: DbConnection, now: Timestamp) -> Conn {
        Conn {
            link,
            now,
            outage: None,
            has_failed: false,
        }
    }

    pub(super) async fn roll_back(&mut self, savepoint: &'static str) -> Result<()> {
        let statement = Sql::new(format!("ROLLBACK TO SAVEPOINT {savepoint}"), Vec::new());
        statement.execute(self).await?;
        self.has_failed = false;
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Conn;
    fn deref(&self) -> &Conn {
        self.guard.conn()
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        self.guard.conn_mut()
    }
}
