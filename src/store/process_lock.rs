//! A process's place in the hub: locks that end with it, however it ends, and so prove it alive and
//! make it the leader.
//!
//! On SQLite it is a file lock, and there is one process. On PostgreSQL it is a session with
//! advisory locks. The server ends a session that has been silent for [`LEASE`], which covers a
//! machine that is frozen or cut off.
//!
//! | Lock | Held by |
//! |---|---|
//! | 8420, 2 | the leader |
//! | 8420, 3 | each process that serves HTTP and Telegram |
//! | 8420, 4 | every process, or one alone during a restore |
//! | 8421, its id | each process |

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use anyhow::Result;
use sqlx::{ConnectOptions, PgConnection, postgres::PgConnectOptions};

use super::{Conn, DbLocation, Tx, conn::DbConnection, queue};
use crate::store::ids::ProcessId;

pub(super) const LEASE: Duration = Duration::from_secs(10);
/// Well inside the lease, so that a leader who is cut off stands down before the next stands up.
const MAX_RENEWAL: Duration = Duration::from_secs(5);

/// Where a process stands among the hub's processes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Leadership {
    /// The process holds no lock, so the others may take it for dead.
    #[default]
    Absent,
    Follows,
    Leads,
}

/// The locks that prove this process alive. They end when it is dropped.
pub struct ProcessLock(HeldLock);

enum HeldLock {
    File {
        _locked: File,
    },
    Session {
        /// `None` while PostgreSQL is away.
        session: Option<LockSession>,
        options: Box<PgConnectOptions>,
    },
}

struct LockSession {
    conn: PgConnection,
    leads: bool,
}

impl ProcessLock {
    /// Takes the locks. `None` when another process has the database to itself, as on SQLite any
    /// does.
    pub async fn take(location: &DbLocation) -> Result<Option<ProcessLock>> {
        let held = match location {
            DbLocation::Sqlite(path) => {
                let path = path
                    .canonicalize()
                    .unwrap_or(path.clone())
                    .with_added_extension("lock");
                let file = File::create(path).map_err(|error| location.unusable(error))?;
                match file.try_lock() {
                    Ok(()) => HeldLock::File { _locked: file },
                    Err(TryLockError::WouldBlock) => return Ok(None),
                    Err(TryLockError::Error(error)) => return Err(location.unusable(error)),
                }
            }
            DbLocation::Postgres(options) => {
                let session = LockSession::open(options)
                    .await
                    .map_err(|error| location.unusable(error))?;
                let Some(session) = session else {
                    return Ok(None);
                };
                HeldLock::Session {
                    session: Some(session),
                    options: options.clone(),
                }
            }
        };
        Ok(Some(ProcessLock(held)))
    }

    /// Takes the locks as the leader. `None` when a hub is running on the database.
    pub async fn take_first(location: &DbLocation) -> Result<Option<ProcessLock>> {
        let lock = ProcessLock::take(location).await?;
        Ok(lock.filter(|lock| match &lock.0 {
            HeldLock::File { .. } => true,
            HeldLock::Session { session, .. } => {
                session.as_ref().is_none_or(|session| session.leads)
            }
        }))
    }

    /// Takes the database for a command that must have it to itself, so `None` while any process
    /// runs. The lock needs no renewing.
    pub async fn take_alone(location: &DbLocation) -> Result<Option<ProcessLock>> {
        let mut lock = ProcessLock::take(location).await?;
        let Some(ProcessLock(HeldLock::Session {
            session: Some(session),
            ..
        })) = &mut lock
        else {
            return Ok(lock);
        };
        let hold =
            "SELECT set_config('idle_session_timeout', '0', FALSE), pg_try_advisory_lock(8420, 4)";
        let (_, is_alone): (String, bool) =
            sqlx::query_as(hold).fetch_one(&mut session.conn).await?;
        Ok(lock.filter(|_| is_alone))
    }

