//! Reverting an accepted proposal: a page that shows what that would do, and the form that does
//! just that.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    comparison::{Comparer, Comparison},
    guard::SignedIn,
    view::{self, PageFrame, RenderedPage, WebPage},
};
use crate::{
    decisions::Decision,
    knowledge::{ProposedChange, revert::Reversal},
    store::{Conn, ids::DecisionId},
    team::Person,
    wording::locale::Msg,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct RevertForm {
    fingerprint: String,
}

struct RevertPage {
    reversal: Reversal,
    decision: Decision,
    /// What reverting would do to each item. There is nothing where it cannot be done.
    comparisons: Vec<Comparison>,
    /// The proposal's changes that were accepted.
    applied: Vec<ProposedChange>,
    /// Why the form was refused.
    problem: Option<Msg>,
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
    let read = async |conn: &mut Conn| RevertPage::read(conn, signed.person(), id, problem).await;
    signed.show(status, read).await
}

impl RevertPage {
    async fn read(
        conn: &mut Conn,
        person: &Person,
        id: DecisionId,
        problem: Option<Msg>,
    ) -> Result<RevertPage> {
        let reversal = Reversal::of(conn, person, id).await?;
        let decision = Decision::load(conn, id).await?;
        let mut comparisons = Vec::new();
        if reversal.obstacle().is_none() {
            let comparer = Comparer::new(&reversal.access, &reversal.after);
            for (item, after) in &reversal.after {
                let before = reversal.before.get(item);
                comparisons.push(comparer.compare_planned(conn, *item, before, after).await?);
            }
        }
        let mut applied = reversal.proposal.changes(conn).await?;
        applied.retain(|change| change.applied.is_some());
        Ok(RevertPage {
            reversal,
            decision,
            comparisons,
            applied,
            problem,
        })
    }
}

impl WebPage for RevertPage {
    const TEMPLATE: &'static str = "revert.html";

    fn lay_out(self, signed: &SignedIn, _: &PageFrame) -> Value {
        let reversal = &self.reversal;
        let decision = &self.decision;
        let is_reverted = reversal.proposal.reverted;
        let problem = reversal.obstacle().or(self.problem);
        let changes = self
            .comparisons
            .into_iter()
            .map(|comparison| comparison.lay_out(signed));
        let link = |change: &ProposedChange| {
            let title = &change.doc.title;
            json!({ "id": change.id, "title": title, "stage": null })
        };
        json!({
            "id": decision.id,
            "name": signed.say(msg!("web-kb-revert", id = decision.id, is_done = is_reverted)),
            "agent": decision.agent,
            "heading": signed.say(decision.content.heading()),
            "outcome": signed.say(decision.describe_outcome()),
            "problem": problem.map(|problem| signed.say(problem)),
            "can_revert": !is_reverted && reversal.obstacle().is_none(),
            "changes": changes.collect::<Vec<_>>(),
            "items": self.applied.iter().map(link).collect::<Vec<_>>(),
            "fingerprint": reversal.fingerprint(),
        })
    }
}
