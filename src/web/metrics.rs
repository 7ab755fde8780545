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

use crate::{hub::Hub, store::Sql};

type Labelled = Family<[(&'static str, String); 1], Gauge<f64, AtomicU64>>;

pub async fn render(hub: &Hub) -> Result<String> {
    let conn = &mut hub.db.read();
    let mut registry = Registry::with_prefix("adjutant");
    const RUNS: &str = concat!(
        "SELECT status, count(*) FROM runs WHERE ",
        unfinished!(),
        " AND kind = $1 GROUP BY status"
    );
    let statuses: &[&str] = &["queued", "running", "waiting"];
    let split: [(&str, &str, &str, &[&str], Sql); 5] = [
        (
            "turns",
            "Unfinished chat turns",
            "status",
            statuses,
            sql!(RUNS, "turn"),
        ),
        (
            "tasks",
            "Unfinished tasks",
            "status",
            statuses,
            sql!(RUNS, "task"),
        ),
        (
            "decisions",
            "Entries that wait for a person",
            "tier",
            &["t1", "t2", "t3"],
            sql!(
                "SELECT lower(tier), count(*) FROM decisions WHERE status = 'pending'
                 GROUP BY tier"
            ),
        ),
        (
            "agent_alarms",
            "Agents in trouble",
            "state",
            &["stuck", "offline"],
            sql!(
                "SELECT alarm, count(*) FROM agents WHERE alarm IS NOT NULL AND NOT retired
                 GROUP BY alarm"
            ),
        ),
        (
            "computers",
            "Other computers",
            "presence",
            &["online", "unknown", "offline"],
            sql!("SELECT presence, count(*) FROM computers GROUP BY presence"),
        ),
    ];
    for (name, help, label, values, query) in split {
        let family = Labelled::default();
        let counts = query.all::<(String, i64)>(conn).await?;
        for value in values {
            let count = counts
                .iter()
                .find(|(found, _)| found == value)
                .map_or(0, |(_, count)| *count);
            family
                .get_or_create(&[(label, value.to_string())])
                .set(count as f64);
        }
        registry.register(name, help, family);
    }

    let pending = sql!(
        "SELECT count(*), min(created_at) FROM (SELECT created_at FROM messages
            WHERE state = 'pending' AND address <> 0 AND NOT shown
            UNION ALL SELECT created_at FROM messages WHERE state = 'queued') AS unsent"
    );
    let (unsent, oldest): (i64, Option<_>) = pending.one(conn).await?;
    let processes: i64 = sql!("SELECT count(*) FROM processes").value(conn).await?;
    let backlog: i64 = sql!("SELECT count(*) FROM webhook_calls WHERE waiting")
        .value(conn)
        .await?;
    let due = crate::triggers::Trigger::next_due(conn).await?;
    let age = |since: Option<_>| since.map_or(0.0, |since| conn.now.since(since).as_secs_f64());
    for (name, help, value) in [
        (
            "outbox_messages",
            "Messages not yet sent to Telegram",
            unsent as f64,
        ),
        (
            "outbox_age_seconds",
            "How long the oldest of them has waited",
            age(oldest),
        ),
        (
            "scheduler_lag_seconds",
            "How overdue the next trigger is",
            age(due),
        ),
        (
            "webhook_backlog",
            "Webhook calls not yet handled",
            backlog as f64,
        ),
        ("processes", "The hub's running processes", processes as f64),
        (
            "process_leads",
            "Whether this process is the leader",
            f64::from(hub.leads()),
        ),
        (
            "process_runs",
            "Turns and tasks that this process is driving",
            hub.active.all().len() as f64,
        ),
        (
            "process_problems",
            "Parts of this process that report a problem",
            hub.health.problems().len() as f64,
        ),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }

    let sums = crate::accounting::ledger::ever(conn).await?;
    for (name, help, value) in [
        (
            "model_calls",
            "Answered model calls, external agents' included",
            sums.calls as f64,
        ),
        ("tokens", "Their tokens", sums.tokens as f64),
        (
            "cost_dollars",
            "Their cost, where the price is known",
            sums.cost as f64 / 1e6,
        ),
        (
            "runs_done",
            "Tasks and external runs that ended well",
            sums.done as f64,
        ),
        ("runs_failed", "Those that failed", sums.failed as f64),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)?;
    Ok(text)
}