    /// Keeps the lease, takes the lead if it is free, and connects again after PostgreSQL has been
    /// away. A process with no endpoints, such as a piped chat, leaves the lead to any that has
    /// them.
    pub async fn renew(&mut self, process: ProcessId, has_endpoints: bool) -> Leadership {
        let HeldLock::Session {
            session: slot,
            options,
        } = &mut self.0
        else {
            return Leadership::Leads;
        };
        let last = slot.take();
        let renewal = async {
            let mut session = match last {
                Some(session) => session,
                None => LockSession::open(options).await.ok()??,
            };
            session.lock(process, has_endpoints).await.ok()?;
            Some(session)
        };
        *slot = tokio::time::timeout(MAX_RENEWAL, renewal)
            .await
            .ok()
            .flatten();
        match slot {
            Some(LockSession { leads: true, .. }) => Leadership::Leads,
            Some(_) => Leadership::Follows,
            None => Leadership::Absent,
        }
    }
}

impl LockSession {
    /// Connects, and takes the lead if it is free. `None` during a restore.
    async fn open(options: &PgConnectOptions) -> sqlx::Result<Option<LockSession>> {
        let mut conn = options
            .clone()
            .disable_statement_logging()
            .connect()
            .await?;
        let begin = "SELECT set_config('idle_session_timeout', $1, FALSE),
            pg_try_advisory_lock_shared(8420, 4), pg_try_advisory_lock(8420, 2)";
        let (_, is_admitted, leads): (String, bool, bool) = sqlx::query_as(begin)
            .bind(LEASE.as_millis().to_string())
            .fetch_one(&mut conn)
            .await?;
        Ok(is_admitted.then_some(LockSession { conn, leads }))
    }

    /// The leader's lock is taken once, so that one call gives it up. The others may be taken any
    /// number of times.
    async fn lock(&mut self, process: ProcessId, has_endpoints: bool) -> sqlx::Result<()> {
        let locks = "SELECT pg_try_advisory_lock_shared(8421, CAST($1 AS INTEGER)), CASE
            WHEN CASE WHEN $2 THEN NOT pg_try_advisory_lock_shared(8420, 3) ELSE EXISTS (
                SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
                WHERE datname = current_database() AND locktype = 'advisory' AND classid = 8420
                AND objid = 3) END
            THEN CASE WHEN $3 THEN NOT pg_advisory_unlock(8420, 2) ELSE FALSE END
            WHEN $3 THEN TRUE ELSE pg_try_advisory_lock(8420, 2) END";
        let query = sqlx::query_as(locks)
            .bind(process.0)
            .bind(has_endpoints)
            .bind(self.leads);
        let (_, leads): (bool, bool) = query.fetch_one(&mut self.conn).await?;
        self.leads = leads;
        Ok(())
    }
}

/// Another of the hub's processes, or this one.
#[derive(sqlx::FromRow)]
pub struct Process {
    pub id: ProcessId,
    pub is_dead: bool,
}

impl Process {
    pub async fn join(tx: &mut Tx) -> Result<()> {
        const INSERT: &str =
            "INSERT INTO processes (id, started_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        sql!(INSERT, tx.process(), tx.now).run(tx).await.map(drop)
    }

    /// Every process, as the process `own` sees it. After a restart of PostgreSQL, all get a moment
    /// to take their locks again.
    pub async fn all(conn: &mut Conn, own: ProcessId) -> Result<Vec<Process>> {
        const SQLITE: &str = "/* sqlite */ SELECT id, id <> $1 AS is_dead FROM processes";
        const POSTGRES: &str = "/* postgres */
            SELECT id, id <> $1
            AND pg_postmaster_start_time() < clock_timestamp() - INTERVAL '4 seconds'
            AND id NOT IN (SELECT CAST(objid AS BIGINT) FROM pg_locks WHERE locktype = 'advisory'
            AND classid = 8421) AS is_dead
            FROM processes";
        let select = match conn.link {
            DbConnection::Sqlite(_) | DbConnection::SqliteTx(_) => sql!(SQLITE, own),
            DbConnection::Postgres(_) | DbConnection::PostgresTx(_) => sql!(POSTGRES, own),
        };
        select.all(conn).await
    }

    /// Forgets the dead, with their jobs.
    pub async fn remove_dead(tx: &mut Tx) -> Result<()> {
        let own = tx.process();
        let processes = Process::all(tx, own).await?;
        for process in processes.iter().filter(|process| process.is_dead) {
            queue::forget(tx, process.id).await?;
            sql!("DELETE FROM processes WHERE id = $1", process.id)
                .run(tx)
                .await?;
        }
        Ok(())
    }
}
