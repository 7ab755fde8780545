//! One statement, run on either database.
//!
//! sqlx's futures are boxed here. Otherwise the future of every caller would hold a copy, which the
//! compiler would check and build again.

use std::borrow::Cow;

use anyhow::Result;
use futures::{FutureExt, future::BoxFuture};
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

impl Rows {
    fn len(&self) -> usize {
        match self {
            Rows::Sqlite(rows) => rows.len(),
            Rows::Postgres(rows) => rows.len(),
        }
    }

    fn decode<T: Row>(&self, index: usize) -> sqlx::Result<T> {
        match self {
            Rows::Sqlite(rows) => T::from_row(&rows[index]),
            Rows::Postgres(rows) => T::from_row(&rows[index]),
        }
    }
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
    pub fn run(self, tx: &mut Tx) -> BoxFuture<'_, Result<u64>> {
        self.execute(tx)
    }

    pub(super) fn execute(self, conn: &mut Conn) -> BoxFuture<'_, Result<u64>> {
        self.change(conn).boxed()
    }

    async fn change(self, conn: &mut Conn) -> Result<u64> {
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

    fn fetch(self, conn: &mut Conn) -> BoxFuture<'_, Result<Rows>> {
        self.query(conn).boxed()
    }

    async fn query(self, conn: &mut Conn) -> Result<Rows> {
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

    fn fetch_some(self, conn: &mut Conn) -> BoxFuture<'_, Result<Rows>> {
        let text = self.text.clone();
        Box::pin(async move {
            let rows = self.fetch(conn).await?;
            anyhow::ensure!(rows.len() > 0, "no row for: {text}");
            Ok(rows)
        })
    }

    pub async fn all<T: Row>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let rows = self.fetch(conn).await?;
        let mut all = Vec::with_capacity(rows.len());
        for index in 0..rows.len() {
            all.push(rows.decode(index)?);
        }
        Ok(all)
    }

    /// The rows that can be decoded, for a list in which one bad row must not hide the others.
    pub async fn readable<T: Row>(self, conn: &mut Conn) -> Result<Vec<T>> {
        let rows = self.fetch(conn).await?;
        let report = |error: &sqlx::Error| tracing::warn!("a row is left out of a list: {error}");
        let decode = |index| rows.decode(index).inspect_err(report).ok();
        Ok((0..rows.len()).filter_map(decode).collect())
    }

    pub async fn optional<T: Row>(self, conn: &mut Conn) -> Result<Option<T>> {
        let rows = self.fetch(conn).await?;
        Ok(match rows.len() {
            0 => None,
            _ => Some(rows.decode(0)?),
        })
    }

    pub async fn one<T: Row>(self, conn: &mut Conn) -> Result<T> {
        Ok(self.fetch_some(conn).await?.decode(0)?)
    }

    /// The only column of the only row.
    pub async fn value<T>(self, conn: &mut Conn) -> Result<T>
    where
        (T,): Row,
    {
        Ok(self.fetch_some(conn).await?.decode::<(T,)>(0)?.0)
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
