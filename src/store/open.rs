//! Opens the database and brings its schema up to date.

use std::{
    ffi::c_int,
    path::{Path, PathBuf},
    ptr::null_mut,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use libsqlite3_sys::{SQLITE_DBCONFIG_ENABLE_QPSG, sqlite3_db_config};
use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    migrate::{MigrateError, Migrator},
    pool::PoolOptions,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tokio::sync::broadcast;

use super::{Db, Pools, process_lock::LEASE};
use crate::{store::ids::ProcessId, time::clock::Clock};

pub(super) static SQLITE: Migrator = sqlx::migrate!("migrations/sqlite");
pub(super) static POSTGRES: Migrator = sqlx::migrate!("migrations/postgres");

/// Which database the hub uses, and where it is.
#[derive(Clone)]
pub enum DbLocation {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl Db {
    pub async fn open(location: &DbLocation, clock: Clock) -> Result<Db> {
        let pools = match location {
            DbLocation::Sqlite(path) => open_sqlite(path).await,
            DbLocation::Postgres(options) => open_postgres(options).await,
        };
        let pools = pools.map_err(|error| match error.downcast_ref() {
            Some(MigrateError::VersionMissing(_)) => msg!("database-newer").into(),
            _ => location.unusable(error),
        })?;
        Ok(Db {
            pools,
            clock,
            process: ProcessId(rand::random_range(1..i32::MAX).into()),
            write_queue: Default::default(),
            turn_handler: Default::default(),
            wakes: broadcast::channel(1024).0,
            has_peers: Arc::new(true.into()),
            shutdown_guard: Default::default(),
        })
    }
}

impl DbLocation {
    /// The error that tells a person that the database cannot be used, and why.
    pub(super) fn unusable(&self, error: impl ToString) -> anyhow::Error {
        let place = match self {
            DbLocation::Sqlite(path) => path.display().to_string(),
            DbLocation::Postgres(options) => {
                format!("{}:{}", options.get_host(), options.get_port())
            }
        };
        msg!(
            "database-unusable",
            place = place,
            cause = error.to_string()
        )
        .into()
    }
}

async fn open_sqlite(path: &Path) -> Result<Pools> {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(Duration::from_secs(20))
        .disable_statement_logging();
    let pool = || {
        PoolOptions::new()
            .test_before_acquire(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .after_connect(|connection, _| Box::pin(keep_plans(connection)))
    };
    let writing = options
        .clone()
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    let writer = pool().max_connections(1).connect_with(writing).await?;

    // Ours go first, so that a database of a newer version is refused untouched.
    SQLITE.run(&writer).await?;
    // apalis's own `setup` would share our table of migrations and turn `synchronous` off.
    let mut queue_schema = apalis_sqlite::SqliteStorage::migrations();
    queue_schema.dangerous_set_table_name("_apalis_migrations");
    queue_schema.run(&writer).await?;
    // With this index, finishing a batch of jobs reads the batch once for every job of its worker.
    sqlx::raw_sql("DROP INDEX IF EXISTS LIdx")
        .execute(&writer)
        .await?;
    // Migrations leave in the cache a page of every table and index.
    sqlx::raw_sql("PRAGMA shrink_memory")
        .execute(&writer)
        .await?;

    let readers = pool()
        .max_connections(2)
        .connect_lazy_with(options.pragma("query_only", "ON"));
    Ok(Pools::Sqlite { writer, readers })
}

/// Otherwise SQLite plans a statement again each time that it is given a small number, such as the
/// first person's id. No pragma sets this.
async fn keep_plans(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let mut handle = connection.lock_handle().await?;
    let database = handle.as_raw_handle().as_ptr();
    // SAFETY: the connection is locked, and the option takes a flag and a pointer that may be null.
    unsafe {
        sqlite3_db_config(
            database,
            SQLITE_DBCONFIG_ENABLE_QPSG,
            1,
            null_mut::<c_int>(),
        )
    };
    Ok(())
}

async fn open_postgres(options: &PgConnectOptions) -> Result<Pools> {
    // A process that freezes while it writes must not keep the others from writing.
    let limit = [("idle_in_transaction_session_timeout", LEASE.as_millis())];
    // Small tables are never analysed, so a short statement can look costly. Compiling it then takes
    // 30 ms each time.
    let options = options.clone().options(limit).options([("jit", "off")]);
    let options = options.disable_statement_logging();
    // A pool hides a refused connection behind its timeout.
    options.connect().await?.close().await?;
    let pool = PoolOptions::new()
        .max_connections(9)
        .acquire_timeout(LEASE)
        .connect_with(options)
        .await?;
    POSTGRES.run(&pool).await?;
    apalis_postgres::PostgresStorage::setup(&pool).await?;
    Ok(Pools::Postgres(pool))
}
