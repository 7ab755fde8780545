//! How much a person wants to hear, and when.

use std::collections::BTreeMap;

use chrono::NaiveTime;
use serde::{Deserialize, Serialize};
use url::Url;

text_enum! {
    /// The type of a notice.
    #[derive(PartialOrd, Ord)]
    pub enum NoticeTopic {
        Reminder,
        /// The report of a schedule or a background task.
        Report,
        /// The result of a task that someone is waiting for.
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
        /// An entry of the queue.
        Decision,
        /// An entry of the queue that is T3 or escalated.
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
    /// How much a person wants to hear.
    #[derive(PartialOrd, Ord)]
    pub enum Volume { Calm, Normal, Detailed }
}

text_enum! {
    /// Where a person has sent a whole type of notice.
    pub enum TopicRoute { Direct, Digest, Muted }
}

/// A person's settings for the attention policy.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct NotificationPrefs {
    /// The local times of the digests, in order. There is at least one.
    pub digests: Vec<NaiveTime>,
    /// How many urgent notices one trigger may send in an hour.
    pub per_hour: i64,
    pub volume: Volume,
    pub lanes: BTreeMap<NoticeTopic, TopicRoute>,
    pub outside: Option<NoticeWebhook>,
}

/// An address to which notices are also posted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoticeWebhook {
    pub url: Url,
    pub secret: String,
}

impl Default for NotificationPrefs {
    fn default() -> NotificationPrefs {
        let digests = [9, 19]
            .map(|hour| NaiveTime::MIN + chrono::TimeDelta::hours(hour))
            .into();
        NotificationPrefs {
            digests,
            per_hour: 4,
            volume: Volume::Normal,
            lanes: BTreeMap::new(),
            outside: None,
        }
    }
}

impl NotificationPrefs {
    pub fn route_of(&self, topic: NoticeTopic) -> TopicRoute {
        self.lanes
            .get(&topic)
            .copied()
            .unwrap_or(TopicRoute::Direct)
    }
}

impl NoticeTopic {
    /// Whether the topic cannot be muted or put off.
    pub fn is_critical(self) -> bool {
        matches!(
            self,
            NoticeTopic::Question | NoticeTopic::Risk | NoticeTopic::Alarm
        )
    }

    /// Whether such a notice was asked for at this very time, so that it is never held or taken for
    /// a repeat.
    pub fn is_expected(self) -> bool {
        matches!(
            self,
            NoticeTopic::Reminder
                | NoticeTopic::Report
                | NoticeTopic::Result
                | NoticeTopic::Question
        )
    }

    /// The lowest volume at which it is heard.
    pub fn volume(self) -> Volume {
        match self {
            NoticeTopic::State => Volume::Detailed,
            NoticeTopic::Failure | NoticeTopic::Review | NoticeTopic::Agent => Volume::Normal,
            NoticeTopic::Reminder
            | NoticeTopic::Report
            | NoticeTopic::Result
            | NoticeTopic::Question
            | NoticeTopic::Alert
            | NoticeTopic::Webhook
            | NoticeTopic::Check
            | NoticeTopic::Decision
            | NoticeTopic::Risk
            | NoticeTopic::Spending
            | NoticeTopic::Alarm => Volume::Calm,
        }
    }
}
