//! The forms of a card. Each is one verb in one transaction, so it takes effect once however often it is sent.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;

use super::{
    card,
    guard::Signed,
    view::{self, Shown},
};
use crate::{
    clock::Moment,
    decisions::{Status, Undo},
    ids::PersonId,
    locale::Msg,
    review::{self, Seen},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Form {
    revision: i64,
    shown: Moment,
    confirm: String,
    reason: String,
    grant: Option<String>,
    minutes: Option<u32>,
    to: Option<PersonId>,
    what: Option<Undo>,
}

pub async fn act(signed: Signed, Path((id, act)): Path<(String, String)>, request: Request) -> Result<Redirect, Shown> {
    let form: Form = signed.form(request).await?;
    conclude(&signed, &id, Box::pin(apply(&signed, &id, &act, &form)).await, &form.reason).await
}

/// Goes on to the page that a form has led to, or shows the card again with why it was refused.
pub async fn conclude(signed: &Signed, id: &str, outcome: Result<String>, reason: &str) -> Result<Redirect, Shown> {
    let (status, problem) = match outcome.map_err(|error| error.downcast::<Msg>()) {
        Ok(page) => return Ok(view::redirect(&signed.hub, &page)),
        Err(Ok(problem)) if matches!(problem.key, "decision-closed" | "decision-revised") => {
            (StatusCode::CONFLICT, problem)
        }
        Err(Ok(problem)) => (StatusCode::UNPROCESSABLE_ENTITY, problem),
        Err(Err(error)) => (StatusCode::SERVICE_UNAVAILABLE, Msg::of_error(error)),
    };
    Err(card::with_problem(signed, id, status, Some((problem, reason))).await)
}

/// Returns the page to go to.
async fn apply(signed: &Signed, id: &str, act: &str, form: &Form) -> Result<String> {
    let (mut tx, by) = (signed.hub.db.begin().await?, &signed.reviewer);
    let mut entry = card::find(&mut tx, signed, id).await?;
    let seen = Seen { revision: form.revision, at: form.shown };
    let reason = signed.hub.config.secrets.scrub(&form.reason);
    let is_resent = |status| entry.is_decided_so(status, by.person(), form.revision);
    let undo = match (act, form.what) {
        ("approve", _) if is_resent(Status::Approved) => None,
        ("reject", _) if is_resent(Status::Rejected) => None,
        ("approve", _) => {
            review::approve(&mut tx, by, &mut entry, seen, &form.confirm, form.grant.is_some()).await.map(|()| None)?
        }
        ("reject", _) => review::reject(&mut tx, by, &mut entry, seen, &reason).await.map(|()| None)?,
        ("snooze", _) => entry.snooze(&mut tx, by, form.minutes.unwrap_or(60)).await.map(|()| Some(Undo::Snooze))?,
        ("hide", _) => entry.hide(&mut tx, by).await.map(|()| Some(Undo::Hide))?,
        ("hand-over", _) => entry.hand_over(&mut tx, by, form.to).await.map(|()| Some(Undo::HandOver))?,
        ("escalate", _) => entry.escalate(&mut tx, by).await.map(|()| Some(Undo::Escalate))?,
        ("restore", Some(what)) => {
            entry.restore(&mut tx, by, what).await?;
            return tx.commit().await.map(|()| "decisions".into());
        }
        _ => refuse!("web-stale-form"),
    };
    tx.commit().await?;
    Ok(format!(
        "decisions?done={}{}",
        entry.id,
        undo.map(|undo| format!("&undo={}", undo.as_str())).unwrap_or_default()
    ))
}
