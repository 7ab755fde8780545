//! The short labels of a decision that its card and its row in a list share.

use serde_json::{Value, json};

use super::guard::SignedIn;
use crate::{
    accounting::money,
    decisions::{Decision, DecisionKind, DecisionStatus, Tier},
    time::clock::Timestamp,
    wording::locale::{self, Arg, Msg},
};

/// How many of a proposal's changes were accepted.
pub fn taken(decision: &Decision) -> Option<Msg> {
    decision.content.subject.as_proposal()?.describe_taken()
}

/// A text that differs whenever the card's forms do.
pub fn state(decision: &Decision) -> String {
    format!(
        "{} {} {} {} {}",
        decision.revision,
        decision.status.as_str(),
        decision.person_id,
        decision.escalated,
        decision.snoozed_until.is_some()
    )
}

/// An icon and a word: the outcome of what has one, and otherwise the kind or the tier.
pub fn badge(signed: &SignedIn, decision: &Decision) -> Value {
    let badge = |icon: &str, word: Msg| json!({ "icon": icon, "word": signed.say(word) });
    let Decision {
        kind, status, tier, ..
    } = *decision;
    if decision.decided_at.is_some() {
        return badge(status.as_str(), msg!("web-status", status = status));
    }
    match kind {
        DecisionKind::Question if tier == Tier::T3 => badge("t3", msg!("web-kind", kind = kind)),
        DecisionKind::Question | DecisionKind::Message => {
            badge(kind.as_str(), msg!("web-kind", kind = kind))
        }
        DecisionKind::Review if decision.content.is_proposal() => {
            badge("changed", msg!("web-proposal"))
        }
        DecisionKind::Review => badge(tier.as_str(), msg!("decision-tier", tier = tier)),
    }
}

pub fn cost(decision: &Decision) -> Option<String> {
    decision.content.hints.cost.map(money::round_dollars)
}

/// How long it has left, is overdue or stays snoozed, or else how old it or its outcome is.
pub fn time(signed: &SignedIn, decision: &Decision, now: Timestamp) -> String {
    let say = |what: &str, span| {
        let what = Arg::Raw(what.into());
        signed.say(msg!("web-time", what = what, span = locale::span(span)))
    };
    if let Some(decided_at) = decision.decided_at {
        return say("ago", now.since(decided_at));
    }
    if let Some(until) = decision.snoozed_until {
        return say("returns", until.since(now));
    }
    let is_pending = decision.status == DecisionStatus::Pending;
    match decision.deadline.filter(|_| is_pending) {
        Some(deadline) if deadline > now => say("left", deadline.since(now)),
        Some(deadline) => say("overdue", now.since(deadline)),
        None => say("ago", now.since(decision.created_at)),
    }
}
