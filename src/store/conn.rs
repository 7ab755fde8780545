//! Reading, and transactions.
//!
//! Write transactions run one at a time on both databases, so what one has read stays true until it
//! commits. None may span a network call.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use sqlx::{PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use super::{Db, Pools, Wake};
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
    db: Db,
    wakes: Vec<Wake>,
}

impl Db {
    pub fn read(&self) -> Conn {
        let link = match &self.pools {
            Pools::Sqlite { readers, .. } => Link::Sqlite(readers.clone()),
            Pools::Postgres(pool) => Link::Postgres(pool.clone()),
        };
        Conn { link, now: self.clock.now() }
    }

    pub async fn begin(&self) -> Result<Tx> {
        let link = match &self.pools {
            Pools::Sqlite { writer, .. } => Link::SqliteTx(writer.begin_with("BEGIN IMMEDIATE").await?),
            Pools::Postgres(pool) => {
                let mut tx = pool.begin().await?;
                sqlx::query("SELECT pg_advisory_xact_lock(8420, 1)").execute(&mut *tx).await?;
                Link::PostgresTx(tx)
            }
        };
        Ok(Tx { conn: Conn { link, now: self.clock.now() }, db: self.clone(), wakes: Vec::new() })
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
