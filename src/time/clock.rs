//! The one source of time. Everything stored is a [`Timestamp`]: UTC milliseconds.

use std::{
    ops::{Add, Sub},
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use chrono::{DateTime, TimeZone, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3_600);
pub const DAY: Duration = Duration::from_secs(86_400);

/// What comes this long after its time is marked late.
pub const LATE: Duration = Duration::from_secs(120);

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, sqlx::Type,
)]
/// A point in time, in UTC milliseconds since 1970.
#[sqlx(transparent)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn local(self, zone: Tz) -> DateTime<Tz> {
        DateTime::from_timestamp_millis(self.0)
            .unwrap_or_default()
            .with_timezone(&zone)
    }

    /// The time as a model is told it.
    pub fn for_model(self, zone: Tz) -> String {
        self.local(zone)
            .format("%a %Y-%m-%d %H:%M, UTC%:z")
            .to_string()
    }

    /// The time that has passed since `earlier`, or zero when that is in fact later.
    pub fn since(self, earlier: Timestamp) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0) as u64)
    }
}

impl<Z: TimeZone> From<DateTime<Z>> for Timestamp {
    fn from(time: DateTime<Z>) -> Self {
        Timestamp(time.timestamp_millis())
    }
}

impl Add<Duration> for Timestamp {
    type Output = Timestamp;
    fn add(self, span: Duration) -> Timestamp {
        Timestamp(self.0.saturating_add(millis(span)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Timestamp;
    fn sub(self, span: Duration) -> Timestamp {
        Timestamp(self.0.saturating_sub(millis(span)))
    }
}

pub fn millis(span: Duration) -> i64 {
    span.as_millis().try_into().unwrap_or(i64::MAX)
}

/// The system's clock, or one that a test or a scoring run moves.
#[derive(Clone, Default)]
pub enum Clock {
    #[default]
    System,
    /// Stands still until its sender moves it.
    Manual(Arc<watch::Sender<Timestamp>>),
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        match self {
            Clock::System => Utc::now().into(),
            Clock::Manual(time) => *time.borrow(),
        }
    }

    /// A time that never goes back, for pacing and waits. It is comparable only with itself, and is
    /// never stored.
    pub fn steady(&self) -> Timestamp {
        static START: LazyLock<(Timestamp, Instant)> =
            LazyLock::new(|| (Utc::now().into(), Instant::now()));
        match self {
            Clock::System => START.0 + START.1.elapsed(),
            Clock::Manual(time) => *time.borrow(),
        }
    }

    /// Waits until `moment` by the steady clock.
    pub async fn wait_until(&self, moment: Timestamp) {
        match self {
            Clock::System => tokio::time::sleep(moment.since(self.steady())).await,
            Clock::Manual(_) => self.sleep_until(moment).await,
        }
    }

    /// Returns how much later than `moment` it woke. A manual clock passes through every moment, so
    /// it is never late. `max_wait` bounds the wait when the system's clock has been set back.
    pub async fn sleep_at_most(&self, moment: Timestamp, max_wait: Duration) -> Duration {
        match self {
            Clock::System => {
                tokio::time::sleep(moment.since(self.now()).min(max_wait)).await;
                self.now().since(moment)
            }
            Clock::Manual(_) => {
                self.sleep_until(moment).await;
                Duration::ZERO
            }
        }
    }

    /// Waits until `moment` by the wall clock.
    pub async fn sleep_until(&self, moment: Timestamp) {
        match self {
            Clock::System => tokio::time::sleep(moment.since(self.now())).await,
            Clock::Manual(time) => {
                let _ = time.subscribe().wait_for(|now| *now >= moment).await;
            }
        }
    }
}

/// 1, 2, 4… seconds after the first, second, third… failure, and at most `limit`.
pub fn back_off(failures: u32, limit: Duration) -> Duration {
    (SECOND * (1 << failures.saturating_sub(1).min(16))).min(limit)
}
