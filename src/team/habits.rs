//! How much a person wants to hear, and when.

use std::collections::BTreeMap;

use chrono::NaiveTime;
use serde::{Deserialize, Serialize};
use url::Url;

text_enum! {
    /// The type of a notice.
    #[derive(PartialOrd, Ord)]
    pub enum Topic {
        Reminder,
        /// Of a schedule or a background task.
        Report,
        /// Of a task that someone is waiting for.
        Result,
        Question,
        /// A watch's condition is met.
        Alert,
        /// A payload, forwarded.
        Webhook,
        /// What a check chose to say.
        Check,
        Review,
        Failure,
        /// A change of state that needs nothing done.
        State,
        /// An entry of the queue, and one that is T3 or escalated.
        Decision,
        Risk,
        /// An agent is stuck or offline, or is back.
Agent,
/// Most of a cap is spent.
        Spending,
        /// Quota or billing.
        Alarm,
    }
}

text_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum Volume { Calm, Normal, Detailed }
}

text_enum! {
    /// Where a person has sent a whole type of notice.
    pub enum Lane { Direct, Digest, Muted }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    /// Local times, in order. There is at least one.
    pub digests: Vec<NaiveTime>,
    /// Urgent notices from one trigger.
    pub per_hour: i64,
    pub volume: Volume,
    pub lanes: BTreeMap<Topic, Lane>,
    pub outside: Option<Outside>,
}

/// An address to which notices are also posted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outside {
    pub url: Url,
    pub secret: String,
}

impl Default for Habits {
    fn default() -> Habits {
        let digests = [9, 19].map(|hour| NaiveTime::MIN + chrono::TimeDelta::hours(hour)).into();
        Habits { digests, per_hour: 4, volume: Volume::Normal, lanes: BTreeMap::new(), outside: None }
    }
}

impl Habits {
    pub fn lane(&self, topic: Topic) -> Lane {
        self.lanes.get(&topic).copied().unwrap_or(Lane::Direct)
    }
}

impl Topic {
    /// It cannot be muted or put off.
    pub fn is_critical(self) -> bool {
        matches!(self, Topic::Question | Topic::Risk | Topic::Alarm)
    }

    /// It was asked for at this very time, so it is never held or taken for a repeat.
    pub fn is_expected(self) -> bool {
        matches!(self, Topic::Reminder | Topic::Report | Topic::Result | Topic::Question)
    }

    /// The lowest volume at which it is heard.
    pub fn volume(self) -> Volume {
        match self {
            Topic::State => Volume::Detailed,
            Topic::Failure | Topic::Review | Topic::Agent => Volume::Normal,
            _ => Volume::Calm,
        }
    }
}
