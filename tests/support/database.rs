//! The tests' databases. With `TEST_POSTGRES_URL` set, every test has a PostgreSQL database of its
//! own.
//!
//! Migrating takes longer than most tests, so a hub inside a test starts from a copy of a database
//! that was migrated once. One that runs as a program migrates its own.

use std::{
    path::Path,
    sync::{LazyLock, Once},
};

use adjutant::testing::{
    store::{Db, DbLocation},
    time::clock::Clock,
};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

use super::RUNTIME;

const TEMPLATE: &str = "test_template";

/// The runtime ends with the call, and its connections with it.
fn migrate(location: DbLocation) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(async { drop(Db::open(&location, Clock::System).await.unwrap()) });
}

pub fn migrate_sqlite_if_missing(path: &Path) {
    static MIGRATED: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        let [first, whole] = ["first.db", "whole.db"].map(|name| folder.path().join(name));
        migrate(DbLocation::Sqlite(first.clone()));
        RUNTIME.block_on(async {
            let mut database = SqliteConnection::connect(first.to_str().unwrap())
                .await
                .unwrap();
            let copy = sqlx::query("VACUUM INTO $1").bind(whole.to_str());
            copy.execute(&mut database).await.unwrap();
        });
        std::fs::read(whole).unwrap()
    });
    if !path.exists() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, &*MIGRATED).unwrap();
    }
}

pub struct Postgres {
    server: String,
    name: String,
}

impl Postgres {
    pub fn if_wanted() -> Option<Postgres> {
        let server = std::env::var("TEST_POSTGRES_URL").ok()?;
        let database = Postgres {
            server,
            name: format!("test_{}", adjutant::testing::security::secrets::token()),
        };
        database.run(format!("CREATE DATABASE {}", database.name));
        Some(database)
    }

    pub fn url(&self) -> String {
        self.url_of(&self.name)
    }

    pub fn migrate_if_empty(&self) {
        static MIGRATED: Once = Once::new();
        MIGRATED.call_once(|| {
            self.run(format!("DROP DATABASE IF EXISTS {TEMPLATE}"));
            self.run(format!("CREATE DATABASE {TEMPLATE}"));
            let options = self.url_of(TEMPLATE).parse().unwrap();
            migrate(DbLocation::Postgres(Box::new(options)));
        });
        let is_empty = RUNTIME.block_on(async {
            let mut database = PgConnection::connect(&self.url()).await.unwrap();
            let tables = sqlx::query("SELECT 1 FROM pg_tables WHERE schemaname = 'public'");
            tables.fetch_all(&mut database).await.unwrap().is_empty()
        });
        if is_empty {
            self.run(format!("DROP DATABASE {} WITH (FORCE)", self.name));
            self.run(format!("CREATE DATABASE {} TEMPLATE {TEMPLATE}", self.name));
        }
    }

    fn url_of(&self, database: &str) -> String {
        let mut url = url::Url::parse(&self.server).unwrap();
        url.set_path(database);
        url.into()
    }

    fn run(&self, statement: String) {
        RUNTIME.block_on(async {
            let mut server = PgConnection::connect(&self.server).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(statement))
                .execute(&mut server)
                .await
                .unwrap();
        });
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.run(format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}
