//! The form that only a proposal has: ticking its changes, and accepting those that are ticked.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;

use super::{
    actions,
    card::{self, RefusedForm},
    guard::SignedIn,
    view::{self, RenderedPage},
};
use crate::{
    review::{self, SeenCard},
    store::ids::ItemId,
    time::clock::Timestamp,
};

/// A form whose fields can repeat.
#[derive(Deserialize)]
#[serde(transparent)]
struct FormFields(Vec<(String, String)>);

impl FormFields {
    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(field, _)| field == name)
            .map(|(_, value)| value.as_str())
    }

    fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// The ids in the fields of this name, in order and each once.
    fn ids(&self, name: &str) -> Vec<ItemId> {
        let words = self.all(name).flat_map(str::split_whitespace);
        let mut ids: Vec<ItemId> = words.filter_map(|id| id.parse().ok()).map(ItemId).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    fn seen(&self) -> SeenCard {
        SeenCard {
            revision: self.text("revision").parse().unwrap_or(0),
            at: Timestamp(self.text("shown").parse().unwrap_or(0)),
        }
    }
}

pub async fn accept(
    signed: SignedIn,
    Path(id): Path<String>,
    request: Request,
) -> Result<Redirect, RenderedPage> {
    let form: FormFields = signed.form(request).await?;
    let error = match Box::pin(accept_ticked(&signed, &id, &form)).await {
        Ok(page) => return Ok(view::redirect(&signed.hub, &page)),
        Err(error) => error,
    };
    // The card is about to be drawn again, from the stored ticks.
    let saved = Box::pin(save_ticks(&signed, &id, &form)).await;
    let error = saved.err().unwrap_or(error);
    Err(actions::refusal(&signed, &id, error, RefusedForm::default()).await)
}

/// Returns the page to go to.
async fn accept_ticked(signed: &SignedIn, id: &str, form: &FormFields) -> Result<String> {
    let by = &signed.reviewer;
    let fingerprint = form.text("fingerprint");
    let chosen = form.ids("take");
    let mut tx = signed.hub.db.begin().await?;
    let mut decision = card::find_to_decide(&mut tx, signed, id).await?;
    review::proposals::accept(
        &mut tx,
        by,
        &mut decision,
        form.seen(),
        fingerprint,
        &chosen,
    )
    .await?;
    tx.commit().await?;
    Ok(signed.trail.list(&[("done", &decision.id.to_string())]))
}

/// Stores the ticks. Edit is a button of the same form, so that with no scripts they are stored on
/// the way to it.
pub async fn tick(
    signed: SignedIn,
    Path(id): Path<String>,
    request: Request,
) -> Result<Response, RenderedPage> {
    let form: FormFields = signed.form(request).await?;
    let saved = Box::pin(save_ticks(&signed, &id, &form)).await;
    let Some(item) = form.ids("edit").pop() else {
        saved.map_err(|error| signed.visitor().refused(error))?;
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let editor = saved.map(|page| format!("{page}/changes/{item}{}", signed.trail.query(&[])));
    match editor {
        Ok(editor) => Ok(view::redirect(&signed.hub, &editor).into_response()),
        Err(error) => Err(actions::refusal(&signed, &id, error, RefusedForm::default()).await),
    }
}

/// Returns the path of the card.
async fn save_ticks(signed: &SignedIn, id: &str, form: &FormFields) -> Result<String> {
    let mut tx = signed.hub.db.begin().await?;
    let decision = card::find_to_decide(&mut tx, signed, id).await?;
    let plan = review::proposals::open_plan(&mut tx, &signed.reviewer, &decision).await?;
    plan.save_ticks(&mut tx, &form.ids("offered"), &form.ids("take"))
        .await?;
    tx.commit().await?;
    Ok(decision.page())
}
