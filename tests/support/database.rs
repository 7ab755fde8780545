//! With `TEST_POSTGRES_URL` set, every test has a PostgreSQL database of its own.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::RUNTIME;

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
        let mut url = url::Url::parse(&self.server).unwrap();
        url.set_path(&self.name);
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
