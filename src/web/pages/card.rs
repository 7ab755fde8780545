//! A decision's card: who asks, what exactly, why, the risk and the cost, the time left and the last steps.

use anyhow::Result;
use axum::{extract::Path, http::StatusCode};
use serde_json::{Value, json};

use super::{
    changes,
    guard::Signed,
    live::Marks,
    markdown,
    view::{self, Shown},
};
use crate::{
    clock::Moment,
    decisions::{Decision, Deed, Kind, Status, Subject, Tier, list},
    engine::Call,
    ids::{DecisionId, StepId},
    locale::{self, Arg, Msg},
    money,
    run::{Run, Step},
    store::Conn,
    team::Person,
    text,
    work::reported,
};

const STEPS: usize = 4;

pub async fn show(signed: Signed, Path(id): Path<String>) -> Shown {
    with_problem(&signed, &id, StatusCode::OK, None).await
}

pub async fn find(conn: &mut Conn, signed: &Signed, id: &str) -> Result<Decision> {
    Ok(Decision::find(conn, signed.person(), DecisionId(id.parse().unwrap_or(0)))
        .await?
        .ok_or(msg!("decision-unknown"))?)
}

/// `problem` is why a form was refused, and what had been typed as the reason.
pub async fn with_problem(signed: &Signed, id: &str, status: StatusCode, problem: Option<(Msg, &str)>) -> Shown {
    let page = async |conn: &mut Conn, _: &Marks| {
        let entry = find(conn, signed, id).await?;
        let matter = &entry.matter;
        let say = |message| signed.say(message);
        let (problem, typed) = problem.unzip();
        let site = matter.action().and_then(|action| action.site.as_ref());
        let is_paused = entry.holds_agent(conn).await? || entry.is_open() && entry.overdue && entry.tier == Tier::T3;
        let assignee = Person::load(conn, entry.person_id).await?;
        let proposal = if matter.is_proposal() { changes::of(conn, signed, &entry).await? } else { Value::Null };

        let mut facts = json!({
            "id": entry.id,
            "path": entry.page(),
            "revision": entry.revision,
            "shown": conn.now,
            "state": format!("{} {} {}", state(&entry), proposal["fingerprint"], proposal["is_reverted"]),
            "proposal": proposal,
            "problem": problem.map(say),
            "typed": typed.unwrap_or_default(),
            "badge": badge(signed, &entry),
            "time": time(signed, &entry, conn.now),
            "is_late": entry.overdue && entry.is_open(),
            "count": entry.count,
            "agent": entry.agent,
            "within": within(&entry).map(say),
            "heading": say(matter.heading()),
            "exact": matter.exact(),
            "effect": matter.effect().filter(|_| !matter.is_proposal()).or(matter.on_behalf()).map(say),
            "caution": matter.caution().map(say),
            "body": markdown::html(&signed.hub, &matter.body),
            "is_reason": matches!(matter.subject, Subject::Call { .. }),
            "risk": (entry.kind == Kind::Review && !matches!(matter.subject, Subject::Cap(_) | Subject::Proposal { .. })).then(|| say(risk(&entry))),
            "cost": cost(&entry),
            "site": site,
            "assignee": (assignee.id != signed.person().id && entry.is_open()).then_some(assignee.name),
            "is_paused": is_paused,
            "steps": steps(conn, &entry).await?,
            "outcome": entry.decided_at.map(|_| say(entry.verdict())),
            "reason": entry.reason.as_ref().filter(|reason| reason.chars().count() > 300),
            "answer": entry.answer,
        });
        let Value::Object(forms) = forms(conn, signed, &entry).await? else { unreachable!("it is an object") };
        forms.into_iter().for_each(|(name, value)| facts[name] = value);
        Ok(facts)
    };
    signed.show("card.html", status, page).await
}

