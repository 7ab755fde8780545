//! Everything around a hub: the stand-ins, a data folder, and settings that point at them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use adjutant::testing::{
    config::{Config, Vars},
    sql,
    store::{Db, Row, Sql},
    time::clock::Clock,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Model, RUNTIME, Site, TOKEN, database::Postgres, telegram::Telegram};

pub const OWNER: i64 = 100;
pub const KEY: &str = "sk-test-0123456789";

pub struct World {
    pub telegram: Telegram,
    pub model: Model,
    pub site: Site,
    pub folder: TempDir,
    pub(super) vars: Mutex<BTreeMap<String, String>>,
    pub(super) postgres: Option<Postgres>,
}

impl Default for World {
    fn default() -> World {
        let telegram = Telegram::default();
        let model = Model::default();
        let site = Site::default();
        let folder = TempDir::new().unwrap();
        let postgres = Postgres::if_wanted();
        let vars = [
            ("TELEGRAM_BOT_TOKEN", TOKEN.into()),
            ("TELEGRAM_API_URL", telegram.url.clone()),
            ("ADJUTANT_OWNERS", OWNER.to_string()),
            (
                "ADJUTANT_HOME",
                folder.path().join("home").display().to_string(),
            ),
            (
                "DATABASE_URL",
                postgres.as_ref().map(Postgres::url).unwrap_or_default(),
            ),
            ("ADJUTANT_LISTEN", "127.0.0.1:0".into()),
            ("ADJUTANT_MODEL", "scripted".into()),
            ("ADJUTANT_MODEL_URL", format!("{}/v1", model.url)),
            ("ADJUTANT_MODEL_KEY", KEY.into()),
            ("ADJUTANT_ALLOW_LOCAL", site.url.clone()),
            ("ADJUTANT_EMBEDDINGS", "off".into()),
            ("ADJUTANT_BACKUPS", "off".into()),
            ("ADJUTANT_SANDBOX", "off".into()),
            ("ADJUTANT_ENGINES", "off".into()),
            ("ADJUTANT_BROWSER", "off".into()),
            (
                "DOCKER_HOST",
                format!("unix://{}/docker.sock", folder.path().display()),
            ),
        ];
        let vars = Mutex::new(
            vars.into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        );
        World {
            telegram,
            model,
            site,
            folder,
            vars,
            postgres,
        }
    }
}

impl World {
    /// An empty value unsets it.
    pub fn set(&self, name: &str, value: impl ToString) {
        self.vars.lock().insert(name.into(), value.to_string());
    }

    pub fn with(self, name: &str, value: impl ToString) -> World {
        self.set(name, value);
        self
    }

    /// Adds a server on loopback to those that the hub may reach.
    pub fn allows(&self, place: &str) {
        let allowed = self.vars.lock()["ADJUTANT_ALLOW_LOCAL"].clone();
        self.set("ADJUTANT_ALLOW_LOCAL", format!("{allowed},{place}"));
    }

    pub fn is_on_postgres(&self) -> bool {
        !self.vars.lock()["DATABASE_URL"].is_empty()
    }

    pub fn without_model(self) -> World {
        self.with("ADJUTANT_MODEL", "")
            .with("ADJUTANT_MODEL_URL", "")
    }

    /// For a hub inside the test, which is in Berlin unless `TZ` is set.
    pub fn config(&self) -> Config {
        let mut vars = Vars::default();
        vars.extend(self.vars.lock().clone());
        vars.extend([("TZ".to_owned(), "Europe/Berlin".to_owned())]);
        Config {
            program: env!("CARGO_BIN_EXE_adjutant").into(),
            ..Config::from_vars(&vars).unwrap()
        }
    }

    /// Reads the database from outside the hub.
    pub fn rows<T: Row>(&self, query: Sql) -> Vec<T> {
        RUNTIME.block_on(async {
            let db = Db::open(&self.config().database, Clock::System)
                .await
                .unwrap();
            query.all(&mut db.read()).await.unwrap()
        })
    }

    /// Writes to it, as another process would.
    pub fn write(&self, statement: Sql) {
        RUNTIME.block_on(async {
            let mut tx = Db::open(&self.config().database, Clock::System)
                .await
                .unwrap()
                .begin()
                .await
                .unwrap();
            statement.run(&mut tx).await.unwrap();
            tx.commit().await.unwrap();
        });
    }

    /// Sets the hub's terms, as an owner's approvals would have.
    pub fn write_policy(&self, terms: Value) {
        adjutant::testing::config::make_home(&self.config().home).unwrap();
        self.write(sql!(
            "INSERT INTO policies (scope, terms) VALUES (0, $1)",
            terms.to_string()
        ));
    }

    pub fn count(&self, query: Sql) -> i64 {
        self.rows::<(i64,)>(query)[0].0
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(
                self.telegram.state().mistakes,
                [""; 0],
                "Telegram would have refused these"
            );
            assert_eq!(
                self.model.mistakes(),
                [""; 0],
                "a provider would have refused these"
            );
            records()
                .into_iter()
                .for_each(|folder| self.record(&folder));
        }
    }
}

/// The folder in which each test leaves what passed between its hub and the stand-ins, to be
/// checked against the makers' own types.
pub(super) fn records() -> Option<PathBuf> {
    std::env::var_os("TEST_RECORDS").map(PathBuf::from)
}

impl World {
    fn record(&self, folder: &Path) {
        let state = self.telegram.state();
        let calls = state.calls.iter().map(|call| json!(["call", call]));
        let messages = state
            .written
            .iter()
            .map(|message| json!(["message", message]));
        let asked = self
            .model
            .asked()
            .into_iter()
            .filter(|asked| asked.path.ends_with("/chat/completions"));
        let records: Value = calls
            .chain(messages)
            .chain(asked.map(|asked| json!(["request", asked.body])))
            .collect();
        let test = std::thread::current()
            .name()
            .unwrap_or_default()
            .replace("::", ".");
        std::fs::write(
            folder.join(format!(
                "{test}.{}",
                adjutant::testing::security::secrets::token()
            )),
            records.to_string(),
        )
        .unwrap();
    }
}
