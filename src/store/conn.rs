//! Reading, and transactions.
//!
//! Write transactions run one at a time on both databases, so what one has read stays true until it
//! commits. None may span a network call.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use sqlx::{PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use super::{Db, Job, Pools, Wake, queue};
use crate::clock::Moment;

pub(super) enum Link {
    Sqlite(SqlitePool),
    Postgres(PgPool),
    SqliteTx(Transaction<'static, Sqlite>),
    PostgresTx(Transaction<'static, Postgres>),
}

/// Something to read from. A [`Tx`] is one too.
pub struct Conn {
    pub(super) link: Link,
    pub now: Moment,
}

/// Dropped without a commit, it changes nothing and wakes nobody.
pub struct Tx {
    conn: Conn,
    pub(super) db: Db,
    /// Jobs that this process takes itself at the commit.
    pub(super) turns: Vec<Job>,
    wakes: Vec<Wake>,
    _place: Option<tokio::sync::OwnedMutexGuard<()>>,
}

impl Db {
    pub fn read(&self) -> Conn {
        let link = match &self.pools {
            Pools::Sqlite { readers, .. } => Link::Sqlite(readers.clone()),
            Pools::Postgres(pool) => Link::Postgres(pool.clone()),
        };
        Conn { link, now: self.clock.now() }
    }

    /// Waits in line behind this process's other writers.
    pub async fn begin(&self) -> Result<Tx> {
        let place = self.line.clone().lock_owned().await;
        Ok(Tx { _place: Some(place), ..self.begin_urgently().await? })
    }

    /// Waits only for the writer that is at work. It is for recording what has already happened
    /// outside, where every moment of waiting is one in which a crash would repeat it.
    pub async fn begin_urgently(&self) -> Result<Tx> {
        let link = match &self.pools {
            Pools::Sqlite { writer, .. } => Link::SqliteTx(writer.begin_with("BEGIN IMMEDIATE").await?),
            Pools::Postgres(pool) => {
                let mut tx = pool.begin().await?;
                sqlx::query("SELECT pg_advisory_xact_lock(8420, 1)").execute(&mut *tx).await?;
                Link::PostgresTx(tx)
            }
        };
        Ok(Tx {
            conn: Conn { link, now: self.clock.now() },
            db: self.clone(),
            turns: Vec::new(),
            wakes: Vec::new(),
            _place: None,
        })
    }
}

impl Tx {
    /// Tells the rest of this process, once the transaction has committed.
    pub fn wake(&mut self, wake: Wake) {
        self.wakes.push(wake);
    }

    /// Marks the point that [`undo`](Tx::undo) returns to.
    pub async fn mark(&mut self) -> Result<()> {
        sql!("SAVEPOINT mark").run(self).await.map(drop)
    }

    pub async fn undo(&mut self) -> Result<()> {
        sql!("ROLLBACK TO SAVEPOINT mark").run(self).await.map(drop)
    }

    pub async fn commit(self) -> Result<()> {
        match self.conn.link {
            Link::SqliteTx(tx) => tx.commit().await?,
            Link::PostgresTx(tx) => tx.commit().await?,
            Link::Sqlite(_) | Link::Postgres(_) => unreachable!("a Tx holds a transaction"),
        }
        if let Some(handler) = self.db.turns.lock().upgrade() {
            self.turns.into_iter().for_each(|job| drop(queue::spawn(&handler, job)));
        }
        self.wakes.into_iter().for_each(|wake| self.db.wake(wake));
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Conn;
    fn deref(&self) -> &Conn {
        &self.conn
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.conn
    }
}
