//! A decision's card: who asks, what exactly, why, the risk and the cost, the time left and the
//! last steps.

use std::collections::BTreeSet;

use anyhow::Result;
use axum::{
    extract::{Path, Query, rejection::QueryRejection},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    changes,
    guard::SignedIn,
    live::HeaderCounts,
    markdown, steps, verbatim,
    view::{self, RenderedPage},
};
use crate::{
    accounting::money,
    decisions::{ActionClass, Decision, DecisionKind, DecisionStatus, DecisionSubject, Tier, list},
    store::{
        Conn,
        ids::{DecisionId, ItemId},
    },
    team::Person,
    time::clock::Timestamp,
    wording::locale::{self, Arg, Msg},
};

/// Why a form was refused, and what had been typed and ticked in it.
#[derive(Default)]
pub struct RefusedForm {
    pub problem: Option<Msg>,
    pub reason: String,
    pub is_confirming: bool,
    pub grants: bool,
}

#[derive(Deserialize)]
pub struct Arrival {
    /// The change whose edit has just been saved.
    saved: Option<ItemId>,
}

pub async fn show(
    signed: SignedIn,
    Path(id): Path<String>,
    query: Result<Query<Arrival>, QueryRejection>,
) -> RenderedPage {
    let saved = query.ok().and_then(|query| query.saved);
    let page = async |conn: &mut Conn, _: &HeaderCounts| {
        let mut page = read(conn, &signed, &id, RefusedForm::default()).await?;
        page["saved"] = json!(saved);
        Ok(page)
    };
    signed.show("card.html", StatusCode::OK, page).await
}

pub async fn render(
    signed: &SignedIn,
    id: &str,
    status: StatusCode,
    refused: RefusedForm,
) -> RenderedPage {
    signed
        .show(
            "card.html",
            status,
            async |conn: &mut Conn, _: &HeaderCounts| read(conn, signed, id, refused).await,
        )
        .await
}

pub async fn find(conn: &mut Conn, signed: &SignedIn, id: &str) -> Result<Decision> {
    let id = DecisionId(id.parse().unwrap_or(0));
    Ok(Decision::find_to_read(conn, signed.person(), id)
        .await?
        .ok_or(msg!("decision-unknown"))?)
}

pub async fn find_to_decide(conn: &mut Conn, signed: &SignedIn, id: &str) -> Result<Decision> {
    let entry = find(conn, signed, id).await?;
    must_be_theirs(signed, &entry)?;
    Ok(entry)
}

pub fn must_be_theirs(signed: &SignedIn, entry: &Decision) -> Result<()> {
    if !entry.may_be_decided_by(signed.person()) {
        refuse!("decision-passed-on");
    }
    Ok(())
}

/// Names what a card shows. A proposal's `fingerprint` also covers the pages that it touches.
pub fn edition(entry: &Decision, fingerprint: &str) -> String {
    if fingerprint.is_empty() {
        entry.revision.to_string()
    } else {
        format!("{}-{fingerprint}", entry.revision)
    }
}

/// A card that is not the edition which the person has seen offers no approval, only a link that
/// acknowledges it.
async fn read(conn: &mut Conn, signed: &SignedIn, id: &str, refused: RefusedForm) -> Result<Value> {
    let entry = find(conn, signed, id).await?;
    let proposal = match entry.content.is_proposal() {
        true => Some(changes::of(conn, signed, &entry).await?),
        false => None,
    };
    let edition = edition(
        &entry,
        proposal
            .as_ref()
            .map_or("", |proposal| &proposal.fingerprint),
    );
    let seen = signed
        .trail
        .seen
        .as_ref()
        .filter(|_| entry.is_open())
        .unwrap_or(&edition);
    let is_reverted = proposal
        .as_ref()
        .is_some_and(|proposal| proposal.is_reverted);
    Ok(json!({
        "id": entry.id,
        "path": entry.page(),
        "revision": entry.revision,
        "shown": conn.now,
        "state": format!("{} {edition} {is_reverted}", state(&entry)),
        "seen": seen,
        "is_revised": *seen != edition,
        "query": signed.trail.having_seen(Some(seen)).query(&[]),
        "acknowledgement": signed.trail.having_seen(Some(&edition)).query(&[]),
        "back": signed.trail.list(&[]),
        "saved": null,
        "problem": refused.problem.map(|problem| signed.say(problem)),
        "typed": { "reason": refused.reason, "is_confirming": refused.is_confirming, "grants": refused.grants },
        "asked": request(signed, &entry),
        "standing": standing(conn, signed, &entry).await?,
        "forms": forms(conn, signed, &entry).await?,
        "steps": steps::last(conn, &entry).await?,
        "proposal": proposal,
    }))
}

