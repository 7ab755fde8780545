//! The figures that Prometheus is given. They are read from the rows when asked for, so they cost
//! nothing meanwhile and survive a restart. All but the `process_` ones are the same from every
//! process.

use std::sync::atomic::AtomicU64;

use anyhow::Result;
use prometheus_client::{
    metrics::{
        counter::ConstCounter,
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};

use crate::{
    accounting::ledger::{self, LedgerSums},
    hub::Hub,
    store::Conn,
    time::clock::Timestamp,
    triggers::Trigger,
};

type LabelledGauge = Family<[(&'static str, String); 1], Gauge<f64, AtomicU64>>;
/// How many rows have each value of a column.
type CountsByValue = Vec<(String, i64)>;

/// The figures that come from the database.
struct StoredFigures {
    now: Timestamp,
    turns: CountsByValue,
    tasks: CountsByValue,
    decisions: CountsByValue,
    alarms: CountsByValue,
    computers: CountsByValue,
    unsent_messages: i64,
    oldest_unsent: Option<Timestamp>,
    processes: i64,
    webhook_backlog: i64,
    next_trigger: Option<Timestamp>,
    ledger: LedgerSums,
}

/// All the figures, in the OpenMetrics text format.
pub async fn render(hub: &Hub) -> Result<String> {
    let figures = StoredFigures::read(&mut hub.db.read()).await?;
    let mut registry = Registry::with_prefix("adjutant");
    figures.register_counts(&mut registry);
    figures.register_gauges(&mut registry, hub);
    figures.register_totals(&mut registry);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)?;
    Ok(text)
}

impl StoredFigures {
    async fn read(conn: &mut Conn) -> Result<StoredFigures> {
        const RUNS: &str = concat!(
            "SELECT status, count(*) FROM runs WHERE ",
            unfinished!(),
            " AND kind = $1 GROUP BY status"
        );
        const DECISIONS: &str =
            "SELECT lower(tier), count(*) FROM decisions WHERE status = 'pending' GROUP BY tier";
        const ALARMS: &str = "SELECT alarm, count(*) FROM agents
            WHERE alarm IS NOT NULL AND NOT retired GROUP BY alarm";
        const COMPUTERS: &str = "SELECT presence, count(*) FROM computers GROUP BY presence";
        const UNSENT: &str =
            "SELECT count(*), min(created_at) FROM (SELECT created_at FROM messages
            WHERE state = 'pending' AND address <> 0 AND NOT shown
            UNION ALL SELECT created_at FROM messages WHERE state = 'queued') AS unsent";
        const BACKLOG: &str = "SELECT count(*) FROM webhook_calls WHERE waiting";
        let (unsent_messages, oldest_unsent) = sql!(UNSENT).one(conn).await?;
        Ok(StoredFigures {
            now: conn.now,
            turns: sql!(RUNS, "turn").all(conn).await?,
            tasks: sql!(RUNS, "task").all(conn).await?,
            decisions: sql!(DECISIONS).all(conn).await?,
            alarms: sql!(ALARMS).all(conn).await?,
            computers: sql!(COMPUTERS).all(conn).await?,
            unsent_messages,
            oldest_unsent,
            processes: sql!("SELECT count(*) FROM processes").value(conn).await?,
            webhook_backlog: sql!(BACKLOG).value(conn).await?,
            next_trigger: Trigger::next_due(conn).await?,
            ledger: ledger::totals(conn).await?,
        })
    }

    fn register_counts(&self, registry: &mut Registry) {
        let statuses = ["queued", "running", "waiting"];
        let turns = labelled("status", &statuses, &self.turns);
        registry.register("turns", "Unfinished chat turns", turns);
        let tasks = labelled("status", &statuses, &self.tasks);
        registry.register("tasks", "Unfinished tasks", tasks);
        let decisions = labelled("tier", &["t1", "t2", "t3"], &self.decisions);
        registry.register("decisions", "Entries that wait for a person", decisions);
        let alarms = labelled("state", &["stuck", "offline"], &self.alarms);
        registry.register("agent_alarms", "Agents in trouble", alarms);
        let presences = ["online", "unknown", "offline"];
        let computers = labelled("presence", &presences, &self.computers);
        registry.register("computers", "Other computers", computers);
    }

    fn register_gauges(&self, registry: &mut Registry, hub: &Hub) {
        let age = |since: Option<Timestamp>| {
            since.map_or(0.0, |since| self.now.since(since).as_secs_f64())
        };
        let mut gauge = |name: &str, help: &str, value: f64| {
            registry.register(name, help, ConstGauge::new(value))
        };
        gauge(
            "outbox_messages",
            "Messages not yet sent to Telegram",
            self.unsent_messages as f64,
        );
        gauge(
            "outbox_age_seconds",
            "How long the oldest of them has waited",
            age(self.oldest_unsent),
        );
        gauge(
            "scheduler_lag_seconds",
            "How overdue the next trigger is",
            age(self.next_trigger),
        );
        gauge(
            "webhook_backlog",
            "Webhook calls not yet handled",
            self.webhook_backlog as f64,
        );
        gauge(
            "processes",
            "The hub's running processes",
            self.processes as f64,
        );
        gauge(
            "process_leads",
            "Whether this process is the leader",
            f64::from(hub.leads()),
        );
        gauge(
            "process_runs",
            "Turns and tasks that this process is driving",
            hub.active.all().len() as f64,
        );
        gauge(
            "process_problems",
            "Parts of this process that report a problem",
            hub.health.problems().len() as f64,
        );
    }

    fn register_totals(&self, registry: &mut Registry) {
        let sums = &self.ledger;
        let mut counter = |name: &str, help: &str, value: f64| {
            registry.register(name, help, ConstCounter::new(value))
        };
        counter(
            "model_calls",
            "Answered model calls, external agents' included",
            sums.calls as f64,
        );
        counter("tokens", "Their tokens", sums.tokens as f64);
        counter(
            "cost_dollars",
            "Their cost, where the price is known",
            sums.cost as f64 / 1e6,
        );
        counter(
            "runs_done",
            "Tasks and external runs that ended well",
            sums.done as f64,
        );
        counter("runs_failed", "Those that failed", sums.failed as f64);
    }
}

/// A gauge for each of a label's values, which is zero where no row has that value.
fn labelled(label: &'static str, values: &[&str], counts: &[(String, i64)]) -> LabelledGauge {
    let family = LabelledGauge::default();
    for value in values {
        let found = counts.iter().find(|(found, _)| found == value);
        let count = found.map_or(0, |(_, count)| *count);
        family
            .get_or_create(&[(label, value.to_string())])
            .set(count as f64);
    }
    family
}
