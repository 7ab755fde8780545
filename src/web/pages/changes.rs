//! A proposal's changes on its card, like a pull request's.

use anyhow::Result;
use serde_json::{Value, json};

use super::{diff, guard::Signed, markdown, view};
use crate::{
    decisions::{Decision, Status},
    ids::ItemId,
    knowledge::{
        Doc, Item, Kind, Resolved,
        accept::{Plan, Planned},
    },
    locale::{Arg, Msg},
    store::Conn,
    text,
};

/// Of the links that a deletion would break.
const MOST_BROKEN: usize = 10;

pub async fn of(conn: &mut Conn, signed: &Signed, entry: &Decision) -> Result<Value> {
    let mut plan = Plan::of(conn, signed.person(), entry.id).await?;
    // What has been decided is shown as it was then.
    if !entry.is_open() {
        plan.rewind(conn).await?;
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
    let id = step.change.id;
    let say = |message| signed.say(message);
    // A stale change is shown against what the agent started from.
    let (before, after) = step
        .resolved
        .doc()
        .map_or((step.change.base.as_deref(), &*step.change.doc), |after| (step.before.as_ref(), after));
    let mut facts = in_words(conn, plan, before, after).await?;
    let mut warnings: Vec<Msg> = step.adds_secret().then(|| msg!("web-kb-secret")).into_iter().collect();
    if after.deleted && entry.is_open() {
        let broken = plan.left_linking_to(conn, id).await?;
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
        if plan.step(target).is_some() { format!("#change-{target}") } else { view::path(&signed.hub, &target.page()) }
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
        "html": (is_rewritten || act != "changed").then(|| markdown::html_with(&signed.hub, &after.content, address)),
        "can_edit": entry.is_open() && step.resolved.doc().is_some() && !after.deleted,
    }))
}

/// Renames, moves and the like.
async fn in_words(conn: &mut Conn, plan: &Plan, before: Option<&Doc>, after: &Doc) -> Result<Vec<Msg>> {
    let mut place = async |parent: Option<ItemId>| {
        let title = match (parent, parent.and_then(|parent| plan.step(parent))) {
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
    let stage = |doc: &Doc| doc.status.map_or(msg!("as-is", text = ""), |stage| msg!("kb-stage", stage = stage));
    let mut facts = Vec::new();
    let Some(before) = before else {
        if after.parent.is_some() {
            facts.push(msg!("web-kb-put", place = place(after.parent).await?));
        }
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
