//! The queue, with the person's quota of decisions above it.

use anyhow::Result;
use axum::{
    extract::{Query, rejection::QueryRejection},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    guard::SignedIn,
    labels,
    page_query::PageQuery,
    verbatim,
    view::{self, PageFrame, RenderedPage, WebPage},
};
use crate::{
    decisions::{
        Decision, Undo,
        quota::{DecisionQuota, SuggestedRule},
    },
    display::card::ListPage,
    store::{Conn, ids::DecisionId},
    team::Person,
    text,
    time::clock::Timestamp,
    wording::locale,
};

/// The decision that has just been dealt with, and how that can be undone.
#[derive(Deserialize)]
pub struct HandledQuery {
    done: DecisionId,
    undo: Option<Undo>,
}

struct QueuePage {
    list: DecisionList,
    /// The decision that has just been dealt with, and how the address says that can be undone.
    handled: Option<Decision>,
    undo: Option<Undo>,
    quota: DecisionQuota,
}

/// One page of a list of decisions. Its rows' links carry the way back to it.
pub struct DecisionList {
    trail: PageQuery,
    page: ListPage,
    decisions: Vec<Decision>,
}

pub async fn show(
    signed: SignedIn,
    query: Result<Query<HandledQuery>, QueryRejection>,
) -> RenderedPage {
    let query = query.ok().map(|query| query.0);
    let read = async |conn: &mut Conn| {
        let person = signed.person();
        let list = DecisionList::read(conn, person, signed.trail.clone()).await?;
        let handled = match &query {
            Some(query) => Decision::find_to_read(conn, person, query.done).await?,
            None => None,
        };
        Ok(QueuePage {
            list,
            handled,
            undo: query.as_ref().and_then(|query| query.undo),
            quota: DecisionQuota::of(conn, person).await?,
        })
    };
    signed.show(StatusCode::OK, read).await
}

impl WebPage for QueuePage {
    const TEMPLATE: &'static str = "queue.html";

    fn lay_out(self, signed: &SignedIn, frame: &PageFrame) -> Value {
        let mut page = self.list.lay_out(signed, frame.now);
        page["toast"] = match &self.handled {
            Some(decision) => toast(signed, decision, self.undo),
            None => Value::Null,
        };
        page["budget"] = quota(signed, &self.quota, frame.header.counts.old);
        page
    }
}

impl DecisionList {
    pub async fn read(conn: &mut Conn, person: &Person, trail: PageQuery) -> Result<DecisionList> {
        let (page, decisions) = trail.view.page(conn, person, &trail.q, trail.page).await?;
        Ok(DecisionList {
            trail,
            page,
            decisions,
        })
    }

    pub fn lay_out(&self, signed: &SignedIn, now: Timestamp) -> Value {
        let trail = &self.trail;
        let rows: Vec<Value> = self
            .decisions
            .iter()
            .map(|decision| row(signed, decision, now))
            .collect();
        let kept = [("view", trail.view.as_str()), ("q", &trail.q)];
        json!({
            "view": trail.view,
            "q": trail.q,
            "query": trail.having_seen(None).query(&[]),
            "total": self.page.total,
            "rows": rows,
            "pager": view::pager(self.page, "page", &kept),
        })
    }
}

fn toast(signed: &SignedIn, decision: &Decision, undo: Option<Undo>) -> Value {
    let content = &decision.content;
    let undo = undo.filter(|undo| decision.undoable_by(signed.person()) == Some(*undo));
    let (what, heading) = match (undo, labels::taken(decision)) {
        (Some(undo), _) => (msg!("web-done", what = undo), content.heading()),
        (None, Some(taken)) => (taken, msg!("as-is", text = &content.title)),
        (None, None) if decision.decided_at.is_some() => {
            (decision.describe_outcome(), content.heading())
        }
        (None, None) => (msg!("web-restored"), content.heading()),
    };
    json!({
        "id": decision.id,
        "text": signed.say(what),
        "heading": signed.say(heading),
        "undo": undo,
        "is_decided": decision.decided_at.is_some(),
    })
}

fn row(signed: &SignedIn, decision: &Decision, now: Timestamp) -> Value {
    let content = &decision.content;
    let is_message = decision.kind.only_informs();
    let gist = content
        .exact()
        .or(content.effect().map(|effect| signed.say(effect)));
    json!({
        "id": decision.id,
        "path": decision.page(),
        "state": labels::state(decision),
        "badge": labels::badge(signed, decision),
        "heading": signed.say(content.heading()),
        "gist": gist.map(|gist| text::line(&gist, 160)),
        "is_exact": content.exact().is_some(),
        "message": is_message.then(|| verbatim::reveal(&text::line(&content.body, 400))),
        "is_message": is_message,
        "agent": decision.agent,
        "cost": labels::cost(decision),
        "count": decision.count,
        "time": labels::time(signed, decision, now),
        "is_late": decision.overdue && decision.is_open(),
        "outcome": decision.decided_at.map(|_| signed.say(decision.describe_outcome())),
    })
}

fn quota(signed: &SignedIn, quota: &DecisionQuota, old: i64) -> Value {
    let remedy = |remedy: &SuggestedRule| {
        json!({
            "command": format!("/policies {} allow {}", remedy.agent, remedy.rule.what()),
            "saves": signed.say(msg!("web-saves", count = remedy.spared)),
        })
    };
    json!({
        "today": quota.today,
        "ceiling": quota.ceiling,
        "is_over": quota.today > quota.ceiling,
        "made": signed.say(msg!("web-made", count = quota.today, ceiling = quota.ceiling)),
        "spent": signed.say(msg!("web-spent", span = locale::span(quota.spent))),
        "old": signed.say(msg!("web-old", count = old)),
        "remedies": quota.remedies.iter().map(remedy).collect::<Vec<_>>(),
    })
}
