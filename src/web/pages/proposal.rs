//! A proposal's changes on its card, like a pull request's, and the forms that only a proposal has.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::StatusCode,
    response::Redirect,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    acts, card, diff,
    guard::Signed,
    live::Marks,
    view::{self, Shown},
};
use crate::{
    clock::Moment,
    decisions::{Decision, Status},
    ids::{DecisionId, ItemId},
    knowledge::{
        Doc, Item, Kind, Resolved,
        accept::{Plan, Planned},
        history, links, outline,
    },
    locale::{Arg, Msg},
    review::{self, Seen},
    store::Conn,
    text,
};

/// Of the links that a deletion would break.
const MOST_BROKEN: usize = 10;

pub async fn changes(conn: &mut Conn, signed: &Signed, entry: &Decision) -> Result<Value> {
    let mut plan = Plan::of(conn, signed.person(), entry.id).await?;
    // What has been decided is shown as it was then.
    for step in plan.steps.iter_mut().filter(|_| !entry.is_open()) {
        let (id, change) = (step.change.id, &step.change);
        let (before, after) = match change.applied {
            Some(version) => (Item::as_of(conn, id, version - 1).await?, Item::as_of(conn, id, version).await?),
            None => (change.base.as_deref().cloned(), None),
        };
        (step.before, step.resolved) = (before, Resolved::Clean(after.unwrap_or(change.doc.0.clone())));
    }
    let mut rows = Vec::new();
    for step in &plan.steps {
        rows.push(row(conn, signed, entry, &plan, step).await?);
    }
    Ok(json!({
        "changes": rows,
        "fingerprint": plan.fingerprint(),
        "is_reverted": plan.proposal.reverted,
        "can_revert": entry.status == Status::Approved && !plan.proposal.reverted && plan.access.may_edit(),
    }))
}

async fn row(conn: &mut Conn, signed: &Signed, entry: &Decision, plan: &Plan, step: &Planned) -> Result<Value> {
    let (id, say) = (step.change.id, |message| signed.say(message));
    // A stale change is shown against what the agent started from.
    let (before, after) = step
        .resolved
        .doc()
        .map_or((step.change.base.as_deref(), &*step.change.doc), |after| (step.before.as_ref(), after));
    let mut facts = in_words(conn, plan, before, after).await?;
    let mut warnings: Vec<Msg> = step.adds_secret().then(|| msg!("web-kb-secret")).into_iter().collect();
    if after.deleted && entry.is_open() {
        let mends =
            |from: ItemId| plan.steps.iter().any(|other| other.change.id == from && other.unlinked().contains(&id));
        let accepted = outline::linking_to(conn, &plan.access, id)
            .await?
            .into_iter()
            .filter(|from| !mends(from.id) && from.id != id)
            .map(|from| from.title);
        let proposed = plan
            .steps
            .iter()
            .filter(|other| other.before.is_none() && links::targets(&other.change.doc.content).contains(&id));
        let broken: Vec<String> = accepted.chain(proposed.map(|other| other.change.doc.title.clone())).collect();
        warnings.extend((!broken.is_empty()).then(|| {
            msg!("web-kb-breaks", count = broken.len(), titles = broken[..broken.len().min(MOST_BROKEN)].join(", "))
        }));
    }
    let needs: Vec<&str> = plan
        .steps
        .iter()
        .filter(|other| step.needs.contains(&other.change.id))
        .map(|other| other.change.doc.title.as_str())
        .collect();
    facts.extend((!needs.is_empty() && entry.is_open()).then(|| msg!("web-kb-needs", titles = needs.join(", "))));
    facts.extend(matches!(step.resolved, Resolved::Merged(_)).then(|| msg!("web-kb-merged")));
    facts.extend(step.change.edited.then(|| msg!("web-kb-edited")));
    facts.extend((entry.status == Status::Approved && step.change.applied.is_none()).then(|| msg!("web-kb-left-out")));

    let act = if before.is_none() {
        "new"
    } else if after.deleted {
        "deleted"
    } else {
        "changed"
    };
    let address = |target: ItemId| {
        if plan.steps.iter().any(|other| other.change.id == target) {
            format!("#change-{target}")
        } else {
            view::path(&signed.hub, &target.page())
        }
    };
    let is_rewritten = before.is_some_and(|before| before.content != after.content);
    Ok(json!({
        "id": id,
        "act": act,
        "label": say(msg!("web-kb-act", act = Arg::Raw(act.into()), is_task = after.kind == Kind::Task)),
        "title": text::unhidden(&after.title),
        "exists": step.before.is_some() || step.change.applied.is_some(),
        "stale": if let Resolved::Stale(why) = step.resolved { Some(say(msg!("web-kb-stale", why = msg!("kb-stale", why = why)))) } else { None },
        "needs": step.needs.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        "facts": facts.into_iter().map(say).collect::<Vec<_>>(),
        "warnings": warnings.into_iter().map(say).collect::<Vec<_>>(),
        "diff": (is_rewritten || before.is_none() && !after.content.is_empty()).then(|| diff::runs(before.map_or("", |before| &before.content), &after.content)),
        "html": (is_rewritten || act != "changed").then(|| view::html(&after.content, &view::path(&signed.hub, ""), address)),
        "can_edit": entry.is_open() && step.resolved.doc().is_some() && !after.deleted,
    }))
}

/// Renames, moves and the like.
async fn in_words(conn: &mut Conn, plan: &Plan, before: Option<&Doc>, after: &Doc) -> Result<Vec<Msg>> {
    let mut place = async |parent: Option<ItemId>| {
        let title = match (parent, plan.steps.iter().find(|step| Some(step.change.id) == parent)) {
            (_, Some(step)) => Some(step.change.doc.title.clone()),
            (Some(parent), None) => Item::find(conn, &plan.access, parent).await?.map(|item| item.doc.0.title),
            (None, None) => None,
        };
        anyhow::Ok(msg!(
            "web-kb-place",
            is_top = title.is_none(),
            is_task = after.kind == Kind::Task,
            title = title.unwrap_or_default()
        ))
    };
    let (stage, mut facts) =
        (|doc: &Doc| doc.status.map_or(msg!("as-is", text = ""), |stage| msg!("kb-stage", stage = stage)), Vec::new());
    let Some(before) = before else {
        facts.extend(
            [msg!("web-kb-put", place = place(after.parent).await?)].into_iter().filter(|_| after.parent.is_some()),
        );
        facts.extend((!after.tags.is_empty()).then(|| msg!("web-kb-tags", tags = after.tags.join(", "))));
        return Ok(facts);
    };
    facts.extend((before.title != after.title).then(|| msg!("web-kb-renamed", title = &before.title)));
    if before.parent != after.parent {
        facts.push(msg!("web-kb-moved", from = place(before.parent).await?, to = place(after.parent).await?));
    }
    facts.extend(
        (before.tags != after.tags)
            .then(|| msg!("web-kb-tags", tags = format!("{} → {}", before.tags.join(", "), after.tags.join(", ")))),
    );
    facts.extend(
        (before.status != after.status).then(|| msg!("web-kb-status", from = stage(before), to = stage(after))),
    );
    Ok(facts)
}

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
    Ok(Redirect::to(&view::path(&signed.hub, &page)))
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
        let (doc, (problem, form)) = (step.resolved.doc().unwrap_or(&step.change.doc), refused.unzip());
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
