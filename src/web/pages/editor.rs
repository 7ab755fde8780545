//! The editor of a proposed change. Its form carries the text that it opened with, so a save
//! overwrites nothing.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    card,
    guard::SignedIn,
    page_query::PageQuery,
    view::{self, PageFrame, RenderedPage, WebPage},
};
use crate::{
    knowledge::{EditorContent, RewordOutcome, accept::AcceptPlan},
    review,
    store::{
        Conn,
        ids::{DecisionId, ItemId},
    },
    wording::locale::Msg,
};

#[derive(Deserialize)]
struct EditorForm {
    start_title: String,
    start_content: String,
    title: String,
    content: String,
}

/// The change that the address names.
#[derive(Clone, Copy)]
struct EditorTarget {
    proposal: DecisionId,
    item: ItemId,
}

/// What the editor shows.
struct EditorPage {
    target: EditorTarget,
    /// The text that the editor opened with, and the text that it has now.
    start: EditorContent,
    text: EditorContent,
    problem: Option<Msg>,
}

enum EditorOutcome {
    /// The text is stored, and this trail leads back to the card.
    Saved(PageQuery),
    Unsaved(EditorPage),
}

impl EditorTarget {
    fn of((proposal, item): &(String, String)) -> EditorTarget {
        EditorTarget {
            proposal: DecisionId(proposal.parse().unwrap_or(0)),
            item: ItemId(item.parse().unwrap_or(0)),
        }
    }
}

pub async fn show(signed: SignedIn, Path(ids): Path<(String, String)>) -> RenderedPage {
    let target = EditorTarget::of(&ids);
    match Box::pin(read_text(&signed, target)).await {
        Ok(text) => {
            let page = EditorPage {
                target,
                start: text.clone(),
                text,
                problem: None,
            };
            render(&signed, page).await
        }
        Err(error) => signed.visitor().failed(error),
    }
}

async fn read_text(signed: &SignedIn, target: EditorTarget) -> Result<EditorContent> {
    let conn = &mut signed.hub.db.read();
    let decision = card::find_to_decide(conn, signed, &target.proposal.to_string()).await?;
    decision.must_be_open_review()?;
    let plan = AcceptPlan::of(conn, signed.person(), decision.id).await?;
    plan.access.must_edit()?;
    let step = plan.step(target.item).ok_or(msg!("kb-cannot-edit"))?;
    step.wording(signed.person().language)
}

/// Whatever keeps the text from being saved, the editor comes back with it.
pub async fn save(
    signed: SignedIn,
    Path(ids): Path<(String, String)>,
    request: Request,
) -> Result<Redirect, RenderedPage> {
    let form: EditorForm = signed.form(request).await?;
    let target = EditorTarget::of(&ids);
    let scrub = |text: &str| signed.hub.config.secrets.scrub(text);
    let start = EditorContent {
        title: form.start_title,
        content: form.start_content,
    };
    let typed = EditorContent {
        title: scrub(&form.title),
        content: scrub(&form.content),
    };

    let page = match Box::pin(reword(&signed, target, &start, &typed)).await {
        Ok(EditorOutcome::Saved(trail)) => {
            let query = trail.query(&[("saved", &target.item.to_string())]);
            let card = format!(
                "proposals/{}{query}#change-{}",
                target.proposal, target.item
            );
            return Ok(view::redirect(&signed.hub, &card));
        }
        Ok(EditorOutcome::Unsaved(page)) => page,
        Err(error) => EditorPage {
            target,
            start,
            text: typed,
            problem: Some(Msg::of_error(error)),
        },
    };
    Err(render(&signed, page).await)
}

async fn reword(
    signed: &SignedIn,
    target: EditorTarget,
    start: &EditorContent,
    typed: &EditorContent,
) -> Result<EditorOutcome> {
    let mut tx = signed.hub.db.begin().await?;
    let mut decision = card::find_to_decide(&mut tx, signed, &target.proposal.to_string()).await?;
    let plan = review::proposals::open_plan(&mut tx, &signed.reviewer, &decision).await?;
    let was_current = signed.trail.seen == Some(card::edition(&decision, &plan.fingerprint()));
    let outcome = plan
        .reword(&mut tx, &mut decision, target.item, start, typed)
        .await?;
    if let RewordOutcome::Clashes {
        start,
        merged,
        problem,
    } = outcome
    {
        return Ok(EditorOutcome::Unsaved(EditorPage {
            target,
            start,
            text: merged,
            problem: Some(problem),
        }));
    }
    // A reviewer's own edit is no revision for them to acknowledge. Whatever else has come
    // meanwhile is.
    let mut trail = signed.trail.clone();
    if was_current {
        let plan = AcceptPlan::of(&mut tx, signed.person(), decision.id).await?;
        trail.seen = Some(card::edition(&decision, &plan.fingerprint()));
    }
    tx.commit().await?;
    Ok(EditorOutcome::Saved(trail))
}

async fn render(signed: &SignedIn, page: EditorPage) -> RenderedPage {
    let status = if page.problem.is_some() {
        StatusCode::CONFLICT
    } else {
        StatusCode::OK
    };
    signed.show(status, async |_: &mut Conn| Ok(page)).await
}

impl WebPage for EditorPage {
    const TEMPLATE: &'static str = "edit.html";

    fn lay_out(self, signed: &SignedIn, _: &PageFrame) -> Value {
        json!({
            "id": self.target.proposal,
            "item": self.target.item,
            "query": signed.trail.query(&[]),
            "start": self.start,
            "has_clash": self.text.has_clash(),
            "text": self.text,
            "problem": self.problem.map(|problem| signed.say(problem)),
        })
    }
}
