//! The queue, with the attention budget above it.

use axum::{
    extract::{Query, rejection::QueryRejection},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    card,
    guard::Signed,
    live::Marks,
    view::{self, Shown},
};
use crate::{
    clock::Moment,
    decisions::{Decision, Rule, Undo, budget::Budget, list::View},
    ids::DecisionId,
    locale,
    rich::Rich,
    store::{Conn, Json},
    text,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    view: View,
    pub q: String,
    pub page: i64,
    /// The entry that has just been dealt with, and how that can be undone.
    done: Option<DecisionId>,
    undo: Option<Undo>,
}

/// A query that cannot be read is as none.
pub type MaybeAsked = Result<Query<Asked>, QueryRejection>;

pub fn asked(query: MaybeAsked) -> Asked {
    let asked = query.map(|query| query.0).unwrap_or_default();
    Asked { q: text::line(&asked.q, 100), ..asked }
}

pub async fn show(signed: Signed, query: MaybeAsked) -> Shown {
    let asked = asked(query);
    let page = async |conn: &mut Conn, marks: &Marks| {
        let (page, entries) = asked.view.page(conn, signed.person(), &asked.q, asked.page).await?;
        let done = match asked.done {
            Some(id) => Decision::find(conn, signed.person(), id).await?,
            None => None,
        };
        let toast = done.map(|entry| {
            let what = asked.undo.map_or(entry.verdict(), |undo| msg!("web-done", what = undo));
            json!({ "id": entry.id, "text": signed.say(what), "heading": signed.say(entry.matter.heading()), "undo": asked.undo })
        });
        Ok(json!({
            "view": asked.view,
            "q": asked.q,
            "total": page.total,
            "rows": entries.iter().map(|entry| row(&signed, entry, conn.now)).collect::<Vec<_>>(),
            "pager": view::pager(page, &[("view", asked.view.as_str()), ("q", &asked.q)]),
            "budget": budget(&signed, Budget::of(conn, signed.person()).await?, marks.counts.old),
            "toast": toast,
        }))
    };
    signed.show("queue.html", StatusCode::OK, page).await
}

pub fn row(signed: &Signed, entry: &Decision, now: Moment) -> Value {
    let (matter, is_message) = (&entry.matter, entry.kind == crate::decisions::Kind::Message);
    let gist = matter.exact().or(matter.effect().map(|effect| signed.say(effect)));
    json!({
        "id": entry.id, "path": entry.page(), "state": card::state(entry),
        "badge": card::badge(signed, entry),
        "heading": signed.say(matter.heading()),
        "gist": gist.map(|gist| text::line(&gist, 160)),
        "is_exact": matter.exact().is_some(),
        "message": is_message.then(|| text::line(&Rich::from_markdown(&matter.body).text, 400)),
        "is_message": is_message,
        "agent": entry.agent,
        "cost": card::cost(entry),
        "count": entry.count,
        "time": card::time(signed, entry, now),
        "is_late": entry.overdue && entry.is_open(),
        "outcome": entry.decided_at.map(|_| signed.say(entry.verdict())),
    })
}

fn budget(signed: &Signed, budget: Budget, old: i64) -> Value {
    let remedy = |(agent, rule, count): (String, Json<Rule>, i64)| json!({ "command": format!("/policies {agent} allow {}", rule.what()), "saves": signed.say(msg!("web-saves", count = count)) });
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
