//! Empties the outbox into Telegram. Each chat has a courier of its own, which keeps that chat's
//! order and pace, so a chat that is blocked or flooded delays no other.
//!
//! Telegram has no idempotent send: a crash between a send and its record repeats that one message.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use futures::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    task::JoinSet,
    time::{Instant, timeout},
};

use super::{
    api::{BotApi, BotApiError},
    pace::Pace,
    parts::{self, SentPart},
    render, undelivered,
};
use crate::{
    attention::{
        ChatAddress, outbox,
        outbox::{MessageState, OutboxMessage},
    },
    hub::Hub,
    store::{ExternalEffect, Priority, Wake},
    telegram::render::LinkStyle,
    time::clock::{MINUTE, SECOND, Timestamp, back_off},
};

/// Of the whole bot's burst.
const KEPT_FOR_ANSWERS: u32 = 14;
/// After this many in a row, `/healthz` says that a chat gets nothing.
const FAILURES_TO_REPORT: u32 = 6;
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// An answer waits no longer than this behind a sign of typing.
const MAX_CUE: Duration = Duration::from_secs(2);

pub async fn deliver(hub: Arc<Hub>, api: BotApi, pace: Duration) -> Result<()> {
    let bot = Arc::new(BotPace {
        pace: Mutex::new(Pace::of_bot(pace)),
        lane: Default::default(),
    });
    let (mut wakes, mut couriers, mut notifiers) = (
        hub.db.listen(),
        JoinSet::new(),
        HashMap::<i64, (Arc<Notifier>, _)>::new(),
    );
    let mut rounds = tokio::time::interval(SECOND);
    rounds.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let (addresses, is_news) = tokio::select! {
            address = wakes.next(|wake| if let Wake::Outbox(address) = wake { Some(address) } else { None }) => (vec![address], true),
            // This finds what another process has written. A database that is away is reported by
            // the tick.
            _ = rounds.tick() => (outbox::pending(&mut hub.db.read()).await.unwrap_or_default(), false),
            Some(ended) = couriers.join_next_with_id() => {
                let ended = ended.map_or_else(|panic| panic.id(), |(id, ())| id);
                notifiers.retain(|_, (_, id)| *id != ended);
                continue;
            }
        };
        for address in addresses
            .into_iter()
            .filter(|address| *address != ChatAddress::TERMINAL.address)
        {
            let (notifier, _) = notifiers.entry(address).or_insert_with(|| {
                let hub = hub.clone();
                let api = api.clone();
                let notifier = Arc::<Notifier>::default();
                let pace = Pace::of_chat(pace, address < 0);
                let courier = Courier {
                    hub,
                    api,
                    address,
                    notifier: notifier.clone(),
                    pace,
                    bot: bot.clone(),
                    failures: 0,
                    indicators_resume: Instant::now(),
                };
                (notifier, couriers.spawn(courier.run()).id())
            });
            notifier.work.notify_one();
            if is_news {
                notifier.news.notify_one();
            }
        }
    }
}

#[derive(Default)]
struct Notifier {
    /// Wakes a courier that is idle.
    work: Notify,
    /// Makes one that waits for its turn look again.
    news: Notify,
}

struct BotPace {
    pace: Mutex<Pace>,
    /// Whatever is not an answer queues here, and books no turn ahead of time.
    lane: tokio::sync::Mutex<()>,
}

struct Courier {
    hub: Arc<Hub>,
    api: BotApi,
    address: i64,
    notifier: Arc<Notifier>,
    pace: Pace,
    bot: Arc<BotPace>,
    failures: u32,
    indicators_resume: Instant,
}

impl Courier {
    /// Ends when its chat has been quiet for a minute.
    async fn run(mut self) {
        while timeout(MINUTE, self.notifier.work.notified()).await.is_ok() {
            while let Err(error) = self.empty().await {
                self.failures += 1;
                let asked = error.downcast_ref().and_then(BotApiError::retry_after);
                let pause = asked.unwrap_or(back_off(self.failures, MAX_PAUSE));
                tracing::warn!(
                    chat = self.address,
                    seconds = pause.as_secs(),
                    "a message waits: {error:#}"
                );
                if self.failures >= FAILURES_TO_REPORT {
                    self.hub
                        .health
                        .report("delivery", format!("messages cannot be sent: {error:#}"));
                }
                // A millisecond more, because the clock rounds down.
                self.wait_until(self.now() + pause + Duration::from_millis(1))
                    .await;
            }
        }
    }

