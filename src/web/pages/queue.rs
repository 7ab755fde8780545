//! The queue, with the attention budget above it.

use anyhow::Result;
use axum::{
    extract::{Query, rejection::QueryRejection},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    card,
    guard::SignedIn,
    live::HeaderCounts,
    trail::Trail,
    verbatim,
    view::{self, RenderedPage},
};
use crate::{
    decisions::{Decision, DecisionKind, PolicyRule, Undo, quota::DecisionQuota},
    store::{Conn, Json, ids::DecisionId},
    text,
    time::clock::Timestamp,
    wording::locale,
};

/// The entry that has just been dealt with, and how that can be undone.
#[derive(Deserialize)]
pub struct HandledEntry {
    done: DecisionId,
    undo: Option<Undo>,
}

pub async fn show(
    signed: SignedIn,
    done: Result<Query<HandledEntry>, QueryRejection>,
) -> RenderedPage {
    let page = async |conn: &mut Conn, marks: &HeaderCounts| {
        let mut page = list(conn, &signed, &signed.trail).await?;
        page["toast"] = match done {
            Ok(Query(done)) => toast(conn, &signed, done).await?,
            Err(_) => Value::Null,
        };
        page["budget"] = budget(
            &signed,
            DecisionQuota::of(conn, signed.person()).await?,
            marks.counts.old,
        );
        Ok(page)
    };
    signed.show("queue.html", StatusCode::OK, page).await
}

/// One page of a list. Its rows' links carry the way back to it.
pub async fn list(conn: &mut Conn, signed: &SignedIn, trail: &Trail) -> Result<Value> {
    let (page, entries) = trail
        .view
        .page(conn, signed.person(), &trail.q, trail.page)
        .await?;
    Ok(json!({
        "view": trail.view,
        "q": trail.q,
        "query": trail.having_seen(None).query(&[]),
        "total": page.total,
        "rows": entries.iter().map(|entry| row(signed, entry, conn.now)).collect::<Vec<_>>(),
        "pager": view::pager(page, "page", &[("view", trail.view.as_str()), ("q", &trail.q)]),
    }))
}

async fn toast(
    conn: &mut Conn,
    signed: &SignedIn,
    HandledEntry { done, undo }: HandledEntry,
) -> Result<Value> {
    let Some(entry) = Decision::find_to_read(conn, signed.person(), done).await? else {
        return Ok(Value::Null);
    };
    let undo = undo.filter(|undo| entry.undoable_by(signed.person()) == Some(*undo));
    let (what, subject) = match (undo, card::taken(&entry)) {
        (Some(undo), _) => (msg!("web-done", what = undo), entry.content.heading()),
        (None, Some(taken)) => (taken, msg!("as-is", text = &entry.content.title)),
        (None, None) if entry.decided_at.is_some() => (entry.verdict(), entry.content.heading()),
        (None, None) => (msg!("web-restored"), entry.content.heading()),
    };
    Ok(json!({
        "id": entry.id,
        "text": signed.say(what),
        "heading": signed.say(subject),
        "undo": undo,
        "is_decided": entry.decided_at.is_some(),
    }))
}

fn row(signed: &SignedIn, entry: &Decision, now: Timestamp) -> Value {
    let content = &entry.content;
    let is_message = entry.kind == DecisionKind::Message;
    let gist = content
        .exact()
        .or(content.effect().map(|effect| signed.say(effect)));
    json!({
        "id": entry.id,
        "path": entry.page(),
        "state": card::state(entry),
        "badge": card::badge(signed, entry),
        "heading": signed.say(content.heading()),
        "gist": gist.map(|gist| text::line(&gist, 160)),
        "is_exact": content.exact().is_some(),
        "message": is_message.then(|| verbatim::reveal(&text::line(&content.body, 400))),
        "is_message": is_message,
        "agent": entry.agent,
        "cost": card::cost(entry),
        "count": entry.count,
        "time": card::time(signed, entry, now),
        "is_late": entry.overdue && entry.is_open(),
        "outcome": entry.decided_at.map(|_| signed.say(entry.verdict())),
    })
}

fn budget(signed: &SignedIn, budget: DecisionQuota, old: i64) -> Value {
    let remedy = |(agent, rule, count): (String, Json<PolicyRule>, i64)| json!({ "command": format!("/policies {agent} allow {}", rule.what()), "saves": signed.say(msg!("web-saves", count = count)) });
    json!({
        "today": budget.today,
        "ceiling": budget.ceiling,
        "is_over": budget.today > budget.ceiling,
        "made": signed.say(msg!("web-made", count = budget.today, ceiling = budget.ceiling)),
        "spent": signed.say(msg!("web-spent", span = locale::span(budget.spent))),
        "old": signed.say(msg!("web-old", count = old)),
        "remedies": budget.remedies.into_iter().map(remedy).collect::<Vec<_>>(),
    })
}
