//! The part of a card that shows where the decision stands, and what came of it.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    decisions::{Decision, Tier},
    store::Conn,
    team::Person,
    time::clock::Timestamp,
    web::pages::{guard::SignedIn, labels},
    wording::locale,
};

pub struct CardStatus {
    holds_agent: bool,
    assignee: Person,
}

impl CardStatus {
    pub async fn read(conn: &mut Conn, decision: &Decision) -> Result<CardStatus> {
        Ok(CardStatus {
            holds_agent: decision.holds_agent(conn).await?,
            assignee: Person::load(conn, decision.person_id).await?,
        })
    }

    pub fn lay_out(self, signed: &SignedIn, decision: &Decision, now: Timestamp) -> Value {
        let is_open = decision.is_open();
        let is_late = decision.overdue && is_open;
        let is_paused = self.holds_agent || (is_late && decision.tier == Tier::T3);
        let waits_for_another = is_open && self.assignee.id != signed.person().id;
        let exactly = |at| signed.say(locale::moment(at, now, signed.person().zone));
        // The outcome's own line has room for a short reason.
        let is_long = |reason: &&String| reason.contains('\n') || reason.chars().count() > 300;
        json!({
            "badge": labels::badge(signed, decision),
            "time": labels::time(signed, decision, now),
            "is_late": is_late,
            "is_paused": is_paused,
            "count": decision.count,
            "assignee": waits_for_another.then_some(self.assignee.name),
            "asked_at": (!is_open).then(|| exactly(decision.created_at)),
            "decided_at": decision.decided_at.map(exactly),
            "outcome": decision.decided_at.map(|_| signed.say(decision.describe_outcome())),
            "taken": labels::taken(decision).map(|taken| signed.say(taken)),
            "reason": decision.reason.as_ref().filter(is_long),
            "answer": decision.answer,
        })
    }
}
