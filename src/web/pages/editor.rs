//! The editor of a proposed change. Its form carries the text that it opened with, so a save overwrites nothing.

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
    guard::Signed,
    live::Marks,
    trail::Trail,
    view::{self, Shown},
};
use crate::{
    ids::{DecisionId, ItemId},
    knowledge::{Reworded, Wording, accept::Plan},
    locale::Msg,
    review,
    store::Conn,
};

#[derive(Deserialize)]
struct Form {
    start_title: String,
    start_content: String,
    title: String,
    content: String,
}

/// The change that the address names.
#[derive(Clone, Copy)]
struct Target {
    proposal: DecisionId,
    item: ItemId,
}

/// What the editor shows.
struct Editing {
    start: Wording,
    text: Wording,
    problem: Option<Msg>,
}

enum Outcome {
    /// With the trail that leads back to the card.
    Saved(Trail),
    Unsaved(Editing),
}

impl Target {
    fn of((proposal, item): &(String, String)) -> Target {
        Target { proposal: DecisionId(proposal.parse().unwrap_or(0)), item: ItemId(item.parse().unwrap_or(0)) }
    }
}

pub async fn show(signed: Signed, Path(ids): Path<(String, String)>) -> Shown {
    let target = Target::of(&ids);
    let opened = async {
        let conn = &mut signed.hub.db.read();
        let entry = card::find_to_decide(conn, &signed, &ids.0).await?;
        entry.must_be_open_review()?;
        let plan = Plan::of(conn, signed.person(), entry.id).await?;
        plan.access.must_edit()?;
        plan.step(target.item).ok_or(msg!("kb-cannot-edit"))?.wording(signed.person().language)
    };
    match Box::pin(opened).await {
        Ok(text) => render(&signed, target, Editing { start: text.clone(), text, problem: None }).await,
        Err(error) => signed.visitor().failed(error),
    }
}

/// Whatever keeps the text from being saved, the editor comes back with it.
pub async fn save(signed: Signed, Path(ids): Path<(String, String)>, request: Request) -> Result<Redirect, Shown> {
    let form: Form = signed.form(request).await?;
    let target = Target::of(&ids);
    let scrub = |text: &str| signed.hub.config.secrets.scrub(text);
    let start = Wording { title: form.start_title, content: form.start_content };
    let typed = Wording { title: scrub(&form.title), content: scrub(&form.content) };

    let editing = match Box::pin(reword(&signed, target, &start, &typed)).await {
        Ok(Outcome::Saved(trail)) => {
            let query = trail.query(&[("saved", &target.item.to_string())]);
            let card = format!("proposals/{}{query}#change-{}", target.proposal, target.item);
            return Ok(view::redirect(&signed.hub, &card));
        }
        Ok(Outcome::Unsaved(editing)) => editing,
        Err(error) => Editing { start, text: typed, problem: Some(Msg::of_error(error)) },
    };
    Err(render(&signed, target, editing).await)
}

async fn reword(signed: &Signed, target: Target, start: &Wording, typed: &Wording) -> Result<Outcome> {
    let mut tx = signed.hub.db.begin().await?;
    let mut entry = card::find_to_decide(&mut tx, signed, &target.proposal.to_string()).await?;
    let plan = review::proposals::open_plan(&mut tx, &signed.reviewer, &entry).await?;
    let was_current = signed.trail.seen == Some(card::edition(&entry, &plan.fingerprint()));
    if let Reworded::Clashes { start, merged, problem } =
        plan.reword(&mut tx, &mut entry, target.item, start, typed).await?
    {
        return Ok(Outcome::Unsaved(Editing { start, text: merged, problem: Some(problem) }));
    }
    // A reviewer's own edit is no revision for them to acknowledge. Whatever else has come meanwhile is.
    let mut trail = signed.trail.clone();
    if was_current {
        let plan = Plan::of(&mut tx, signed.person(), entry.id).await?;
        trail.seen = Some(card::edition(&entry, &plan.fingerprint()));
    }
    tx.commit().await?;
    Ok(Outcome::Saved(trail))
}

async fn render(signed: &Signed, target: Target, editing: Editing) -> Shown {
    let status = if editing.problem.is_some() { StatusCode::CONFLICT } else { StatusCode::OK };
    let page = json!({
        "id": target.proposal,
        "item": target.item,
        "query": signed.trail.query(&[]),
        "start": editing.start,
        "has_clash": editing.text.has_clash(),
        "text": editing.text,
        "problem": editing.problem.map(|problem| signed.say(problem)),
    });
    signed.show("edit.html", status, async |_: &mut Conn, _: &Marks| Ok(page)).await
}
