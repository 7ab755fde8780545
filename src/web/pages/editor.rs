//! The editor of a proposed change. Its form carries the text that it opened with, so a save
//! overwrites nothing.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    card,
    guard::SignedIn,
    live::HeaderCounts,
    trail::Trail,
    view::{self, RenderedPage},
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
struct EditorView {
    start: EditorContent,
    text: EditorContent,
    problem: Option<Msg>,
}

enum EditorOutcome {
    /// With the trail that leads back to the card.
    Saved(Trail),
    Unsaved(EditorView),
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
    let opened = async {
        let conn = &mut signed.hub.db.read();
        let entry = card::find_to_decide(conn, &signed, &ids.0).await?;
        entry.must_be_open_review()?;
        let plan = AcceptPlan::of(conn, signed.person(), entry.id).await?;
        plan.access.must_edit()?;
        plan.step(target.item)
            .ok_or(msg!("kb-cannot-edit"))?
            .wording(signed.person().language)
    };
    match Box::pin(opened).await {
        Ok(text) => {
            render(
                &signed,
                target,
                EditorView {
                    start: text.clone(),
                    text,
                    problem: None,
                },
            )
            .await
        }
        Err(error) => signed.visitor().failed(error),
    }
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

    let editing = match Box::pin(reword(&signed, target, &start, &typed)).await {
        Ok(EditorOutcome::Saved(trail)) => {
            let query = trail.query(&[("saved", &target.item.to_string())]);
            let card = format!(
                "proposals/{}{query}#change-{}",
                target.proposal, target.item
            );
            return Ok(view::redirect(&signed.hub, &card));
        }
        Ok(EditorOutcome::Unsaved(editing)) => editing,
        Err(error) => EditorView {
            start,
            text: typed,
            problem: Some(Msg::of_error(error)),
        },
    };
    Err(render(&signed, target, editing).await)
}

async fn reword(
    signed: &SignedIn,
    target: EditorTarget,
    start: &EditorContent,
    typed: &EditorContent,
) -> Result<EditorOutcome> {
    let mut tx = signed.hub.db.begin().await?;
    let mut entry = card::find_to_decide(&mut tx, signed, &target.proposal.to_string()).await?;
    let plan = review::proposals::open_plan(&mut tx, &signed.reviewer, &entry).await?;
    let was_current = signed.trail.seen == Some(card::edition(&entry, &plan.fingerprint()));
    if let RewordOutcome::Clashes {
        start,
        merged,
        problem,
    } = plan
        .reword(&mut tx, &mut entry, target.item, start, typed)
        .await?
    {
        return Ok(EditorOutcome::Unsaved(EditorView {
            start,
            text: merged,
            problem: Some(problem),
        }));
    }
    // A reviewer's own edit is no revision for them to acknowledge. Whatever else has come
    // meanwhile is.
    let mut trail = signed.trail.clone();
    if was_current {
        let plan = AcceptPlan::of(&mut tx, signed.person(), entry.id).await?;
        trail.seen = Some(card::edition(&entry, &plan.fingerprint()));
    }
    tx.commit().await?;
    Ok(EditorOutcome::Saved(trail))
}

async fn render(signed: &SignedIn, target: EditorTarget, editing: EditorView) -> RenderedPage {
    let status = if editing.problem.is_some() {
        StatusCode::CONFLICT
    } else {
        StatusCode::OK
    };
    let page = json!({
        "id": target.proposal,
        "item": target.item,
        "query": signed.trail.query(&[]),
        "start": editing.start,
        "has_clash": editing.text.has_clash(),
        "text": editing.text,
        "problem": editing.problem.map(|problem| signed.say(problem)),
    });
    signed
        .show(
            "edit.html",
            status,
            async |_: &mut Conn, _: &HeaderCounts| Ok(page),
        )
        .await
}
