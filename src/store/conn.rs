//! Reading, and transactions.
//!
//! Write transactions run one at a time on both databases, so what one has read stays true until it
//! commits. None may span a network call.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use sqlx::{PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use super::{
    Db, Pools, Wake,
    line::{Aftermath, Place},
};
use crate::{clock::Moment, ids::ProcessId};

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
    /// Why the database itself has failed under this transaction. Nothing more is done in it.
    pub(super) outage: Option<String>,
}

/// Dropped without a commit, it changes nothing and wakes nobody. What it reads may have been
/// written by the writer before it, and is durable once its own commit returns.
pub struct Tx {
    place: Place,
    pub(super) db: Db,
    pub(super) aftermath: Aftermath,
}

impl Db {
    pub fn read(&self) -> Conn {
        let link = match &self.pools {
            Pools::Sqlite { readers, .. } => Link::Sqlite(readers.clone()),
            Pools::Postgres(pool) => Link::Postgres(pool.clone()),
        };
        Conn { link, now: self.clock.now(), outage: None }
    }

    pub async fn begin(&self) -> Result<Tx> {
        Ok(Tx { place: Place::take(self, false).await?, db: self.clone(), aftermath: Aftermath::default() })
    }

    /// Goes ahead of other writers. It is for recording what has already happened outside, which a
    /// crash before the commit would repeat.
    pub async fn begin_urgently(&self) -> Result<Tx> {
        Ok(Tx { place: Place::take(self, true).await?, db: self.clone(), aftermath: Aftermath::default() })
    }
}

impl Tx {
    pub fn process(&self) -> ProcessId {
        self.db.process
    }

    /// Tells the rest of the hub, once the transaction has committed.
    pub fn wake(&mut self, wake: Wake) {
        self.aftermath.wakes.push(wake);
    }

    /// Whether another writer is waiting, which is when bulk work should commit what it has.
    pub fn is_awaited(&self) -> bool {
        self.db.line.is_waited_in()
    }

    /// Marks the point that [`undo`](Tx::undo) returns to.
    pub async fn mark(&mut self) -> Result<()> {
        sql!("SAVEPOINT mark").run(self).await.map(drop)
    }

    pub async fn undo(&mut self) -> Result<()> {
        sql!("ROLLBACK TO SAVEPOINT mark").run(self).await.map(drop)
    }

    pub async fn commit(self) -> Result<()> {
        self.place.commit(self.db, self.aftermath).await
    }
}

impl Deref for Tx {
    type Target = Conn;
    fn deref(&self) -> &Conn {
        self.place.conn()
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        self.place.conn_mut()
    }
}
