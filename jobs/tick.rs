//! The scheduler. Once a second, or sooner when something is due, it reads a few indexes and
//! enqueues what it finds. That is all an idle hub does, and it is how the command line's writes
//! are seen. Only the leader starts what is due.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    clock_watch::ClockWatch,
    computers, expire, peers, sweep,
    timers::{self, TIMERS, Timer, TimerStart},
};
use crate::{
    hub::Hub,
    run::Run,
    runtime::footprint,
    store::{Queue, Wake, queue},
    time::clock::{HOUR, SECOND, Timestamp},
};

/// A batch that has not ended by then was lost with its worker.
const BATCH_PATIENCE: Duration = Duration::from_secs(30);

/// What the tick remembers. Its times are by the steady clock.
struct Tick {
    hub: Arc<Hub>,
    clock_watch: ClockWatch,
    sweep_at: Timestamp,
    expire_at: Timestamp,
}

pub async fn run(hub: Arc<Hub>) -> Result<()> {
    let clock = &hub.db.clock;
    let mut wakes = hub.db.listen();
    let soon = clock.steady() + sweep::EVERY;
    let mut tick = Tick {
        hub: hub.clone(),
        clock_watch: ClockWatch::default(),
        sweep_at: soon,
        expire_at: soon,
    };
    let mut was_busy = true;
    loop {
        let is_busy = hub.db.take_has_written();
        if was_busy && !is_busy {
            footprint::trim();
        }
        was_busy = is_busy;
        let next = tick.once().await;
        let next_due = clock.sleep_until(next.unwrap_or(Timestamp(i64::MAX)));
        tokio::select! {
            () = wakes.next(|wake| (wake == Wake::Timer).then_some(())) => {}
            () = next_due, if next.is_some() => {}
            () = tokio::time::sleep(SECOND) => {}
        }
    }
}

/// Passes halts on as they are committed.
pub async fn halt(hub: Arc<Hub>) -> Result<()> {
    let mut wakes = hub.db.listen();
    loop {
        let lease = wakes
            .next(|wake| {
                if let Wake::Halt(lease) = wake {
                    Some(lease)
                } else {
                    None
                }
            })
            .await;
        hub.active.halt(lease);
    }
}

impl Tick {
    /// Returns when something is next due. A part that fails is reported, and keeps no other from
    /// its turn.
    async fn once(&mut self) -> Option<Timestamp> {
        let hub = self.hub.clone();
        let mut next = None;
        if hub.leads() {
            let checked = self.clock_watch.check(&hub).await;
            hub.health.observe("clock", checked);
            let started = start_due(&hub).await;
            next = hub.health.observe("scheduler", started).flatten();
        }
        let followed = follow_other_processes(&hub).await;
        hub.health.observe("upkeep", followed);
        let now = hub.db.clock.steady();
        if now >= self.sweep_at {
            self.sweep_at = now + sweep::EVERY;
            hub.health.observe("sweep", sweep::run(&hub).await);
        }
        if hub.leads() && now >= self.expire_at {
            let expired = expire::run(&hub).await;
            let has_expired = hub.health.observe("expiry", expired).is_some();
            self.expire_at = now + if has_expired { HOUR } else { sweep::EVERY };
        }
        next
    }
}

/// Catches up with what other processes have done.
async fn follow_other_processes(hub: &Hub) -> Result<()> {
    let conn = &mut hub.db.read();
    peers::check(hub).await?;
    let waiting = queue::waiting(conn).await?;
    let queues = [
        Queue::Chat,
        Queue::Timers,
        Queue::Shared,
        Queue::Own(hub.db.process),
    ];
    for queue in queues {
        if waiting.contains(&queue.name()) {
            hub.db.wake(Wake::Queue(queue));
        }
    }
    let driven = hub.active.all();
    if !driven.is_empty() {
        let running = Run::running(conn).await?;
        for lease in driven {
            if !running.contains(&lease) {
                hub.active.halt(lease);
            }
        }
    }
    computers::reconcile(hub).await?;
    computers::release(hub).await
}

/// Starts every timer that is due, even after one has failed. Returns when the next is.
async fn start_due(hub: &Hub) -> Result<Option<Timestamp>> {
    let now = hub.db.clock.now();
    let times = timers::next_due(&mut hub.db.read()).await?;
    let mut outcome = Ok(());
    for (timer, time) in TIMERS.iter().zip(&times) {
        if time.is_some_and(|time| time <= now) {
            let started = start(hub, timer).await;
            outcome = outcome.and(started);
        }
    }
    outcome?;
    // What is due now wakes the tick again when its batch ends.
    Ok(times.into_iter().flatten().filter(|time| *time > now).min())
}

/// Each timer has one batch in the queue at a time.
async fn start(hub: &Hub, timer: &Timer) -> Result<()> {
    if let TimerStart::Booking(booking) = timer.start {
        let mut tx = hub.db.begin().await?;
        booking.make(&mut tx).await?;
        tx.wake(Wake::Timer);
        return tx.commit().await;
    }
    let kind = timer.kind().unwrap_or_default();
    let queued_at = hub.batches.lock().get(kind).copied();
    if queued_at.is_some_and(|at| at.elapsed() < BATCH_PATIENCE) {
        return Ok(());
    }
    let jobs = timer.due_jobs(&mut hub.db.read()).await?;
    if jobs.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    tx.enqueue_all(Queue::Timers, &jobs).await?;
    hub.batches.lock().insert(kind, Instant::now());
    let committed = tx.commit().await;
    if committed.is_err() {
        hub.batches.lock().remove(kind);
    }
    committed
}
