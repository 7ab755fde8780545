//! Whole tables out of one database and into another of either kind, as one JSON object to a row.
//!
//! The names in these statements come from the migrations and the database's catalogue, never from
//! a backup.

use std::{collections::BTreeMap, io::Write};

use anyhow::Result;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, PgConnection, SqliteConnection, migrate::Migrator,
    sqlite::SqliteConnectOptions,
};

use super::{
    DbLocation,
    open::{POSTGRES, SQLITE},
};

/// Rows are stored this many bytes at a time.
const BATCH: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct TableContents {
    /// The last migration that the tables have had.
    pub schema: i64,
    pub tables: BTreeMap<String, Table>,
}

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub rows: u64,
    /// The highest id given out, which may be that of a row since deleted.
    last_id: Option<i64>,
}

/// A connection of its own, which migrates nothing unasked.
pub enum Tables {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

macro_rules! either {
    ($tables:expr, $conn:ident => $work:expr) => {
        match $tables {
            Tables::Sqlite($conn) => $work,
            Tables::Postgres($conn) => $work,
        }
    };
}

impl Tables {
    pub async fn open(location: &DbLocation) -> Result<Tables> {
        let tables = match location {
            DbLocation::Sqlite(path) => {
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .create_if_missing(true)
                    .foreign_keys(false);
                options
                    .disable_statement_logging()
                    .connect()
                    .await
                    .map(Tables::Sqlite)
            }
            DbLocation::Postgres(options) => options
                .clone()
                .disable_statement_logging()
                .connect()
                .await
                .map(Tables::Postgres),
        };
        tables.map_err(|error| location.unusable(error))
    }

    pub async fn close(self) -> Result<()> {
        Ok(either!(self, conn => conn.close().await)?)
    }

    fn pick<T>(&self, sqlite: T, postgres: T) -> T {
        if matches!(self, Tables::Sqlite(_)) {
            sqlite
        } else {
            postgres
        }
    }

    fn migrator(&self) -> &'static Migrator {
        self.pick(&SQLITE, &POSTGRES)
    }

    async fn run(&mut self, statements: &str) -> Result<()> {
        Ok(
            either!(self, conn => sqlx::raw_sql(AssertSqlSafe(statements)).execute(conn).await.map(drop))?,
        )
    }

    /// The only column of every row, of a query with one parameter.
    async fn texts(&mut self, query: &str, param: &str) -> Result<Vec<String>> {
        Ok(
            either!(self, conn => sqlx::query_scalar(AssertSqlSafe(query)).bind(param).fetch_all(conn).await)?,
        )
    }

    /// None for a table that does not exist.
    async fn columns(&mut self, table: &str) -> Result<Vec<String>> {
        let query = self.pick(
            "SELECT name FROM pragma_table_info($1)",
            "SELECT CAST(attname AS TEXT) FROM pg_attribute
             WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
             AND attgenerated = '' ORDER BY attnum",
        );
        self.texts(query, table).await
    }

    /// Every table that a migration makes. The queue's, and the full-text index, are made again
    /// from these.
    fn own(&self) -> Vec<String> {
        let made = pattern!(r"CREATE TABLE (\w+)");
        self.migrator()
            .iter()
            .flat_map(|step| {
                made.captures_iter(step.sql.as_str())
                    .map(|name| name[1].into())
            })
            .collect()
    }

    /// `None` for a database that no hub has used.
    pub async fn schema(&mut self) -> Result<Option<i64>> {
        if self.columns("_sqlx_migrations").await?.is_empty() {
            return Ok(None);
        }
        let all = "SELECT version, checksum FROM _sqlx_migrations ORDER BY version";
        let applied: Vec<(i64, Vec<u8>)> =
            either!(self, conn => sqlx::query_as(all).fetch_all(conn).await)?;
        if let Some((_, first)) = applied.first() {
            let is_own = self
                .migrator()
                .iter()
                .any(|migration| *migration.checksum == **first);
            anyhow::ensure!(is_own, "the database is another program's");
        }
        let version = applied.last().map(|(version, _)| *version);
        if version.is_some_and(|version| !self.migrator().version_exists(version)) {
            refuse!("database-newer");
        }
        Ok(version)
    }

