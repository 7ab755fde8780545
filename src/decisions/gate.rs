//! The one gate. Every tool call, and every request of an external agent, is allowed, asked about or refused here.

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    Action, Asker, Autonomy, Decision, Deed, Hints, Kind, Matter, Policy, Request, Stance, Subject, Tier, earned,
};
use crate::{
    audit::Act,
    clock::{DAY, Moment},
    engine::Call,
    ids::{DecisionId, StepId},
    locale::Msg,
    store::Tx,
    text,
};

/// How many pending entries one external agent may have, and how many messages it may send in a day.
const MOST_OPEN: i64 = 1_000;

text_enum! {
    /// Why an action goes ahead.
    pub enum Leave { Routine, Cheap, Rule, Granted, Learned, Approved }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Allow(Leave),
    Ask(Tier),
    Forbid,
}

/// `standing` is leave that a person's earlier approvals have given.
pub fn judge(action: &Action, hints: &Hints, policy: &Policy, is_unattended: bool, standing: Option<Leave>) -> Verdict {
    let tier = action.tier(hints, policy.thresholds());
    let stance = policy.stance(action);
    let autonomy = policy.autonomy();
    // Only commands and external agents can say how sure they are.
    let is_unsure = (action.deed.is_command() || action.deed == Deed::External)
        && hints.confidence.unwrap_or(0) < policy.confidence();
    match (stance, standing) {
        // The hub cannot take a tool from an external agent, so it asks.
        (Some(Stance::Forbid), _) if action.deed != Deed::External => Verdict::Forbid,
        (Some(Stance::Forbid | Stance::Ask), _) => Verdict::Ask(tier),
        _ if action.deed == Deed::Routine => Verdict::Allow(Leave::Routine),
        _ if action.deed.is_guarded() || tier == Tier::T3 || autonomy == Autonomy::Suggest || is_unsure => {
            Verdict::Ask(tier)
        }
        _ if tier == Tier::T1 && (!is_unattended || autonomy == Autonomy::Act) => Verdict::Allow(Leave::Cheap),
        (Some(Stance::Allow), _) => Verdict::Allow(Leave::Rule),
        (None, Some(leave)) => Verdict::Allow(leave),
        (None, None) => Verdict::Ask(tier),
    }
}

/// A call of one of the hub's own agents.
pub struct Attempt<'a> {
    pub call: &'a Call,
    /// The step that it follows, which tells it from the same call made another time.
    pub after: StepId,
    pub action: Action,
    pub hints: Hints,
    /// The task's title, and the model's reason.
    pub title: &'a str,
    pub why: String,
    /// The member whose call it is, when only an owner may approve it.
    pub member: Option<String>,
    /// It is a command that could run what its task has written, so its text no longer says what it does.
    pub runs_own_files: bool,
}

pub enum Passage {
    Open,
    Asked(DecisionId),
    Refused(Msg),
}

pub async fn pass(tx: &mut Tx, asker: &Asker, policy: &Policy, attempt: Attempt<'_>) -> Result<Passage> {
    let Attempt { call, after, action, hints, title, why, member, runs_own_files } = attempt;
    let judged = |standing| match judge(&action, &hints, policy, asker.is_unattended, standing) {
        // An owner's rule is not written with a member's tasks in mind.
        Verdict::Allow(Leave::Rule) if member.is_some() => standing.map_or(Verdict::Ask(Tier::T2), Verdict::Allow),
        verdict => verdict,
    };
    match judged(None) {
        Verdict::Forbid => return refuse(tx, asker, &action.label(), msg!("gate-forbidden")).await,
        Verdict::Allow(Leave::Routine) => return allow(tx, asker, &action, Leave::Routine).await,
        _ => {}
    }

    let computer = action.site.as_ref().map(|site| &site.computer);
    let operation = text::digest(
        &json!([asker.agent, asker.person, action.deed, action.tool, action.target, computer]).to_string(),
    );
    let (run, family) = asker.run.context("a call has a run")?;
    let decided = select_decisions!("WHERE (family_id = $1 OR run_id = $2) AND status IN ('approved', 'rejected')");
    let decided: Vec<Decision> = sql!(decided, family, run).all(tx).await?;
    for entry in decided.iter().filter(|entry| entry.operation.as_ref() == Some(&operation)) {
        match (&entry.reason, &entry.matter.subject) {
            (Some(reason), _) => {
                return refuse(tx, asker, &action.label(), msg!("gate-rejected", reason = reason)).await;
            }
            (None, Subject::Call { after: shown, .. }) if (entry.run_id, *shown) == (Some(run), after) => {
                return allow(tx, asker, &action, Leave::Approved).await;
            }
            _ => {}
        }
    }

    let is_granted = decided.iter().any(|entry| entry.granted.is_some() && entry.granted == action.grant());
    let is_learned = !runs_own_files && earned::covers(tx, &operation).await?;
    let standing = if is_granted { Some(Leave::Granted) } else { is_learned.then_some(Leave::Learned) };
    // What was rejected on the host may be fine in the sandbox, but that is the person's to say.
    let is_same = |other: &Action| (&other.tool, &other.target) == (&action.tool, &action.target);
    let was_rejected = decided.iter().any(|entry| entry.reason.is_some() && entry.matter.action().is_some_and(is_same));
    let tier = match judged(standing) {
        Verdict::Allow(_) if was_rejected => action.tier(&hints, policy.thresholds()),
        Verdict::Allow(leave) => return allow(tx, asker, &action, leave).await,
        Verdict::Ask(tier) => tier,
        Verdict::Forbid => unreachable!("standing leave forbids nothing"),
    };
    let is_grantable = action.grant().is_some() && judged(Some(Leave::Granted)) == Verdict::Allow(Leave::Granted);
    // Each task waits for its own entry. A chat does not wait, so it can only repeat itself.
    let sameness =
        if asker.task.is_some() { format!("call {run} {after}") } else { format!("turn {:?} {operation}", asker.chat) };
    let subject = Subject::Call { call: call.clone(), after, action, is_grantable, member };
    let matter = Matter { subject, title: title.into(), body: why, hints };
    let request =
        Request { kind: Kind::Review, tier, matter, sameness, content: operation.clone(), operation: Some(operation) };
    Ok(Passage::Asked(request.raise(tx, asker).await?.id))
}

