//! The scheduler. Once a second, or sooner when something is due, it reads a few indexes. That is
//! all an idle hub does, and it is how the command line's writes are seen. Only the leader starts what is due.

use std::{sync::Arc, time::Instant};

use anyhow::Result;

use super::{expire, sweep};
use crate::{
    attention::outside,
    briefing::digest,
    clock::{HOUR, Moment, SECOND},
    decisions::Decision,
    hub::Hub,
    knowledge::Proposal,
    run::{Run, RunKind, Status},
    store::{Queue, Wake, queue},
    telegram::parcels::Parcel,
    triggers::{Trigger, fire},
    work::Task,
};

pub async fn run(hub: Arc<Hub>) -> Result<()> {
    let (clock, mut wakes) = (&hub.db.clock, hub.db.listen());
    let (mut swept, mut expired) = (clock.now(), clock.now() - HOUR + sweep::EVERY);
    let (mut was_busy, shed) = (true, std::sync::Once::new());
    loop {
        let is_busy = hub.db.has_written();
        if std::mem::replace(&mut was_busy, is_busy) && !is_busy {
            crate::footprint::trim();
            shed.call_once(crate::footprint::shed_start_up);
        }
        let next = match tick(&hub, &mut swept, &mut expired).await {
            Ok(next) => {
                hub.health.clear("scheduler");
                next
            }
            Err(error) => {
                hub.health.report("scheduler", format!("{error:#}"));
                None
            }
        };
        tokio::select! {
            () = wakes.next(|wake| (wake == Wake::Timer).then_some(())) => {}
            () = clock.sleep_until(next.unwrap_or(Moment(i64::MAX))), if next.is_some() => {}
            () = tokio::time::sleep(SECOND) => {}
        }
    }
}

/// Passes halts on as they are committed.
pub async fn halt(hub: Arc<Hub>) -> Result<()> {
    let mut wakes = hub.db.listen();
    loop {
        let lease = wakes.next(|wake| if let Wake::Halt(lease) = wake { Some(lease) } else { None }).await;
        hub.active.halt(lease);
    }
}

/// Returns when something is next due.
async fn tick(hub: &Hub, swept: &mut Moment, expired: &mut Moment) -> Result<Option<Moment>> {
    let conn = &mut hub.db.read();
    let now = conn.now;
    super::peers::look(hub).await?;
    let waiting = queue::waiting(conn).await?;
    let queues = [Queue::Chat, Queue::Errands, Queue::Own(hub.db.process)].into_iter();
    queues.filter(|queue| waiting.contains(&queue.name())).for_each(|queue| hub.db.wake(Wake::Queue(queue)));
    let driven = hub.active.all();
    if !driven.is_empty() {
        let running = Run::running(conn).await?;
        driven.into_iter().filter(|lease| !running.contains(lease)).for_each(|lease| hub.active.halt(lease));
    }
    super::computers::reconcile(hub).await?;
    super::computers::release(hub).await?;
    // A clock that has been set back must not put either off.
    if now.since(*swept) >= sweep::EVERY || now < *swept {
        *swept = now;
        sweep::run(hub).await?;
    }
    if !hub.leads() {
        return Ok(None);
    }
    if now.since(*expired) >= HOUR || now < *expired {
        *expired = now;
        expire::run(hub).await?;
    }

    let triggers = Trigger::next_due(conn).await?;
    let others = [
        Run::next_due(conn).await?,
        digest::next_due(conn).await?,
        outside::next_due(conn).await?,
        Decision::next_due(conn).await?,
        Proposal::next_due(conn).await?,
        Parcel::next_due(conn).await?,
        crate::knowledge::connected::next_due(conn).await?,
    ];
    let others = others.into_iter().flatten().min();
    let is_due = |next: Option<Moment>| next.is_some_and(|next| next <= now);
    if is_due(triggers) {
        fire_due(hub).await?;
    }
    if is_due(others) {
        start_due(hub).await?;
    }
    Ok(triggers.into_iter().chain(others).min())
}

/// In short transactions, so that a chat never waits long behind them, and for a second at most.
async fn fire_due(hub: &Hub) -> Result<()> {
    let began = Instant::now();
    loop {
        let mut tx = hub.db.begin().await?;
        let fired = fire::due(&mut tx).await?;
        tx.commit().await?;
        if !fired || began.elapsed() > SECOND {
            return Ok(());
        }
    }
}

async fn start_due(hub: &Hub) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    Parcel::start_due(&mut tx).await?;
    digest::due(&mut tx).await?;
    outside::due(&mut tx).await?;
    Proposal::tell_due(&mut tx).await?;
    crate::knowledge::connected::due(&mut tx).await?;
    crate::review::lapse_due(&mut tx).await?;
    // All are queued before any starts, so that they keep their order.
    let (turns, tasks): (Vec<_>, Vec<_>) =
        Run::due(&mut tx).await?.into_iter().partition(|run| run.kind == RunKind::Turn);
    for run in turns {
        Run::start(&mut tx, run.id).await?;
    }
    for run in &tasks {
        run.set(&mut tx, Status::Queued).await?;
    }
    for run in tasks {
        Task::of_run(&mut tx, run.id).await?.requeued(&mut tx).await?;
    }
    tx.commit().await
}
