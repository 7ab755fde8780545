//! Faults that are put into the database and the clock.

use std::path::PathBuf;

use adjutant::testing::store::Sql;

use super::World;

fn statement(text: String) -> Sql {
    Sql {
        text: text.into(),
        params: Vec::new(),
    }
}

impl World {
    /// Makes every `INSERT` or `UPDATE` of the table's rows that meet the condition fail, until it
    /// is mended.
    pub fn breaks(&self, table: &str, event: &str, condition: &str) {
        let trigger = format!(
            "CREATE TRIGGER broken_{table} BEFORE {event} ON {table} FOR EACH ROW WHEN ({condition})"
        );
        if !self.is_on_postgres() {
            return self.write(statement(format!(
                "{trigger} BEGIN SELECT RAISE(ABORT, 'broken'); END"
            )));
        }
        let function = "CREATE OR REPLACE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''broken''; END'";
        self.write(statement(function.into()));
        self.write(statement(format!("{trigger} EXECUTE FUNCTION broken()")));
    }

    pub fn mends(&self, table: &str) {
        let place = if self.is_on_postgres() {
            format!("ON {table}")
        } else {
            String::new()
        };
        self.write(statement(format!("DROP TRIGGER broken_{table} {place}")));
    }

    /// Every query of the table fails while `meanwhile` runs.
    pub fn hides(&self, table: &str, meanwhile: impl FnOnce()) {
        self.write(statement(format!("ALTER TABLE {table} RENAME TO hidden")));
        meanwhile();
        self.write(statement(format!("ALTER TABLE hidden RENAME TO {table}")));
    }
}

/// The wall clock of the processes that a world starts from now on, moved with libfaketime.
pub struct FalseClock(PathBuf);

impl FalseClock {
    pub fn of(world: &World) -> FalseClock {
        let clock = FalseClock(world.folder.path().join("clock"));
        clock.set(0);
        world.set("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1");
        world.set("FAKETIME_TIMESTAMP_FILE", clock.0.display());
        world.set("FAKETIME_NO_CACHE", 1);
        world.set("FAKETIME_DONT_FAKE_MONOTONIC", 1);
        clock
    }

    /// To this many seconds from the true time.
    pub fn set(&self, offset: i64) {
        let next = self.0.with_extension("next");
        std::fs::write(&next, format!("{offset:+}")).unwrap();
        std::fs::rename(next, &self.0).unwrap();
    }
}