/// All that was sent.
fn request(signed: &SignedIn, entry: &Decision) -> Value {
    let content = &entry.content;
    let say = |message| signed.say(message);
    let has_risk = entry.kind == DecisionKind::Review
        && !matches!(
            content.subject,
            DecisionSubject::Cap(_) | DecisionSubject::Proposal { .. }
        );
    let site = content.action().and_then(|action| action.site.as_ref());
    let key = content
        .action()
        .filter(|_| entry.is_external())
        .map(|action| verbatim::reveal(&action.tool));
    let formatted = || {
        markdown::preview(
            &signed.hub,
            ItemId::default(),
            &content.body,
            &BTreeSet::new(),
        )
    };
    // The hub writes a call's reason itself, with the agent's words escaped, so formatting gives
    // back just those.
    let is_reason = matches!(content.subject, DecisionSubject::Call { .. });
    let body = if is_reason {
        formatted().trim_end().into()
    } else {
        verbatim::html(&content.body)
    };
    json!({
        "agent": entry.agent,
        "within": within(entry).map(say),
        "heading": say(content.heading()),
        "exact": content.exact().map(|exact| verbatim::numbered(&exact)),
        "effect": content.effect().filter(|_| !content.is_proposal()).or(content.on_behalf()).map(say),
        "caution": content.caution().map(say),
        "body": body,
        "formatted": verbatim::has_table(&content.body).then(formatted),
        "is_reason": is_reason,
        "risk": has_risk.then(|| say(risk(entry))),
        "cost": cost(entry),
        "computer": site.map(|site| verbatim::reveal(&site.computer)),
        "folder": site.map(|site| verbatim::reveal(&site.folder)),
        "key": key,
    })
}

/// Where it stands, and what came of it.
async fn standing(conn: &mut Conn, signed: &SignedIn, entry: &Decision) -> Result<Value> {
    let is_late = entry.overdue && entry.is_open();
    let is_paused = entry.holds_agent(conn).await? || is_late && entry.tier == Tier::T3;
    let assignee = Person::load(conn, entry.person_id).await?;
    let exactly = |at| signed.say(locale::moment(at, conn.now, signed.person().zone));
    let is_cut = |reason: &&String| reason.contains('\n') || reason.chars().count() > 300;
    Ok(json!({
        "badge": badge(signed, entry),
        "time": time(signed, entry, conn.now),
        "is_late": is_late,
        "is_paused": is_paused,
        "count": entry.count,
        "assignee": (assignee.id != signed.person().id && entry.is_open()).then_some(assignee.name),
        "asked_at": (!entry.is_open()).then(|| exactly(entry.created_at)),
        "decided_at": entry.decided_at.map(exactly),
        "outcome": entry.decided_at.map(|_| signed.say(entry.verdict())),
        "taken": taken(entry).map(|taken| signed.say(taken)),
        "reason": entry.reason.as_ref().filter(is_cut),
        "answer": entry.answer,
    }))
}

/// What this person can do about it.
async fn forms(conn: &mut Conn, signed: &SignedIn, entry: &Decision) -> Result<Value> {
    let person = signed.person();
    let is_theirs = entry.may_be_decided_by(person);
    let can_answer = is_theirs && entry.is_open() && entry.kind == DecisionKind::Question;
    let chat = if can_answer {
        view::bot_link(conn, &format!("question_{}", entry.id)).await?
    } else {
        None
    };
    let name_prompt = entry
        .content
        .hints
        .is_irreversible()
        .then(|| msg!("web-type-name", name = &entry.agent));
    let colleagues = entry.colleagues(conn, person).await?;
    Ok(json!({
        "can_decide": is_theirs && entry.is_open() && entry.kind == DecisionKind::Review,
        "can_hide": is_theirs && matches!(entry.status, DecisionStatus::Pending | DecisionStatus::Delivered),
        "can_restore": is_theirs && (entry.status == DecisionStatus::Hidden || entry.snoozed_until.is_some()),
        "can_escalate": !entry.escalated,
        "undo": entry.undoable_by(person).filter(|_| !is_theirs),
        "chat": chat,
        "confirms": entry.tier == Tier::T3,
        "asks_name": name_prompt.map(|prompt| signed.say(prompt)),
        "grant": grant(entry).map(|grant| signed.say(grant)),
        "reasons": list::reasons(conn, person, entry.agent_id).await?,
        "colleagues": colleagues.iter().map(|owner| json!({ "id": owner.id, "name": owner.name })).collect::<Vec<_>>(),
    }))
}

