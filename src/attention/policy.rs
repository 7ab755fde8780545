//! The one attention policy: now, in the digest, or never.

use schemars::JsonSchema;

use crate::team::{Habits, Lane, Topic};

text_enum! {
    #[derive(JsonSchema)]
    pub enum Urgency { Now, Digest, Silent }
}

text_enum! {
    /// Why a notice was not delivered directly.
    pub enum Reason { Digest, Silent, Quiet, Limit, Off, Muted, Volume }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// Without sound in quiet hours.
    Deliver,
    Ring,
    /// It raises the count of the notice that it repeats.
    Repeat,
    Digest(Reason),
    Never(Reason),
}

/// Everything about a notice and its moment that the policy looks at.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub topic: Topic,
    pub urgency: Urgency,
    pub trigger_is_off: bool,
    pub is_repeat: bool,
    pub is_quiet: bool,
    /// How many notices of its trigger or agent were delivered in the last hour.
    pub lately: i64,
}

pub fn route(case: Case, habits: &Habits) -> Route {
    let Case { topic, urgency, .. } = case;
    let lane = habits.lane(topic);
    match topic {
        _ if case.is_repeat && !topic.is_expected() => Route::Repeat,
        Topic::Alarm | Topic::Risk => Route::Ring,
        Topic::Question => Route::Deliver,
        _ if case.trigger_is_off => Route::Never(Reason::Off),
        _ if urgency == Urgency::Silent => Route::Never(Reason::Silent),
        _ if lane == Lane::Muted => Route::Never(Reason::Muted),
        _ if topic.volume() > habits.volume => Route::Never(Reason::Volume),
        _ if urgency == Urgency::Digest || lane == Lane::Digest => Route::Digest(Reason::Digest),
        _ if topic.is_expected() => Route::Deliver,
        _ if case.is_quiet => Route::Digest(Reason::Quiet),
        _ if case.lately >= habits.per_hour => Route::Digest(Reason::Limit),
        _ => Route::Deliver,
    }
}
