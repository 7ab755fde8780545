//! The one attention policy: now, in the digest, or never.

use schemars::JsonSchema;

use crate::team::{NoticeTopic, NotificationPrefs, TopicRoute};

text_enum! {
    #[derive(JsonSchema)]
    pub enum Urgency { Now, Digest, Silent }
}

text_enum! {
    /// Why a notice was not delivered directly.
    pub enum DeferralReason { Digest, Silent, Quiet, Limit, Off, Muted, Volume }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoticeRoute {
    /// Without sound in quiet hours.
    Deliver,
    Ring,
    /// It raises the count of the notice that it repeats.
    Repeat,
    Digest(DeferralReason),
    Never(DeferralReason),
}

/// Everything about a notice and its moment that the policy looks at.
#[derive(Clone, Copy, Debug)]
pub struct NoticeFacts {
    pub topic: NoticeTopic,
    pub urgency: Urgency,
    pub trigger_is_off: bool,
    pub is_repeat: bool,
    pub is_quiet: bool,
    /// How many notices of its trigger or agent were delivered in the last hour.
    pub lately: i64,
}

pub fn route(case: NoticeFacts, notification_prefs: &NotificationPrefs) -> NoticeRoute {
    let NoticeFacts { topic, urgency, .. } = case;
    let lane = notification_prefs.lane(topic);
    match topic {
        _ if case.is_repeat && !topic.is_expected() => NoticeRoute::Repeat,
        NoticeTopic::Alarm | NoticeTopic::Risk => NoticeRoute::Ring,
        NoticeTopic::Question => NoticeRoute::Deliver,
        _ if case.trigger_is_off => NoticeRoute::Never(DeferralReason::Off),
        _ if urgency == Urgency::Silent => NoticeRoute::Never(DeferralReason::Silent),
        _ if lane == TopicRoute::Muted => NoticeRoute::Never(DeferralReason::Muted),
        _ if topic.volume() > notification_prefs.volume => {
            NoticeRoute::Never(DeferralReason::Volume)
        }
        _ if urgency == Urgency::Digest || lane == TopicRoute::Digest => {
            NoticeRoute::Digest(DeferralReason::Digest)
        }
        _ if topic.is_expected() => NoticeRoute::Deliver,
        _ if case.is_quiet => NoticeRoute::Digest(DeferralReason::Quiet),
        _ if case.lately >= notification_prefs.per_hour => {
            NoticeRoute::Digest(DeferralReason::Limit)
        }
        _ => NoticeRoute::Deliver,
    }
}