    /// From here until it is closed, it reads the database as it is now, and delays no writer.
    pub async fn freeze(&mut self) -> Result<TableContents> {
        self.run(self.pick("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"))
            .await?;
        let schema = self.schema().await?.ok_or(msg!("backup-nothing"))?;
        let mut tables = BTreeMap::new();
        for name in self.own().into_iter().filter(|name| name != "processes") {
            if !self.columns(&name).await?.is_empty() {
                let last_id = self.last_id(&name).await?;
                tables.insert(name, Table { rows: 0, last_id });
            }
        }
        Ok(TableContents { schema, tables })
    }

    async fn last_id(&mut self, table: &str) -> Result<Option<i64>> {
        let query = self.pick(
            "SELECT CAST(seq AS TEXT) FROM sqlite_sequence WHERE name = $1",
            "SELECT CAST(coalesce(pg_sequence_last_value(pg_get_serial_sequence($1, attname)),
             0) AS TEXT)
             FROM pg_attribute WHERE attrelid = to_regclass($1) AND attidentity <> ''",
        );
        Ok(self
            .texts(query, table)
            .await?
            .pop()
            .map(|id| id.parse())
            .transpose()?)
    }

    /// Returns how many rows it wrote, each on a line.
    pub async fn write_out(&mut self, table: &str, out: &mut impl Write) -> Result<u64> {
        let fields: Vec<_> = self
            .columns(table)
            .await?
            .iter()
            .map(|name| format!("'{name}', \"{name}\""))
            .collect();
        let object = self.pick("json_object", "json_build_object");
        let query = format!(
            "SELECT CAST({object}({}) AS TEXT) FROM {table}",
            fields.join(", ")
        );
        let mut count = 0;
        let mut rows = either!(self, conn => sqlx::query_scalar::<_, String>(AssertSqlSafe(query)).fetch(conn));
        while let Some(row) = rows.try_next().await? {
            writeln!(out, "{row}")?;
            count += 1;
        }
        Ok(count)
    }

    /// Replaces the hub's tables with these, at their own schema. On PostgreSQL it is one
    /// transaction; on SQLite the file must be new. `rows_of` gives a table's lines.
    pub async fn replace<L>(
        &mut self,
        contents: &TableContents,
        mut rows_of: impl FnMut(&str) -> Result<L>,
    ) -> Result<()>
    where
        L: Iterator<Item = std::io::Result<String>>,
    {
        let migrator = self.migrator();
        let own = self.own();
        if !migrator.version_exists(contents.schema) {
            refuse!("backup-newer");
        }
        let unknown = contents.tables.keys().find(|name| !own.contains(name));
        anyhow::ensure!(unknown.is_none(), "it has an unknown table");
        // Tables of these names in a database that is no hub's are somebody else's, and the
        // migrations stop at them.
        let is_a_hub = self.schema().await?.is_some();
        let links = match self {
            Tables::Sqlite(conn) => {
                migrator.run_to(contents.schema, conn).await?;
                self.run("BEGIN").await.map(|()| Vec::new())?
            }
            Tables::Postgres(conn) => {
                // Kept open past its handle, so that the migrations nest inside it.
                let mut whole = conn.begin().await?;
                let clear = format!(
                    "DROP SCHEMA IF EXISTS apalis CASCADE; DROP TABLE IF EXISTS _sqlx_migrations, {} CASCADE",
                    own.join(", ")
                );
                if is_a_hub {
                    sqlx::raw_sql(AssertSqlSafe(clear))
                        .execute(&mut *whole)
                        .await?;
                }
                migrator.run_to(contents.schema, &mut *whole).await?;
                std::mem::forget(whole);
                self.unlink(&own).await?
            }
        };
        for (name, table) in &contents.tables {
            let stored = self.fill(name, rows_of(name)?).await?;
            anyhow::ensure!(
                stored == table.rows,
                "{name} has {stored} of its {} rows",
                table.rows
            );
            self.continue_ids(name, table.last_id.unwrap_or(0)).await?;
        }
        for link in links {
            self.run(&link).await?;
        }
        if let Tables::Sqlite(conn) = self {
            anyhow::ensure!(
                sqlx::query("PRAGMA foreign_key_check")
                    .fetch_optional(conn)
                    .await?
                    .is_none(),
                "a row is missing"
            );
        }
        self.run(self.pick("COMMIT", "ANALYZE; COMMIT")).await
    }

    /// Drops PostgreSQL's foreign keys, so that rows can come in any order. Returns what makes and
    /// checks them again.
    async fn unlink(&mut self, tables: &[String]) -> Result<Vec<String>> {
        let keys = "FROM pg_constraint
            WHERE contype = 'f'
            AND CAST(CAST(conrelid AS REGCLASS) AS TEXT) = ANY (string_to_array($1, ' '))";
        let each = |act: &str| {
            format!(
                "SELECT format('ALTER TABLE %s {act}', CAST(conrelid AS REGCLASS), conname, pg_get_constraintdef(oid)) {keys}"
            )
        };
        let again = self
            .texts(&each("ADD CONSTRAINT %I %s"), &tables.join(" "))
            .await?;
        let drops = self
            .texts(&each("DROP CONSTRAINT %I"), &tables.join(" "))
            .await?;
        self.run(&drops.join("; ")).await.map(|()| again)
    }

    async fn fill(
        &mut self,
        table: &str,
        lines: impl Iterator<Item = std::io::Result<String>>,
    ) -> Result<u64> {
        let columns = self.columns(table).await?;
        let list =
            |item: fn(&String) -> String| columns.iter().map(item).collect::<Vec<_>>().join(", ");
        let names = list(|name| format!("\"{name}\""));
        let fields = list(|name| format!("value ->> '{name}'"));
        let source = self.pick(
            format!("{fields} FROM json_each($1)"),
            format!(
                "{names} FROM json_populate_recordset(CAST(NULL AS {table}), CAST($1 AS JSON))"
            ),
        );
        let insert = format!("INSERT INTO {table} ({names}) SELECT {source}");
        // A migration may have put rows there.
        self.run(&format!("DELETE FROM {table}")).await?;
        let mut lines = lines.peekable();
        let mut stored = 0;
        while lines.peek().is_some() {
            let mut rows = Vec::new();
            let mut bytes = 0;
            while bytes < BATCH
                && let Some(row) = lines.next().transpose()?
            {
                bytes += row.len() + 1;
                rows.push(row);
            }
            let rows = format!("[{}]", rows.join(","));
            stored += either!(self, conn => sqlx::query(AssertSqlSafe(&*insert)).bind(rows).execute(conn).await?.rows_affected());
        }
        Ok(stored)
    }

    async fn continue_ids(&mut self, table: &str, last: i64) -> Result<()> {
        let has_counter = self.last_id(table).await?.is_some();
        match self {
            Tables::Sqlite(_) if has_counter => {
                self.run(&format!(
                    "UPDATE sqlite_sequence SET seq = max(seq, {last}) WHERE name = '{table}'"
                ))
                .await
            }
            Tables::Sqlite(_) => {
                self.run(&format!(
                    "INSERT INTO sqlite_sequence VALUES ('{table}', {last})"
                ))
                .await
            }
            Tables::Postgres(_) if has_counter => {
                let next = format!("greatest({last}, max(id)) + 1");
                self.run(&format!("SELECT setval(pg_get_serial_sequence('{table}', 'id'), {next}, FALSE) FROM {table}"))
                    .await
            }
            Tables::Postgres(_) => Ok(()),
        }
    }
}
