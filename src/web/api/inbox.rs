//! An agent's entries: putting one in the queue, listing them, and waiting for an outcome.

use std::{sync::Arc, time::Instant};

use axum::{
    Json,
    extract::{Path, Query, State, rejection::QueryRejection},
    http::StatusCode,
};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Door, Id, Keyed, LONGEST_ID, Refusal, Sent, dollars, sized, wrong};
use crate::{
    clock::SECOND,
    decisions::{Action, Decision, Deed, Hints, Kind, Matter, Status, Subject, gate, list},
    hub::Hub,
    ids::DecisionId,
    store::Wake,
    text,
};

const LONGEST_TITLE: usize = 300;
const LONGEST_BODY: usize = 20_000;
pub(super) const LONGEST_WAIT: u32 = 60;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct NewEntry {
    /// A question is answered in the chat, a review is approved or rejected, and a message only informs.
    r#type: Kind,
    #[schemars(length(min = 1, max = LONGEST_TITLE))]
    title: String,
    /// Markdown.
    #[schemars(length(max = LONGEST_BODY))]
    body: Option<String>,
    /// While an entry with this key is undecided, the same content raises its count and other content replaces it.
    #[schemars(length(max = LONGEST_ID))]
    dedup_key: Option<String>,
    risk_hints: Option<RiskHints>,
    /// The agent's own id for its run, shown on the card.
    agent_chat_id: Option<Id>,
}

/// Only what is said to be both reversible and cheap is approved at once.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct RiskHints {
    /// US dollars.
    #[schemars(range(min = 0))]
    cost_estimate: Option<f64>,
    reversible: Option<bool>,
    /// Other work stands still until this is decided.
    blocking: Option<bool>,
    /// How sure the agent is that this is wanted.
    #[schemars(range(min = 0, max = 1))]
    confidence: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Entry {
    id: i64,
    title: String,
    #[schemars(extend("enum" = ["T1", "T2", "T3"]))]
    tier: String,
    /// A snoozed or overdue entry is pending. A hidden one can still be decided.
    status: Status,
    count: i64,
    /// Grows when other content replaces it. An outcome is of the last revision only.
    revision: i64,
    #[schemars(extend("format" = "date-time"))]
    deadline: Option<String>,
    url: String,
    /// Why it was rejected.
    reason: Option<String>,
    /// To a question, word for word.
    answer: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Entries {
    items: Vec<Entry>,
}

#[derive(Deserialize)]
pub(super) struct Waiting {
    wait: Option<u32>,
}

impl Entry {
    fn of(decision: Decision, hub: &Hub) -> Entry {
        Entry {
            id: decision.id.0,
            url: hub.link(&decision.page()),
            title: decision.matter.0.title,
            tier: decision.tier.as_str().to_uppercase(),
            status: decision.status,
            count: decision.count,
            revision: decision.revision,
            deadline: decision.deadline.map(|at| at.local(Tz::UTC).to_rfc3339_opts(chrono::SecondsFormat::Secs, true)),
            reason: decision.reason,
            answer: decision.answer,
        }
    }
}

impl NewEntry {
    fn matter(self) -> Result<Matter, Refusal> {
        let RiskHints { cost_estimate, reversible, blocking, confidence } = self.risk_hints.unwrap_or_default();
        if confidence.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            return Err(wrong("riskHints.confidence", "it goes from 0 to 1"));
        }
        let cost = dollars("riskHints.costEstimate", cost_estimate)?;
        let hints = Hints {
            cost,
            reversible,
            blocking: blocking == Some(true),
            confidence: confidence.map(|share| (share * 100.0).round() as i64),
        };
        let title = text::unhidden(&text::line(&sized("title", &self.title, 1..=LONGEST_TITLE)?, LONGEST_TITLE));
        let tool = sized("dedupKey", &self.dedup_key.unwrap_or_default(), 0..=LONGEST_ID)?;
        let action = Action { deed: Deed::External, tool, target: title.clone(), site: None };
        let run = self.agent_chat_id.map(|id| id.checked("agentChatId")).transpose()?;
        let body = sized("body", &self.body.unwrap_or_default(), 0..=LONGEST_BODY)?;
        Ok(Matter { subject: Subject::External { action, run }, title, body, hints })
    }
}

pub(super) async fn put(State(door): State<Arc<Door>>, by: Keyed, Sent(entry): Sent<NewEntry>) -> Answer<Entry> {
    let (kind, matter) = (entry.r#type, entry.matter()?);
    let mut tx = door.hub.db.begin().await?;
    let full = Refusal::new(
        StatusCode::TOO_MANY_REQUESTS,
        "This agent has 1,000 entries waiting. Send more when some are decided.",
    );
    let decision = Box::pin(gate::submit(&mut tx, &by.asker, kind, matter)).await?.ok_or(full)?;
    by.agent.progress(&mut tx, None).await?;
    tx.commit().await?;
    Ok(Json(Entry::of(decision, &door.hub)))
}

pub(super) async fn list(State(door): State<Arc<Door>>, by: Keyed) -> Answer<Entries> {
    let active = list::active_of(&mut door.hub.db.read(), by.agent.id).await?;
    Ok(Json(Entries { items: active.into_iter().map(|decision| Entry::of(decision, &door.hub)).collect() }))
}

pub(super) async fn one(
    State(door): State<Arc<Door>>,
    by: Keyed,
    Path(id): Path<String>,
    query: Result<Query<Waiting>, QueryRejection>,
) -> Answer<Entry> {
    let unknown = || Refusal::of_field(StatusCode::NOT_FOUND, "id", "this agent has no such entry");
    let (hub, id) = (&door.hub, DecisionId(id.parse().map_err(|_| unknown())?));
    let wait = query.map_err(|_| wrong("wait", "it is a whole number of seconds"))?.wait.unwrap_or(0).min(LONGEST_WAIT);
    // With too many waiting already, the answer simply comes at once.
    let place = door.waiting.try_acquire();
    let (until, mut wakes) = (Instant::now() + SECOND * if place.is_ok() { wait } else { 0 }, hub.db.listen());
    loop {
        let decision = Decision::of_agent(&mut hub.db.read(), by.agent.id, id).await?.ok_or_else(unknown)?;
        let left = until.saturating_duration_since(Instant::now());
        if !decision.is_open() || left.is_zero() {
            return Ok(Json(Entry::of(decision, hub)));
        }
        // An answer typed in a terminal is another process's write, which only looking again finds.
        let _ =
            tokio::time::timeout(left.min(SECOND * 2), wakes.next(|wake| (wake == Wake::Decision(id)).then_some(())))
                .await;
    }
}
