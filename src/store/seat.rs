//! A process's place in the hub: locks that end with it, however it ends, and so prove it alive and make it the leader.
//!
//! On SQLite it is a file lock, and there is one process. On PostgreSQL it is a session with two advisory locks. The
//! server ends a session that has been silent for [`LEASE`], which covers a machine that is frozen or cut off.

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
    /// `None` when another process has the SQLite file.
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

    /// Needs no renewing afterwards. It is for a command that must have the database to itself.
    pub async fn hold(mut self) -> Result<Seat> {
        if let Held::Session(Some(session), _) = &mut self.0 {
            sqlx::raw_sql("SET idle_session_timeout = 0").execute(&mut session.conn).await?;
        }
        Ok(self)
    }

    /// Keeps the lease, takes the lead if it is free, and connects again after PostgreSQL has been away.
    pub async fn renew(&mut self, process: ProcessId) -> Standing {
        let Held::Session(slot, options) = &mut self.0 else { return Standing::Leads };
        let last = slot.take();
        let renewal = async {
            let mut session = match last {
                Some(session) => session,
                None => Session::open(options).await?,
            };
            session.lock(process).await.map(|()| session)
        };
        *slot = tokio::time::timeout(LONGEST_RENEWAL, renewal).await.ok().and_then(Result::ok);
        match slot {
            Some(Session { leads: true, .. }) => Standing::Leads,
            Some(_) => Standing::Follows,
            None => Standing::Absent,
        }
    }
}

impl Session {
    async fn open(options: &PgConnectOptions) -> sqlx::Result<Session> {
        let mut conn = options.clone().disable_statement_logging().connect().await?;
        let begin = "SELECT set_config('idle_session_timeout', $1, FALSE), pg_try_advisory_lock(8420, 2)";
        let (_, leads): (String, bool) =
            sqlx::query_as(begin).bind(LEASE.as_millis().to_string()).fetch_one(&mut conn).await?;
        Ok(Session { conn, leads })
    }

    /// A session may take a lock that it holds any number of times.
    async fn lock(&mut self, process: ProcessId) -> sqlx::Result<()> {
        let locks = "SELECT pg_try_advisory_lock(8420, 2), pg_try_advisory_lock_shared(8421, CAST($1 AS INTEGER))";
        self.leads = sqlx::query_scalar(locks).bind(process.0).fetch_one(&mut self.conn).await?;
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

    /// Forgets the dead, with their jobs. Returns them.
    pub async fn bury(tx: &mut Tx) -> Result<Vec<ProcessId>> {
        let own = tx.process();
        let all = Process::all(tx, own).await?;
        let dead: Vec<ProcessId> = all.iter().filter(|process| process.is_dead).map(|process| process.id).collect();
        for process in &dead {
            queue::forget(tx, *process).await?;
            sql!("DELETE FROM processes WHERE id = $1", process).run(tx).await?;
        }
        Ok(dead)
    }
}
