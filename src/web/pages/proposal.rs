//! The forms that only a proposal has: accepting some of it, editing a change, and reverting.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;
use serde_json::json;

use super::{
    acts, card,
    guard::Signed,
    live::Marks,
    view::{self, Shown},
};
use crate::{
    clock::Moment,
    decisions::Status,
    ids::{DecisionId, ItemId},
    knowledge::{accept::Plan, history},
    locale::Msg,
    review::{self, Seen},
    store::Conn,
};

/// A form whose fields can repeat.
#[derive(Deserialize)]
#[serde(transparent)]
struct Fields(Vec<(String, String)>);

impl Fields {
    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    fn seen(&self) -> Seen {
        Seen {
            revision: self.text("revision").parse().unwrap_or(0),
            at: Moment(self.text("shown").parse().unwrap_or(0)),
        }
    }
}

pub async fn accept(signed: Signed, Path(id): Path<String>, request: Request) -> Result<Redirect, Shown> {
    let form: Fields = signed.form(request).await?;
    let accepted = async {
        let mut tx = signed.hub.db.begin().await?;
        let mut entry = card::find(&mut tx, &signed, &id).await?;
        let chosen: Vec<ItemId> = form.all("take").filter_map(|id| id.parse().ok()).map(ItemId).collect();
        if !entry.is_decided_so(Status::Approved, signed.person(), form.seen().revision) {
            review::proposals::accept(
                &mut tx,
                &signed.reviewer,
                &mut entry,
                form.seen(),
                form.text("fingerprint"),
                &chosen,
            )
            .await?;
        }
        tx.commit().await.map(|()| format!("decisions?done={}", entry.id))
    };
    acts::conclude(&signed, &id, Box::pin(accepted).await, "").await
}

pub async fn revert(signed: Signed, Path(id): Path<String>, request: Request) -> Result<Redirect, Shown> {
    let form: Fields = signed.form(request).await?;
    let reverted = async {
        let (mut tx, id) = (signed.hub.db.begin().await?, DecisionId(id.parse().unwrap_or(0)));
        history::revert(&mut tx, signed.person(), &signed.reviewer.actor(), id).await?;
        tx.commit()
            .await
            .map(|()| form.text("item").parse().map_or(format!("proposals/{id}"), |item| ItemId(item).page()))
    };
    let page = Box::pin(reverted).await.map_err(|error| signed.visitor().refused(error))?;
    Ok(view::redirect(&signed.hub, &page))
}

pub async fn editor(signed: Signed, Path(ids): Path<(String, String)>) -> Shown {
    editor_with(&signed, ids, None).await
}

/// `refused` is why the text was not saved, and the form with it, so that nothing typed is lost.
async fn editor_with(signed: &Signed, (id, item): (String, String), refused: Option<(Msg, &Fields)>) -> Shown {
    let status = if refused.is_some() { StatusCode::CONFLICT } else { StatusCode::OK };
    let page = async |conn: &mut Conn, _: &Marks| {
        let entry = card::find(conn, signed, &id).await?;
        let plan = Plan::of(conn, signed.person(), entry.id).await?;
        let step = plan.steps.iter().find(|step| step.change.id.to_string() == item).ok_or(msg!("kb-cannot-accept"))?;
        let doc = step.resolved.doc().unwrap_or(&step.change.doc);
        let (problem, form) = refused.unzip();
        Ok(json!({
            "id": entry.id, "item": step.change.id, "revision": entry.revision, "fingerprint": plan.fingerprint(),
            "title": form.map_or(doc.title.as_str(), |form| form.text("title")),
            "content": form.map_or(doc.content.as_str(), |form| form.text("content")),
            "problem": problem.map(|problem| signed.say(problem)),
        }))
    };
    signed.show("edit.html", status, page).await
}

pub async fn edit(
    signed: Signed,
    Path((id, item)): Path<(String, String)>,
    request: Request,
) -> Result<Redirect, Shown> {
    let form: Fields = signed.form(request).await?;
    let edited = async {
        let mut tx = signed.hub.db.begin().await?;
        let mut entry = card::find(&mut tx, &signed, &id).await?;
        let plan =
            review::proposals::as_seen(&mut tx, &signed.reviewer, &mut entry, form.seen(), form.text("fingerprint"))
                .await?;
        let content = signed.hub.config.secrets.scrub(form.text("content"));
        plan.edit(&mut tx, &mut entry, ItemId(item.parse().unwrap_or(0)), form.text("title"), &content).await?;
        tx.commit().await.map(|()| entry.page())
    };
    match Box::pin(edited).await {
        Ok(page) => Ok(Redirect::to(&format!("{}#change-{item}", view::path(&signed.hub, &page)))),
        Err(error) => Err(editor_with(&signed, (id, item), Some((Msg::of_error(error), &form))).await),
    }
}