/// What can be done about it.
async fn forms(conn: &mut Conn, signed: &Signed, entry: &Decision) -> Result<Value> {
    let matter = &entry.matter;
    let say = |message| signed.say(message);
    let colleagues = entry.colleagues(conn, signed.person()).await?;
    Ok(json!({
        "can_decide": entry.is_open() && entry.kind == Kind::Review,
        "can_hide": matches!(entry.status, Status::Pending | Status::Delivered),
        "can_escalate": !entry.escalated,
        "restores": match entry.status { Status::Hidden => Some("hide"), _ => entry.snoozed_until.map(|_| "snooze") },
        "chat": if entry.is_open() && entry.kind == Kind::Question { view::bot_link(conn, &format!("question_{}", entry.id)).await? } else { None },
        "confirms": entry.tier == Tier::T3,
        "asks_name": matter.hints.is_irreversible().then(|| say(msg!("web-type-name", name = &entry.agent))),
        "grant": grant(entry).map(say),
        "reasons": list::reasons(conn, signed.person(), entry.agent_id).await?,
        "colleagues": colleagues.iter().map(|owner| json!({ "id": owner.id, "name": owner.name })).collect::<Vec<_>>(),
    }))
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
pub fn badge(signed: &Signed, entry: &Decision) -> Value {
    let (icon, word) = match entry.kind {
        _ if entry.decided_at.is_some() => (entry.status.as_str(), msg!("web-status", status = entry.status)),
        Kind::Question if entry.tier == Tier::T3 => ("t3", msg!("web-kind", kind = entry.kind)),
        Kind::Question | Kind::Message => (entry.kind.as_str(), msg!("web-kind", kind = entry.kind)),
        Kind::Review if entry.matter.is_proposal() => ("changed", msg!("web-proposal")),
        Kind::Review => (entry.tier.as_str(), msg!("decision-tier", tier = entry.tier)),
    };
    json!({ "icon": icon, "word": signed.say(word) })
}

pub fn cost(entry: &Decision) -> Option<String> {
    entry.matter.hints.cost.map(money::round_dollars)
}

pub fn time(signed: &Signed, entry: &Decision, now: Moment) -> String {
    let (what, span) =
        match (entry.decided_at, entry.snoozed_until, entry.deadline.filter(|_| entry.status == Status::Pending)) {
            (None, Some(until), _) => ("returns", until.since(now)),
            (None, None, Some(deadline)) if deadline > now => ("left", deadline.since(now)),
            (None, None, Some(deadline)) => ("overdue", now.since(deadline)),
            (at, ..) => ("ago", now.since(at.unwrap_or(entry.created_at))),
        };
    signed.say(msg!("web-time", what = Arg::Raw(what.into()), span = locale::span(span)))
}

/// The task or the run that asks.
fn within(entry: &Decision) -> Option<Msg> {
    match (&entry.matter.subject, entry.task_id) {
        (Subject::External { run, .. }, _) => run.as_ref().map(|run| msg!("web-in-run", run = run)),
        (Subject::Call { .. } | Subject::Question, Some(task)) => {
            Some(msg!("web-in-task", id = task, title = &entry.matter.title))
        }
        (_, Some(task)) => Some(msg!("web-task", id = task)),
        _ => None,
    }
}

fn risk(entry: &Decision) -> Msg {
    let hints = &entry.matter.hints;
    let undo = match (&entry.matter.subject, hints.reversible) {
        (Subject::Policy { .. } | Subject::Work | Subject::Skill(_) | Subject::Members { .. }, _) | (_, Some(true)) => {
            "yes"
        }
        (Subject::Call { action, .. }, None) if action.deed == Deed::Change => "yes",
        (_, Some(false)) => "no",
        (_, None) => "unknown",
    };
    let sure = hints.confidence.map(|share| msg!("web-sure", share = share));
    let marks =
        [Some(msg!("web-undo", undo = Arg::Raw(undo.into()))), hints.blocking.then(|| msg!("web-blocking")), sure];
    msg!("as-is", text = marks.into_iter().flatten().collect::<Vec<_>>())
}

/// The offer to allow its program for the rest of the task.
fn grant(entry: &Decision) -> Option<Msg> {
    let Subject::Call { action, is_grantable: true, .. } = &entry.matter.subject else { return None };
    action.program().filter(|_| action.deed != Deed::Networked).map(|program| msg!("web-grant", program = program))
}

async fn steps(conn: &mut Conn, entry: &Decision) -> Result<Vec<Value>> {
    let run = match (&entry.matter.subject, entry.run_id) {
        (Subject::External { run: Some(run), .. }, _) => {
            let titles = reported::last_steps(conn, entry.agent_id, run, STEPS as i64).await?;
            return Ok(titles.into_iter().map(|title| json!({ "call": title, "result": null })).collect());
        }
        (_, Some(run)) => Run::load(conn, run).await?,
        _ => return Ok(Vec::new()),
    };
    let last = if let Subject::Call { after, .. } = entry.matter.subject { after } else { StepId(i64::MAX) };
    let steps: Vec<Step> =
        run.steps(conn).await?.into_iter().filter(|step| step.id <= last).map(|step| step.body.0).collect();
    let shown = |(call, result): (&Call, Option<&str>)| {
        Some(json!({ "call": text::unhidden(&call.summary()), "result": text::unhidden(&text::line(result?, 120)) }))
    };
    let mut shown: Vec<Value> = Step::all_calls(&steps).filter_map(shown).collect();
    Ok(shown.split_off(shown.len().saturating_sub(STEPS)))
}
