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
const BATCH_BYTES: usize = 1 << 20;

/// What a backup's manifest says of the database.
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

/// Runs the same code on the connection of either database.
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
        let query = sqlx::raw_sql(AssertSqlSafe(statements));
        either!(self, conn => query.execute(conn).await.map(drop))?;
        Ok(())
    }

    /// The only column of every row, of a query with one parameter.
    async fn texts(&mut self, query: &str, param: &str) -> Result<Vec<String>> {
        let query = AssertSqlSafe(query);
        let texts = either!(self, conn => {
            sqlx::query_scalar(query).bind(param).fetch_all(conn).await?
        });
        Ok(texts)
    }

    /// The names of a table's columns. A table that does not exist has none.
    async fn columns(&mut self, table: &str) -> Result<Vec<String>> {
        let query = self.pick(
            "SELECT name FROM pragma_table_info($1)",
            "SELECT CAST(attname AS TEXT) FROM pg_attribute
             WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
             AND attgenerated = '' ORDER BY attnum",
        );
        self.texts(query, table).await
    }

    /// Every name that a migration gives a table, so that a database at any schema is covered. The
    /// queue's tables and the full-text index are made again from these.
    fn own_tables(&self) -> Vec<String> {
        let made = pattern!(r"(?:CREATE TABLE|RENAME TO) (\w+)");
        self.migrator()
            .iter()
            .flat_map(|step| {
                made.captures_iter(step.sql.as_str())
                    .map(|name| name[1].into())
            })
            .collect()
    }

    /// The last migration that the database has had. `None` for one that no hub has used.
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

    /// From here until it is closed, the connection reads the database as it is now, and delays no
    /// writer.
    pub async fn freeze(&mut self) -> Result<TableContents> {
        self.run(self.pick("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"))
            .await?;
        let schema = self.schema().await?.ok_or(msg!("backup-nothing"))?;
        let mut tables = BTreeMap::new();
        for name in self.own_tables() {
            if name == "processes" {
                continue;
            }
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
        let id = self.texts(query, table).await?.pop();
        Ok(id.map(|id| id.parse()).transpose()?)
    }

    /// Writes each of a table's rows on a line, and returns how many there were.
    pub async fn write_out(&mut self, table: &str, out: &mut impl Write) -> Result<u64> {
        let columns = self.columns(table).await?;
        let fields: Vec<_> = columns
            .iter()
            .map(|name| format!("'{name}', \"{name}\""))
            .collect();
        let object = self.pick("json_object", "json_build_object");
        let query = format!(
            "SELECT CAST({object}({}) AS TEXT) FROM {table}",
            fields.join(", ")
        );
        let mut count = 0;
        let mut rows = either!(self, conn => {
            sqlx::query_scalar::<_, String>(AssertSqlSafe(query)).fetch(conn)
        });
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
        let own = self.own_tables();
        if !self.migrator().version_exists(contents.schema) {
            refuse!("backup-newer");
        }
        let unknown = contents.tables.keys().find(|name| !own.contains(name));
        anyhow::ensure!(unknown.is_none(), "it has an unknown table");
        let foreign_keys = self.begin_empty(contents.schema, &own).await?;
        for (name, table) in &contents.tables {
            let stored = self.fill(name, rows_of(name)?).await?;
            anyhow::ensure!(
                stored == table.rows,
                "{name} has {stored} of its {} rows",
                table.rows
            );
            self.continue_ids(name, table.last_id.unwrap_or(0)).await?;
        }
        for foreign_key in foreign_keys {
            self.run(&foreign_key).await?;
        }
        if let Tables::Sqlite(conn) = self {
            let check = sqlx::query("PRAGMA foreign_key_check");
            let violation = check.fetch_optional(conn).await?;
            anyhow::ensure!(violation.is_none(), "a row is missing");
        }
        self.run(self.pick("COMMIT", "ANALYZE; COMMIT")).await
    }

    /// Begins the transaction of a restore, with empty tables at this schema. Returns the
    /// statements that put their foreign keys back.
    async fn begin_empty(&mut self, schema: i64, own: &[String]) -> Result<Vec<String>> {
        let migrator = self.migrator();
        // Tables of these names in a database that is no hub's are somebody else's, and the
        // migrations stop at them.
        let is_a_hub = self.schema().await?.is_some();
        match self {
            Tables::Sqlite(conn) => {
                migrator.run_to(schema, conn).await?;
                self.run("BEGIN").await?;
                Ok(Vec::new())
            }
            Tables::Postgres(conn) => {
                // Kept open past its handle, so that the migrations nest inside it.
                let mut whole = conn.begin().await?;
                if is_a_hub {
                    let clear = format!(
                        "DROP SCHEMA IF EXISTS apalis CASCADE;
                         DROP TABLE IF EXISTS _sqlx_migrations, {} CASCADE",
                        own.join(", ")
                    );
                    sqlx::raw_sql(AssertSqlSafe(clear))
                        .execute(&mut *whole)
                        .await?;
                }
                migrator.run_to(schema, &mut *whole).await?;
                std::mem::forget(whole);
                self.drop_foreign_keys(own).await
            }
        }
    }

    /// Drops PostgreSQL's foreign keys, so that rows can come in any order. Returns what makes and
    /// checks them again.
    async fn drop_foreign_keys(&mut self, tables: &[String]) -> Result<Vec<String>> {
        let keys = "FROM pg_constraint
            WHERE contype = 'f'
            AND CAST(CAST(conrelid AS REGCLASS) AS TEXT) = ANY (string_to_array($1, ' '))";
        let alter_each = |action: &str| {
            format!(
                "SELECT format('ALTER TABLE %s {action}', CAST(conrelid AS REGCLASS), conname,
                 pg_get_constraintdef(oid)) {keys}"
            )
        };
        let tables = tables.join(" ");
        let adds = self
            .texts(&alter_each("ADD CONSTRAINT %I %s"), &tables)
            .await?;
        let drops = self
            .texts(&alter_each("DROP CONSTRAINT %I"), &tables)
            .await?;
        self.run(&drops.join("; ")).await?;
        Ok(adds)
    }

    /// Replaces a table's rows with these, and returns how many were stored.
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
            let rows = next_batch(&mut lines)?;
            stored += either!(self, conn => {
                let query = sqlx::query(AssertSqlSafe(&*insert)).bind(rows);
                query.execute(conn).await?.rows_affected()
            });
        }
        Ok(stored)
    }

    /// Makes the table's next id one that it has never given out.
    async fn continue_ids(&mut self, table: &str, last: i64) -> Result<()> {
        let has_counter = self.last_id(table).await?.is_some();
        let statement = match self {
            Tables::Sqlite(_) if has_counter => {
                format!("UPDATE sqlite_sequence SET seq = max(seq, {last}) WHERE name = '{table}'")
            }
            Tables::Sqlite(_) => format!("INSERT INTO sqlite_sequence VALUES ('{table}', {last})"),
            Tables::Postgres(_) if has_counter => format!(
                "SELECT setval(pg_get_serial_sequence('{table}', 'id'),
                 greatest({last}, max(id)) + 1, FALSE) FROM {table}"
            ),
            Tables::Postgres(_) => return Ok(()),
        };
        self.run(&statement).await
    }
}

/// The next rows, as one JSON array.
fn next_batch(lines: &mut impl Iterator<Item = std::io::Result<String>>) -> Result<String> {
    let mut rows = Vec::new();
    let mut bytes = 0;
    for row in lines {
        let row = row?;
        bytes += row.len() + 1;
        rows.push(row);
        if bytes >= BATCH_BYTES {
            break;
        }
    }
    Ok(format!("[{}]", rows.join(",")))
}
