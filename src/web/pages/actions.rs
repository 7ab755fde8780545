//! The forms of a card. Each is one verb in one transaction, so it takes effect once however often
//! it is sent.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;

use super::{
    card::{self, RefusedForm},
    guard::SignedIn,
    view::{self, RenderedPage},
};
use crate::{
    decisions::{Decision, DecisionStatus, Undo},
    review::{self, SeenCard},
    store::{Tx, ids::PersonId},
    time::clock::Timestamp,
    wording::locale::Msg,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct ActionForm {
    revision: i64,
    shown: Timestamp,
    confirm: String,
    reason: String,
    grant: Option<String>,
    minutes: Option<u32>,
    to: Option<PersonId>,
    what: Option<Undo>,
}

pub async fn act(
    signed: SignedIn,
    Path((id, act)): Path<(String, String)>,
    request: Request,
) -> Result<Redirect, RenderedPage> {
    let mut form: ActionForm = signed.form(request).await?;
    // A browser sends each line break as two characters.
    form.reason = signed
        .hub
        .config
        .secrets
        .scrub(&form.reason.replace("\r\n", "\n"));
    let outcome = Box::pin(apply(&signed, &id, &act, &form)).await;
    let typed = RefusedForm {
        problem: None,
        is_confirming: !form.confirm.is_empty(),
        grants: form.grant.is_some(),
        reason: form.reason,
    };
    conclude(&signed, &id, outcome, typed).await
}

/// Goes on to the page that a form has led to, or shows the card again with why it was refused.
pub async fn conclude(
    signed: &SignedIn,
    id: &str,
    outcome: Result<String>,
    typed: RefusedForm,
) -> Result<Redirect, RenderedPage> {
    match outcome {
        Ok(page) => Ok(view::redirect(&signed.hub, &page)),
        Err(error) => Err(refusal(signed, id, error, typed).await),
    }
}

pub async fn refusal(
    signed: &SignedIn,
    id: &str,
    error: anyhow::Error,
    typed: RefusedForm,
) -> RenderedPage {
    let status = match error.downcast_ref::<Msg>().map(|problem| problem.key) {
        Some("decision-closed" | "decision-revised" | "decision-passed-on") => StatusCode::CONFLICT,
        Some(_) => StatusCode::UNPROCESSABLE_ENTITY,
        None => StatusCode::SERVICE_UNAVAILABLE,
    };
    card::render(
        signed,
        id,
        status,
        RefusedForm {
            problem: Some(Msg::of_error(error)),
            ..typed
        },
    )
    .await
}

/// Returns the page to go to.
async fn apply(signed: &SignedIn, id: &str, act: &str, form: &ActionForm) -> Result<String> {
    let mut tx = signed.hub.db.begin().await?;
    let mut entry = card::find(&mut tx, signed, id).await?;
    if let ("restore", Some(what)) = (act, form.what) {
        entry.undo(&mut tx, &signed.reviewer, what).await?;
    } else if !is_repeat(signed, &entry, act, form) {
        card::must_be_theirs(signed, &entry)?;
        handle(&mut tx, signed, &mut entry, act, form).await?;
    }
    tx.commit().await?;

    let id = entry.id.to_string();
    let outcome = match entry.undoable_by(signed.person()) {
        Some(undo) => vec![("done", id.as_str()), ("undo", undo.as_str())],
        None => vec![("done", id.as_str())],
    };
    Ok(signed.trail.list(&outcome))
}

/// Whether this person has sent the very same form before, and it was taken.
fn is_repeat(signed: &SignedIn, entry: &Decision, act: &str, form: &ActionForm) -> bool {
    let person = signed.person();
    let has_passed_on =
        |how| !entry.may_be_decided_by(person) && entry.undoable_by(person) == Some(how);
    match act {
        "approve" => entry.is_decided_so(DecisionStatus::Approved, person, form.revision),
        "reject" => {
            let is_same_reason = entry.reason.as_deref() == Some(form.reason.trim());
            entry.is_decided_so(DecisionStatus::Rejected, person, form.revision) && is_same_reason
        }
        "hand-over" => has_passed_on(Undo::HandOver),
        "escalate" => has_passed_on(Undo::Escalate),
        _ => false,
    }
}

async fn handle(
    tx: &mut Tx,
    signed: &SignedIn,
    entry: &mut Decision,
    act: &str,
    form: &ActionForm,
) -> Result<()> {
    let by = &signed.reviewer;
    let seen = SeenCard {
        revision: form.revision,
        at: form.shown,
    };
    match act {
        "approve" => {
            review::approve(tx, by, entry, seen, &form.confirm, form.grant.is_some()).await
        }
        "reject" => review::reject(tx, by, entry, seen, &form.reason).await,
        "snooze" => entry.snooze(tx, by, form.minutes.unwrap_or(60)).await,
        "hide" => entry.hide(tx, by).await,
        "hand-over" => entry.hand_over(tx, by, form.to).await,
        "escalate" => entry.escalate(tx, by).await,
        "restore" => entry.bring_back(tx, by).await,
        _ => refuse!("web-stale-form"),
    }
}
