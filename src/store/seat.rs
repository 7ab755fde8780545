//! A process's place in the hub: locks that end with it, however it ends, and so prove it alive and make it the leader.
//!
//! On SQLite it is a file lock, and there is one process. On PostgreSQL it is a session with advisory locks. The
//! server ends a session that has been silent for [`LEASE`], which covers a machine that is frozen or cut off.
//!
//! | Lock | Held by |
//! |---|---|
//! | 8420, 2 | the leader |
//! | 8420, 3 | each process that serves HTTP and Telegram |
//! | 8420, 4 | every seat, or one alone during a restore |
//! | 8421, its id | each process |

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use anyhow::Result;
use sqlx::{ConnectOptions, PgConnection, postgres::PgConnectOptions};

use super::{Conn, Location, Tx, conn::Link, queue};
use crate::ids::ProcessId;

pub(super) const LEASE: Duration = Duration::from_secs(10);
/// Well inside the lease, so that a leader who is cut off stands down before the next stands up.
const LONGEST_RENEWAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Standing {
    /// It holds no lock, so the others may take it for dead.
    #[default]
    Absent,
    Follows,
    Leads,
}

pub struct Seat(Held);

enum Held {
    File { _locked: File },
    Session(Option<Session>, Box<PgConnectOptions>),
}

struct Session {
    conn: PgConnection,
    leads: bool,
}

impl Seat {
    /// `None` when another process has the database to itself, as on SQLite any does.
    pub async fn take(location: &Location) -> Result<Option<Seat>> {
        let held = match location {
            Location::Sqlite(path) => {
                let path = path.canonicalize().unwrap_or(path.clone()).with_added_extension("lock");
                let file = File::create(path).map_err(|error| location.unusable(error))?;
                match file.try_lock() {
                    Ok(()) => Held::File { _locked: file },
                    Err(TryLockError::WouldBlock) => return Ok(None),
                    Err(TryLockError::Error(error)) => return Err(location.unusable(error)),
                }
            }
            Location::Postgres(options) => {
                let session = Session::open(options).await.map_err(|error| location.unusable(error))?;
                let Some(session) = session else { return Ok(None) };
                Held::Session(Some(session), options.clone())
            }
        };
        Ok(Some(Seat(held)))
    }

    /// `None` when a hub is running on the database.
    pub async fn take_first(location: &Location) -> Result<Option<Seat>> {
        let is_first = |seat: &Seat| !matches!(seat.0, Held::Session(Some(Session { leads: false, .. }), _));
        Ok(Seat::take(location).await?.filter(is_first))
    }

    /// For a command that must have the database to itself, so `None` while any process runs. It needs no renewing.
    pub async fn take_alone(location: &Location) -> Result<Option<Seat>> {
        let mut seat = Seat::take(location).await?;
        let Some(Seat(Held::Session(Some(session), _))) = &mut seat else { return Ok(seat) };
        let hold = "SELECT set_config('idle_session_timeout', '0', FALSE), pg_try_advisory_lock(8420, 4)";
        let (_, is_alone): (String, bool) = sqlx::query_as(hold).fetch_one(&mut session.conn).await?;
        Ok(seat.filter(|_| is_alone))
    }

    /// Keeps the lease, takes the lead if it is free, and connects again after PostgreSQL has been away. A process
    /// with no doors, such as a piped chat, leaves the lead to any that has them.
    pub async fn renew(&mut self, process: ProcessId, has_doors: bool) -> Standing {
        let Held::Session(slot, options) = &mut self.0 else { return Standing::Leads };
        let last = slot.take();
        let renewal = async {
            let mut session = match last {
                Some(session) => session,
                None => Session::open(options).await.ok()??,
            };
            session.lock(process, has_doors).await.ok().map(|()| session)
        };
        *slot = tokio::time::timeout(LONGEST_RENEWAL, renewal).await.ok().flatten();
        match slot {
            Some(Session { leads: true, .. }) => Standing::Leads,
            Some(_) => Standing::Follows,
            None => Standing::Absent,
        }
    }
}

impl Session {
    /// `None` during a restore.
    async fn open(options: &PgConnectOptions) -> sqlx::Result<Option<Session>> {
        let mut conn = options.clone().disable_statement_logging().connect().await?;
        let begin = "SELECT set_config('idle_session_timeout', $1, FALSE), pg_try_advisory_lock_shared(8420, 4), pg_try_advisory_lock(8420, 2)";
        let (_, is_admitted, leads): (String, bool, bool) =
            sqlx::query_as(begin).bind(LEASE.as_millis().to_string()).fetch_one(&mut conn).await?;
        Ok(is_admitted.then_some(Session { conn, leads }))
    }

    /// The leader's lock is taken once, so that one call gives it up. The others may be taken any number of times.
    async fn lock(&mut self, process: ProcessId, has_doors: bool) -> sqlx::Result<()> {
        let locks = "SELECT pg_try_advisory_lock_shared(8421, CAST($1 AS INTEGER)), CASE
            WHEN CASE WHEN $2 THEN NOT pg_try_advisory_lock_shared(8420, 3) ELSE EXISTS (
                SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
                WHERE datname = current_database() AND locktype = 'advisory' AND classid = 8420 AND objid = 3) END
            THEN CASE WHEN $3 THEN NOT pg_advisory_unlock(8420, 2) ELSE FALSE END
            WHEN $3 THEN TRUE ELSE pg_try_advisory_lock(8420, 2) END";
        let query = sqlx::query_as(locks).bind(process.0).bind(has_doors).bind(self.leads);
        (_, self.leads) = query.fetch_one(&mut self.conn).await.map(|row: (bool, bool)| row)?;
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
        let insert = "INSERT INTO processes (id, started_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        sql!(insert, tx.process(), tx.now).run(tx).await.map(drop)
    }

    /// As the process `own` sees them. After a restart of PostgreSQL, all get a moment to take their locks again.
    pub async fn all(conn: &mut Conn, own: ProcessId) -> Result<Vec<Process>> {
        let select = match conn.link {
            Link::Sqlite(_) | Link::SqliteTx(_) => "SELECT id, id <> $1 AS is_dead FROM processes",
            Link::Postgres(_) | Link::PostgresTx(_) => {
                "SELECT id, id <> $1 AND pg_postmaster_start_time() < clock_timestamp() - INTERVAL '4 seconds'
                    AND id NOT IN (SELECT CAST(objid AS BIGINT) FROM pg_locks WHERE locktype = 'advisory' AND classid = 8421) AS is_dead
                 FROM processes"
            }
        };
        sql!(select, own).all(conn).await
    }

    /// Forgets the dead, with their jobs.
    pub async fn bury(tx: &mut Tx) -> Result<()> {
        let own = tx.process();
        for process in Process::all(tx, own).await?.into_iter().filter(|process| process.is_dead) {
            queue::forget(tx, process.id).await?;
            sql!("DELETE FROM processes WHERE id = $1", process.id).run(tx).await?;
        }
        Ok(())
    }
}