async fn allow(tx: &mut Tx, asker: &Asker, action: &Action, leave: Leave) -> Result<Passage> {
    let (act, detail) = match leave {
        Leave::Routine | Leave::Approved => (Act::Called, action.label()),
        _ => (Act::LetThrough, format!("{} — {}", text::line(&action.label(), 500), leave.describe())),
    };
    asker.actor.did(tx, act, &detail).await.map(|()| Passage::Open)
}

/// For a call over MCP, which only reads or proposes and has no run that could wait. So what must ask is refused.
pub fn forbids(policy: &Policy, action: &Action) -> Option<Msg> {
    match policy.stance(action)? {
        Stance::Forbid => Some(msg!("gate-forbidden")),
        Stance::Ask => Some(msg!("gate-cannot-ask")),
        Stance::Allow => None,
    }
}

pub async fn log(tx: &mut Tx, asker: &Asker, action: &Action, refusal: Option<&Msg>) -> Result<()> {
    match refusal {
        Some(reason) => refuse(tx, asker, &action.label(), reason.clone()).await,
        None => allow(tx, asker, action, Leave::Routine).await,
    }
    .map(drop)
}

pub async fn refuse(tx: &mut Tx, asker: &Asker, what: &str, reason: Msg) -> Result<Passage> {
    asker.actor.did(tx, Act::Refused, &format!("{} — {reason}", text::line(what, 300))).await?;
    Ok(Passage::Refused(reason))
}

/// An external agent's entry. `None` when it already has too many.
pub async fn submit(tx: &mut Tx, asker: &Asker, kind: Kind, matter: Matter) -> Result<Option<Decision>> {
    let Subject::External { action, run } = &matter.subject else { anyhow::bail!("it is not an external agent's") };
    let policy = Policy::of(tx, Some(asker.agent)).await?;
    let content = text::digest(&json!([kind, matter.title, matter.body, matter.hints]).to_string());
    let operation = text::digest(&json!([asker.agent, action.tool, content]).to_string());
    let standing = earned::covers(tx, &operation).await?.then_some(Leave::Learned);
    let tier = action.tier(&matter.hints, policy.thresholds());
    let verdict = judge(action, &matter.hints, &policy, false, standing);
    let sameness =
        if action.tool.is_empty() { format!("exact {content} {run:?}") } else { format!("key {}", action.tool) };
    let tier = match kind {
        Kind::Review => tier,
        Kind::Question => tier.max(Tier::T2),
        Kind::Message => Tier::T1,
    };
    let request =
        Request { kind, tier, matter, sameness, content, operation: (kind == Kind::Review).then_some(operation) };

    // What is in the queue stays there, whatever a revision of it claims.
    if request.earlier(tx, asker).await?.is_none() {
        let since = if kind == Kind::Message { tx.now - DAY } else { Moment(0) };
        let open = sql!(
            "SELECT count(*) FROM decisions WHERE agent_id = $1 AND status = $2 AND created_at > $3",
            asker.agent,
            kind.first_status(),
            since
        );
        match verdict {
            Verdict::Allow(leave) if kind == Kind::Review => {
                return request.let_through(tx, asker, &leave.describe().to_string()).await.map(Some);
            }
            _ if open.value::<i64>(tx).await? >= MOST_OPEN => return Ok(None),
            _ => {}
        }
    }
    request.raise(tx, asker).await.map(Some)
}

impl Leave {
    fn describe(self) -> Msg {
        msg!("gate-leave", leave = self)
    }
}
