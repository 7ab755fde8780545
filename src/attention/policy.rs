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

/// Where the policy sends a notice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoticeRoute {
    /// It is sent now, without sound in quiet hours.
    Deliver,
    /// It is sent now, with sound at any hour.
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
    pub delivered_last_hour: i64,
}

/// The first rule that fits decides.
pub fn route(facts: NoticeFacts, prefs: &NotificationPrefs) -> NoticeRoute {
    let NoticeFacts { topic, urgency, .. } = facts;
    if facts.is_repeat && !topic.is_expected() {
        return NoticeRoute::Repeat;
    }
    if let Some(route) = fixed_route(topic) {
        return route;
    }
    let chosen = prefs.route_of(topic);
    if facts.trigger_is_off {
        NoticeRoute::Never(DeferralReason::Off)
    } else if urgency == Urgency::Silent {
        NoticeRoute::Never(DeferralReason::Silent)
    } else if chosen == TopicRoute::Muted {
        NoticeRoute::Never(DeferralReason::Muted)
    } else if topic.volume() > prefs.volume {
        NoticeRoute::Never(DeferralReason::Volume)
    } else if urgency == Urgency::Digest || chosen == TopicRoute::Digest {
        NoticeRoute::Digest(DeferralReason::Digest)
    } else if topic.is_expected() {
        NoticeRoute::Deliver
    } else if facts.is_quiet {
        NoticeRoute::Digest(DeferralReason::Quiet)
    } else if facts.delivered_last_hour >= prefs.per_hour {
        NoticeRoute::Digest(DeferralReason::Limit)
    } else {
        NoticeRoute::Deliver
    }
}

/// The route of a topic that no setting can mute or put off.
fn fixed_route(topic: NoticeTopic) -> Option<NoticeRoute> {
    match topic {
        NoticeTopic::Alarm | NoticeTopic::Risk => Some(NoticeRoute::Ring),
        NoticeTopic::Question => Some(NoticeRoute::Deliver),
        NoticeTopic::Reminder
        | NoticeTopic::Report
        | NoticeTopic::Result
        | NoticeTopic::Alert
        | NoticeTopic::Webhook
        | NoticeTopic::Check
        | NoticeTopic::Review
        | NoticeTopic::Failure
        | NoticeTopic::State
        | NoticeTopic::Decision
        | NoticeTopic::Agent
        | NoticeTopic::Spending => None,
    }
}