    async fn empty(&mut self) -> Result<()> {
        loop {
            let message = match OutboxMessage::next_for(&mut self.hub.db.read(), self.address).await
            {
                Ok(Some(message)) => message,
                Ok(None) => break,
                Err(error) => {
                    undelivered::unreadable(&self.hub, self.address, error).await?;
                    continue;
                }
            };
            // While it waits it may be edited again, or an answer may come.
            tokio::select! {
                biased;
                () = self.give_way(&message) => {}
                () = self.notifier.news.notified() => continue,
            }
            let _shutdown_guard = self.hub.db.shutdown_guard(ExternalEffect::Message).await;
            let shown = AssertUnwindSafe(self.show_somehow(&message))
                .catch_unwind()
                .await;
            if let Err(error) = shown.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
                undelivered::settle(&self.hub, &message, error).await?;
            }
            if std::mem::take(&mut self.failures) >= FAILURES_TO_REPORT {
                self.hub.health.clear("delivery");
            }
        }
        self.show_indicator().await;
        Ok(())
    }

    /// A wait that Telegram asks for after a draft holds back only drafts.
    async fn show_indicator(&mut self) {
        let Some(indicator) = self
            .hub
            .live
            .take(self.address)
            .filter(|_| Instant::now() >= self.indicators_resume)
        else {
            return;
        };
        if let Ok(Err(failure @ BotApiError { code: 429, .. })) =
            timeout(MAX_CUE, self.api.indicator(&indicator)).await
        {
            self.indicators_resume =
                Instant::now() + failure.retry_after().unwrap_or(SECOND).min(MINUTE * 10);
        }
    }

    /// A link that Telegram will not have as a button goes in a plainer way.
    async fn show_somehow(&mut self, message: &OutboxMessage) -> Result<()> {
        let address = self.hub.address();
        let mut links = LinkStyle::best(&address, message.place);
        loop {
            match (self.show(message, links).await, links.plainer()) {
                (Err(error), Some(plainer))
                    if error
                        .downcast_ref()
                        .is_some_and(BotApiError::is_about_a_link) =>
                {
                    links = plainer
                }
                (done, _) => return done,
            }
        }
    }

    /// Brings each part on the screen into line with the row. A part that is right is left alone,
    /// so a long message goes on after a failure from where it stopped.
    async fn show(&mut self, message: &OutboxMessage, links: LinkStyle<'_>) -> Result<()> {
        let wanted = render::parts(&message.card, message.id, Some(links));
        let shown = parts::of(&mut self.hub.db.read(), message).await?;
        let mut unrecorded = None;
        for (index, part) in wanted.iter().enumerate() {
            let before = shown.get(index);
            let digest = part.digest() + message.card.file.as_ref().map_or("", |blob| blob.key());
            if before.is_some_and(|before| before.digest == digest) {
                continue;
            }
            if let Some(earlier) = unrecorded.take() {
                self.record(message, Some(earlier), MessageState::Pending, None)
                    .await;
            }
            self.take_turn().await;
            if index > 0 && self.is_outdated(message).await? {
                return Ok(());
            }
            let before = before.map(|before| before.external_id);
            let external_id = match message.card.file.as_ref().filter(|_| index == 0) {
                Some(blob) => {
                    let bytes = tokio::fs::read(blob.path(&self.hub.config.home)).await?;
                    self.api
                        .put_file(message, part, (blob, bytes), before)
                        .await?
                }
                None => self.api.put(message, part, index == 0, before).await?,
            };
            if let Some(pins) = message
                .card
                .pinned
                .filter(|pins| index == 0 && (!pins || before != Some(external_id)))
            {
                self.api.pin(message.place, external_id, pins).await;
            }
            unrecorded = Some((
                index,
                SentPart {
                    external_id,
                    digest,
                },
            ));
        }
        for extra in shown.iter().skip(wanted.len()) {
            self.api.delete(message.place, extra.external_id).await?;
        }
        self.record(
            message,
            unrecorded,
            MessageState::Sent,
            (shown.len() > wanted.len()).then_some(wanted.len()),
        )
        .await;
        Ok(())
    }

    /// Whether it has been edited or stopped while its first parts were sent.
    async fn is_outdated(&self, message: &OutboxMessage) -> Result<bool> {
        let stored = OutboxMessage::find(&mut self.hub.db.read(), message.id).await?;
        Ok(stored.is_none_or(|stored| stored.revision != message.revision))
    }

    /// Tries until it succeeds, since giving up would send the message again.
    async fn record(
        &self,
        message: &OutboxMessage,
        part: Option<(usize, SentPart)>,
        state: MessageState,
        forget_from: Option<usize>,
    ) {
        let write = async || {
            let mut tx = self.hub.db.begin_as(Priority::Urgent).await?;
            if let Some((index, shown)) = &part {
                parts::record(&mut tx, message, *index, shown).await?;
            }
            if let Some(index) = forget_from {
                parts::forget_from(&mut tx, message, index).await?;
            }
            message.settle(&mut tx, state).await?;
            tx.commit().await
        };
        while let Err(error) = write().await {
            self.hub.health.report(
                "outbox",
                format!("a sent message cannot be recorded: {error:#}"),
            );
            tokio::time::sleep(SECOND).await;
        }
        self.hub.health.clear("outbox");
    }

    /// Waits until the message can go without using up what is kept for answers.
    async fn give_way(&self, message: &OutboxMessage) {
        let spare = if message.progress {
            u32::MAX
        } else {
            message.unasked.into()
        };
        self.wait_until(self.pace.ready_at(spare)).await;
        if spare > 0 {
            let _lane = self.bot.lane.lock().await;
            let ready = self.bot.pace.lock().ready_at(KEPT_FOR_ANSWERS);
            self.wait_until(ready).await;
        }
    }

    async fn take_turn(&mut self) {
        let turn = self.pace.take(self.now());
        self.wait_until(turn).await;
        let turn = self.bot.pace.lock().take(self.now());
        self.wait_until(turn).await;
    }

    fn now(&self) -> Timestamp {
        self.hub.db.clock.steady()
    }

    async fn wait_until(&self, moment: Timestamp) {
        if moment > self.now() {
            self.hub.db.clock.wait_until(moment).await;
        }
    }
}
