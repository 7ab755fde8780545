//! Notices that the clock has been set back, while the hub ran or before it started, and brings
//! stored times into line.

use std::time::Duration;

use anyhow::Result;

use crate::{
    attention::plan_digest,
    hub::Hub,
    store::{Sql, Tx, Wake, facts::Fact},
    team::Person,
    time::clock::{self, Timestamp},
    triggers::realign,
};

/// A smaller step is only waited out.
const MIN_STEP: Duration = Duration::from_secs(5);
/// How far the stored mark may lag, which is how often an idle hub writes it.
const MARK_EVERY: Duration = Duration::from_secs(600);

/// The columns that hold the end of a wait. Each is moved back with the clock, so that the wait
/// keeps its length.
const WAITS: [(&str, &str); 10] = [
    ("runs", "wake_at"),
    ("pending_messages", "due_at"),
    ("posts", "next_at"),
    ("digests", "due_at"),
    ("proposals", "tell_at"),
    ("connections", "refresh_at"),
    ("failures", "retry_at"),
    ("said", "until_at"),
    ("decisions", "wake_at"),
    ("decisions", "snoozed_until"),
];
/// The columns that say when something happened, and that limits and sweeps count from. None may
/// lie ahead.
const PASTS: [(&str, &str); 3] = [
    ("runs", "touched_at"),
    ("notices", "created_at"),
    ("digests", "created_at"),
];

/// What is remembered between two checks of the clock.
#[derive(Default)]
pub struct ClockWatch {
    /// The time at the last look, by the wall clock and by the steady one.
    last: Option<(Timestamp, Timestamp)>,
    /// The time that was last stored as the latest seen.
    marked: Timestamp,
}

impl ClockWatch {
    pub async fn check(&mut self, hub: &Hub) -> Result<()> {
        let clock = &hub.db.clock;
        let expected = match self.last {
            Some((wall, steady)) => wall + clock.steady().since(steady),
            None => Fact::LatestTime
                .get(&mut hub.db.read())
                .await?
                .unwrap_or_default(),
        };
        let now = clock.now();
        let steady = clock.steady();
        let step = expected.since(now);
        if step >= MIN_STEP || now.since(self.marked) >= MARK_EVERY {
            let mut tx = hub.db.begin().await?;
            if step >= MIN_STEP {
                tracing::warn!(seconds = step.as_secs(), "the clock has been set back");
                set_back(&mut tx, step).await?;
            }
            Fact::LatestTime.set(&mut tx, now).await?;
            tx.commit().await?;
            self.marked = now;
        }
        self.last = Some((now, steady));
        Ok(())
    }
}

async fn set_back(tx: &mut Tx, step: Duration) -> Result<()> {
    let step = clock::millis(step);
    for (table, column) in WAITS {
        let update = format!(
            "UPDATE {table} SET {column} = CASE WHEN {column} - $2 > $1 THEN {column} - $2
             ELSE $1 END WHERE {column} > $1"
        );
        let update = Sql {
            text: update.into(),
            params: params![tx.now, step],
        };
        update.run(tx).await?;
    }
    sql!(
        "UPDATE decisions SET deadline = deadline - $2 WHERE deadline > $1",
        tx.now,
        step
    )
    .run(tx)
    .await?;
    for (table, column) in PASTS {
        let update = format!("UPDATE {table} SET {column} = $1 WHERE {column} > $1");
        let update = Sql {
            text: update.into(),
            params: params![tx.now],
        };
        update.run(tx).await?;
    }
    realign::all(tx).await?;
    const PEOPLE: &str = "SELECT id FROM people WHERE NOT removed";
    for id in sql!(PEOPLE).column(tx).await? {
        let person = Person::load(tx, id).await?;
        plan_digest(tx, &person).await?;
    }
    tx.wake(Wake::Timer);
    Ok(())
}
