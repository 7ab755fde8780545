//! Proof that no other hub runs on this database. It ends with the process, however that ends, so
//! a new hub takes back the old one's work with no timeout.

use std::fs::{File, TryLockError};

use anyhow::Result;
use sqlx::{ConnectOptions, Connection, PgConnection};

use super::Location;

pub struct HubLock(Held);

enum Held {
    File { _locked: File },
    Session(PgConnection, Location),
}

impl HubLock {
    /// `None` when another hub holds it.
    pub async fn take(location: &Location) -> Result<Option<HubLock>> {
        let held = match location {
            Location::Sqlite(path) => {
                let path = path.canonicalize().unwrap_or(path.clone()).with_added_extension("lock");
                let file = File::create(path).map_err(|error| location.unusable(error))?;
                match file.try_lock() {
                    Ok(()) => Some(Held::File { _locked: file }),
                    Err(TryLockError::WouldBlock) => None,
                    Err(TryLockError::Error(error)) => return Err(location.unusable(error)),
                }
            }
            Location::Postgres(options) => {
                let mut session = options.connect().await.map_err(|error| location.unusable(error))?;
                let taken = sqlx::query_scalar("SELECT pg_try_advisory_lock(8420, 2)").fetch_one(&mut session).await?;
                bool::then(taken, || Held::Session(session, location.clone()))
            }
        };
        Ok(held.map(HubLock))
    }

    /// Takes the lock again after PostgreSQL has restarted. False when another hub got there first.
    pub async fn keep(&mut self) -> Result<bool> {
        if let Held::Session(session, location) = &mut self.0
            && session.ping().await.is_err()
        {
            match HubLock::take(location).await? {
                Some(lock) => *self = lock,
                None => return Ok(false),
            }
        }
        Ok(true)
    }
}
