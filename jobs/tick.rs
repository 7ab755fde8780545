//! The scheduler. Once a second, or sooner when something is due, it reads a few indexes and
//! enqueues what it finds. That is all an idle hub does, and it is how the command line's writes
//! are seen. Only the leader starts what is due.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::{
    clock_watch::ClockWatch,
    expire, sweep,
    timers::{self, TIMERS, Timer, TimerStart},
};
use crate::{
    hub::Hub,
    run::Run,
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
        let is_busy = hub.db.has_written();
        if was_busy && !is_busy {
            crate::runtime::footprint::trim();
        }
        was_busy = is_busy;
        let next = tick.once().await;
        tokio::select! {
            () = wakes.next(|wake| (wake == Wake::Timer).then_some(())) => {}
            () = clock.sleep_until(next.unwrap_or(Timestamp(i64::MAX))), if next.is_some() => {}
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
            hub.health
                .observe("clock", self.clock_watch.look(&hub).await);
            next = hub
                .health
                .observe("scheduler", start_due(&hub).await)
                .flatten();
        }
        hub.health.observe("upkeep", look_around(&hub).await);
        let now = hub.db.clock.steady();
        if now >= self.sweep_at {
            self.sweep_at = now + sweep::EVERY;
            hub.health.observe("sweep", sweep::run(&hub).await);
        }
        if hub.leads() && now >= self.expire_at {
            let has_expired = hub
                .health
                .observe("expiry", expire::run(&hub).await)
                .is_some();
            self.expire_at = now + if has_expired { HOUR } else { sweep::EVERY };
        }
        next
    }
}

/// Catches up with what other processes have done.
async fn look_around(hub: &Hub) -> Result<()> {
    let conn = &mut hub.db.read();
    super::peers::look(hub).await?;
    let waiting = queue::waiting(conn).await?;
    let queues = [
        Queue::Chat,
        Queue::Timers,
        Queue::Shared,
        Queue::Own(hub.db.process),
    ]
    .into_iter();
    queues
        .filter(|queue| waiting.contains(&queue.name()))
        .for_each(|queue| hub.db.wake(Wake::Queue(queue)));
    let driven = hub.active.all();
    if !driven.is_empty() {
        let running = Run::running(conn).await?;
        driven
            .into_iter()
            .filter(|lease| !running.contains(lease))
            .for_each(|lease| hub.active.halt(lease));
    }
    super::computers::reconcile(hub).await?;
    super::computers::release(hub).await
}

async fn start_due(hub: &Hub) -> Result<Option<Timestamp>> {
    let now = hub.db.clock.now();
    let times = timers::next_due(&mut hub.db.read()).await?;
    let mut outcome = Ok(());
    for (timer, time) in TIMERS.iter().zip(&times) {
        if time.is_some_and(|time| time <= now) {
            outcome = outcome.and(start(hub, timer).await);
        }
    }
    // What is due now wakes the tick again when its batch ends.
    outcome.map(|()| times.into_iter().flatten().filter(|time| *time > now).min())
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
    if hub
        .batches
        .lock()
        .get(kind)
        .is_some_and(|since| since.elapsed() < BATCH_PATIENCE)
    {
        return Ok(());
    }
    let jobs = timer.due_jobs(&mut hub.db.read()).await?;
    if jobs.is_empty() {
        return Ok(());
    }
    let mut tx = hub.db.begin().await?;
    tx.enqueue_all(Queue::Timers, &jobs).await?;
    hub.batches.lock().insert(kind, std::time::Instant::now());
    let committed = tx.commit().await;
    if committed.is_err() {
        hub.batches.lock().remove(kind);
    }
    committed
}