/// How many of a proposal's changes were accepted.
pub fn taken(entry: &Decision) -> Option<Msg> {
    let DecisionSubject::Proposal {
        count,
        taken: Some(taken),
        ..
    } = entry.content.subject
    else {
        return None;
    };
    Some(msg!("decision-taken", taken = taken, count = count))
}

/// Differs whenever the card's forms do.
pub fn state(entry: &Decision) -> String {
    format!(
        "{} {} {} {} {}",
        entry.revision,
        entry.status.as_str(),
        entry.person_id,
        entry.escalated,
        entry.snoozed_until.is_some()
    )
}

/// An icon and a word: the outcome of what has one, and otherwise the kind or the tier.
pub fn badge(signed: &SignedIn, entry: &Decision) -> Value {
    let (icon, word) = match entry.kind {
        _ if entry.decided_at.is_some() => (
            entry.status.as_str(),
            msg!("web-status", status = entry.status),
        ),
        DecisionKind::Question if entry.tier == Tier::T3 => {
            ("t3", msg!("web-kind", kind = entry.kind))
        }
        DecisionKind::Question | DecisionKind::Message => {
            (entry.kind.as_str(), msg!("web-kind", kind = entry.kind))
        }
        DecisionKind::Review if entry.content.is_proposal() => ("changed", msg!("web-proposal")),
        DecisionKind::Review => (
            entry.tier.as_str(),
            msg!("decision-tier", tier = entry.tier),
        ),
    };
    json!({ "icon": icon, "word": signed.say(word) })
}

pub fn cost(entry: &Decision) -> Option<String> {
    entry.content.hints.cost.map(money::round_dollars)
}

pub fn time(signed: &SignedIn, entry: &Decision, now: Timestamp) -> String {
    let (what, span) = match (
        entry.decided_at,
        entry.snoozed_until,
        entry
            .deadline
            .filter(|_| entry.status == DecisionStatus::Pending),
    ) {
        (None, Some(until), _) => ("returns", until.since(now)),
        (None, None, Some(deadline)) if deadline > now => ("left", deadline.since(now)),
        (None, None, Some(deadline)) => ("overdue", now.since(deadline)),
        (at, ..) => ("ago", now.since(at.unwrap_or(entry.created_at))),
    };
    signed.say(msg!(
        "web-time",
        what = Arg::Raw(what.into()),
        span = locale::span(span)
    ))
}

/// The task or the run that asks.
fn within(entry: &Decision) -> Option<Msg> {
    match (&entry.content.subject, entry.task_id) {
        (DecisionSubject::External { run, .. }, _) => {
            run.as_ref().map(|run| msg!("web-in-run", run = run))
        }
        (DecisionSubject::Call { .. } | DecisionSubject::Question, Some(task)) => {
            Some(msg!("web-in-task", id = task, title = &entry.content.title))
        }
        (_, Some(task)) => Some(msg!("web-task", id = task)),
        _ => None,
    }
}

fn risk(entry: &Decision) -> Msg {
    let hints = &entry.content.hints;
    let undo = match (&entry.content.subject, hints.reversible) {
        (
            DecisionSubject::Policy { .. }
            | DecisionSubject::Work
            | DecisionSubject::Skill(_)
            | DecisionSubject::Members { .. },
            _,
        )
        | (_, Some(true)) => "yes",
        (DecisionSubject::Call { action, .. }, None) if action.class == ActionClass::Change => {
            "yes"
        }
        (_, Some(false)) => "no",
        (_, None) => "unknown",
    };
    let sure = hints
        .confidence
        .map(|share| msg!("web-sure", share = share));
    let marks = [
        Some(msg!("web-undo", undo = Arg::Raw(undo.into()))),
        hints.blocking.then(|| msg!("web-blocking")),
        sure,
    ];
    msg!(
        "as-is",
        text = marks.into_iter().flatten().collect::<Vec<_>>()
    )
}

/// The offer to allow its program for the rest of the task.
fn grant(entry: &Decision) -> Option<Msg> {
    let DecisionSubject::Call {
        action,
        is_grantable: true,
        ..
    } = &entry.content.subject
    else {
        return None;
    };
    action
        .program()
        .filter(|_| action.class != ActionClass::Networked)
        .map(|program| msg!("web-grant", program = program))
}
