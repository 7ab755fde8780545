//! One statement, run on either database.

use std::borrow::Cow;

use anyhow::{Context, Result};
use sqlx::{
    AssertSqlSafe, FromRow,
    postgres::PgRow,
    sqlite::{SqliteError, SqliteRow},
};

use super::{Conn, SqlValue, Tx, conn::DbConnection};

/// A statement with the values of its parameters.
#[must_use]
pub struct Sql {
    pub text: Cow<'static, str>,
    pub params: Vec<SqlValue>,
}

/// A type that can be read from a row of either database.
pub trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> {}
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Row for T {}

enum Rows {
    Sqlite(Vec<SqliteRow>),
    Postgres(Vec<PgRow>),
}

/// The sqlx query for a statement, with its parameters bound.
macro_rules! bound {
    ($sql:expr) => {{
        let mut query = sqlx::query(AssertSqlSafe($sql.text));
        for param in $sql.params {
            query = match param {
                SqlValue::Int(value) => query.bind(value),
                SqlValue::Text(value) => query.bind(value),
                SqlValue::Flag(value) => query.bind(value),
            };
        }
        query
    }};
}

/// The database itself has failed, whatever was asked of it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Outage(pub String);

/// Whether the error is of a database or a disk that is full or away, and so no fault of the work
/// in hand.
pub fn is_outage(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let is_full = cause
            .downcast_ref::<std::io::Error>()
            .is_some_and(|io| io.kind() == std::io::ErrorKind::StorageFull);
        is_full || cause.is::<Outage>() || cause.downcast_ref().is_some_and(is_database_down)
    })
}

fn is_database_down(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
    let Database(refusal) = error else {
        return matches!(
            error,
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed
        );
    };
    let code = refusal.code().unwrap_or_default();
    let is_sqlite = refusal.try_downcast_ref::<SqliteError>().is_some();
    if is_sqlite {
        // BUSY, NOMEM, IOERR, FULL and CANTOPEN, with their extended codes.
        return code
            .parse::<u32>()
            .is_ok_and(|code| matches!(code & 0xff, 5 | 7 | 10 | 13 | 14));
    }
    // Connection, resources, operator and system.
    ["08", "53", "57", "58"]
        .iter()
        .any(|class| code.starts_with(class))
}

impl Conn {
    /// Remembers that a statement of this transaction has failed. A full disk is no fault of the
    /// input in hand, and SQLite may have rolled everything back. So no caller can undo its own
    /// part and go on: the whole transaction fails, and its work is done again later.
    pub(super) fn note_failure<T>(&mut self, outcome: sqlx::Result<T>) -> Result<T> {
        let is_transaction = matches!(
            self.link,
            DbConnection::SqliteTx(_) | DbConnection::PostgresTx(_)
        );
        if is_transaction && let Err(error) = &outcome {
            self.has_failed = true;
            if is_database_down(error) {
                self.outage = Some(error.to_string());
            }
        }
        Ok(outcome?)
    }

    /// Fails once the database itself has failed under this transaction.
    pub(super) fn ensure_no_outage(&self) -> Result<()> {
        match &self.outage {
            Some(cause) => Err(Outage(cause.clone()).into()),
            None => Ok(()),
        }
    }
}

impl Sql {
    /// A statement whose text is put together at run time. Any other is written with `sql!`.
    pub fn new(text: impl Into<Cow<'static, str>>, params: Vec<SqlValue>) -> Sql {
        Sql {
            text: text.into(),
            params,
        }
    }

    /// Puts `VALUES` with these rows, of which there is at least one, in the place of `{rows}`.
    pub fn with_rows(mut self, rows: impl IntoIterator<Item = Vec<SqlValue>>) -> Sql {
        let mut lists = Vec::new();
        for row in rows {
            let numbers = (1..=row.len()).map(|number| format!("${}", self.params.len() + number));
            lists.push(format!("({})", numbers.collect::<Vec<_>>().join(", ")));
            self.params.extend(row);
        }
        let values = format!("VALUES {}", lists.join(", "));
        self.text = self.text.replace("{rows}", &values).into();
        self
    }

    /// Returns how many rows changed.
    pub async fn run(self, tx: &mut Tx) -> Result<u64> {
        self.execute(tx).await
    }

    pub(super) async fn execute(self, conn: &mut Conn) -> Result<u64> {
        conn.ensure_no_outage()?;
        let changed = match &mut conn.link {
            DbConnection::SqliteTx(tx) => bound!(self)
                .execute(&mut **tx)
                .await
                .map(|done| done.rows_affected()),
            DbConnection::PostgresTx(tx) => bound!(self)
                .execute(&mut **tx)
                .await
                .map(|done| done.rows_affected()),
            DbConnection::Sqlite(_) | DbConnection::Postgres(_) => {
                unreachable!("a Tx holds a transaction")
            }
        };
        conn.note_failure(changed)
    }

    async fn fetch(self, conn: &mut Conn) -> Result<Rows> {
        conn.ensure_no_outage()?;
        let rows = match &mut conn.link {
            DbConnection::Sqlite(pool) => bound!(self).fetch_all(&*pool).await.map(Rows::Sqlite),
            DbConnection::SqliteTx(tx) => bound!(self).fetch_all(&mut **tx).await.map(Rows::Sqlite),
            DbConnection::Postgres(pool) => {
                bound!(self).fetch_all(&*pool).await.map(Rows::Postgres)
            }
            DbConnection::PostgresTx(tx) => {
                bound!(self).fetch_all(&mut **tx).await.map(Rows::Postgres)
            }
        };
        conn.note_failure(rows)
    }

    async fn decode<T: Row>(self, conn: &mut Conn) -> Result<Vec<sqlx::Result<T>>> {
        Ok(match self.fetch(conn).await? {
            Rows::Sqlite(rows) => rows.iter().map(T::from_row).collect(),
            Rows::Postgres(rows) => rows.iter().map(T::from_row).collect(),
        })
    }

    pub async fn all<T: Row>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let rows = self.decode(conn).await?;
        Ok(rows.into_iter().collect::<sqlx::Result<_>>()?)
    }

    /// The rows that can be decoded, for a list in which one bad row must not hide the others.
    pub async fn readable<T: Row>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let rows = self.decode(conn).await?;
        let report = |error: &sqlx::Error| tracing::warn!("a row is left out of a list: {error}");
        Ok(rows
            .into_iter()
            .filter_map(|row| row.inspect_err(report).ok())
            .collect())
    }

    pub async fn optional<T: Row>(self, conn: &mut Conn) -> Result<Option<T>> {
        Ok(self.all(conn).await?.into_iter().next())
    }

    pub async fn one<T: Row>(self, conn: &mut Conn) -> Result<T> {
        let text = self.text.clone();
        self.optional(conn)
            .await?
            .with_context(|| format!("no row for: {text}"))
    }

    /// The only column of the only row.
    pub async fn value<T>(self, conn: &mut Conn) -> Result<T>
    where
        (T,): Row,
    {
        Ok(self.one::<(T,)>(conn).await?.0)
    }

    /// The only column of every row.
    pub async fn column<T>(self, conn: &mut Conn) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        let rows = self.all::<(T,)>(conn).await?;
        Ok(rows.into_iter().map(|(value,)| value).collect())
    }
}
