//! Reverting an accepted proposal: a page that shows what that would do, and the form that does
//! just that.

use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    comparison::Comparer,
    guard::SignedIn,
    live::HeaderCounts,
    view::{self, RenderedPage},
};
use crate::{
    decisions::Decision,
    knowledge::revert::Reversal,
    store::{Conn, ids::DecisionId},
    wording::locale::Msg,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct RevertForm {
    fingerprint: String,
}

pub async fn show(signed: SignedIn, Path(id): Path<String>) -> RenderedPage {
    render(&signed, DecisionId(id.parse().unwrap_or(0)), None).await
}

pub async fn revert(
    signed: SignedIn,
    Path(id): Path<String>,
    request: Request,
) -> Result<Redirect, RenderedPage> {
    let form: RevertForm = signed.form(request).await?;
    let id = DecisionId(id.parse().unwrap_or(0));
    let reverted = async {
        let mut tx = signed.hub.db.begin().await?;
        let reversal = Reversal::of(&mut tx, signed.person(), id).await?;
        reversal
            .apply(&mut tx, &signed.reviewer.actor(), &form.fingerprint)
            .await?;
        tx.commit().await
    };
    match Box::pin(reverted).await {
        Ok(()) => Ok(view::redirect(
            &signed.hub,
            &format!("proposals/{id}/revert"),
        )),
        Err(error) => Err(render(&signed, id, Some(Msg::of_error(error))).await),
    }
}

async fn render(signed: &SignedIn, id: DecisionId, problem: Option<Msg>) -> RenderedPage {
    let status = if problem.is_some() {
        StatusCode::CONFLICT
    } else {
        StatusCode::OK
    };
    let page = async |conn: &mut Conn, _: &HeaderCounts| {
        let reversal = Reversal::of(conn, signed.person(), id).await?;
        let entry = Decision::load(conn, id).await?;
        let comparer = Comparer::new(signed, &reversal.access, &reversal.after);
        let mut changes = Vec::new();
        for (item, doc) in reversal
            .after
            .iter()
            .filter(|_| reversal.obstacle().is_none())
        {
            changes.push(
                comparer
                    .foresee(conn, *item, reversal.before.get(item), doc)
                    .await?,
            );
        }
        let applied = reversal
            .proposal
            .changes(conn)
            .await?
            .into_iter()
            .filter(|change| change.applied.is_some());
        let items: Vec<_> = applied
            .map(|change| json!({ "id": change.id, "title": change.doc.title, "stage": null }))
            .collect();
        let is_reverted = reversal.proposal.reverted;
        Ok(json!({
            "id": id,
            "name": signed.say(msg!("web-kb-revert", id = id, is_done = is_reverted)),
            "agent": entry.agent,
            "heading": signed.say(entry.content.heading()),
            "outcome": signed.say(entry.verdict()),
            "problem": reversal.obstacle().or(problem).map(|problem| signed.say(problem)),
            "can_revert": !is_reverted && reversal.obstacle().is_none(),
            "changes": changes,
            "items": items,
            "fingerprint": reversal.fingerprint(),
        }))
    };
    signed.show("revert.html", status, page).await
}
