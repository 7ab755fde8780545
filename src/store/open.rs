//! Opens the database and brings its schema up to date.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use sqlx::{
    ConnectOptions, Connection,
    pool::PoolOptions,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tokio::sync::broadcast;

use super::{Db, Pools};
use crate::clock::Clock;

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Db {
    pub async fn open(location: &Location, clock: Clock) -> Result<Db> {
        let pools = match location {
            Location::Sqlite(path) => sqlite(path).await,
            Location::Postgres(options) => postgres(options).await,
        };
        let pools = pools.map_err(|error| location.unusable(error))?;
        Ok(Db { pools, line: Default::default(), turns: Default::default(), clock, wakes: broadcast::channel(1024).0 })
    }
}

impl Location {
    pub(super) fn unusable(&self, error: impl ToString) -> anyhow::Error {
        let place = match self {
            Location::Sqlite(path) => path.display().to_string(),
            Location::Postgres(options) => format!("{}:{}", options.get_host(), options.get_port()),
        };
        msg!("database-unusable", place = place, cause = error.to_string()).into()
    }
}

async fn sqlite(path: &Path) -> Result<Pools> {
    let options = SqliteConnectOptions::new().filename(path).busy_timeout(Duration::from_secs(20));
    let options = options.disable_statement_logging();
    let pool = || PoolOptions::new().test_before_acquire(false).idle_timeout(None).max_lifetime(None);
    let writing = options.clone().create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
    let writer = pool().max_connections(1).connect_with(writing.synchronous(SqliteSynchronous::Full)).await?;

    // apalis's own `setup` would share our table of migrations and turn `synchronous` off.
    let mut queue_schema = apalis_sqlite::SqliteStorage::migrations();
    queue_schema.dangerous_set_table_name("_apalis_migrations");
    queue_schema.run(&writer).await?;
    sqlx::migrate!("migrations/sqlite").run(&writer).await?;

    let readers = pool().max_connections(2).connect_lazy_with(options.pragma("query_only", "ON"));
    Ok(Pools::Sqlite { writer, readers })
}

async fn postgres(options: &PgConnectOptions) -> Result<Pools> {
    let options = options.clone().disable_statement_logging();
    // A pool hides a refused connection behind its timeout.
    options.connect().await?.close().await?;
    let pool = PoolOptions::new().max_connections(8).connect_with(options).await?;
    apalis_postgres::PostgresStorage::setup(&pool).await?;
    sqlx::migrate!("migrations/postgres").run(&pool).await?;
    Ok(Pools::Postgres(pool))
}
