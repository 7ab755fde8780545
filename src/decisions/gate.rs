//! The one gate. Every tool call, and every request of an external agent, is allowed, asked about
//! or refused here.

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    Action, ActionClass, AgentRiskHints, Asker, Autonomy, Decision, DecisionContent, DecisionKind,
    DecisionSubject, NewDecision, Policy, Stance, Tier, earned,
};
use crate::{
    accounting::audit::AuditAction,
    engine::ToolCall,
    store::{
        Tx,
        ids::{DecisionId, StepId},
    },
    text,
    time::clock::{DAY, Timestamp},
    wording::locale::Msg,
};

/// How many pending entries one external agent may have, and how many messages it may send in a
/// day.
const MAX_OPEN: i64 = 1_000;

text_enum! {
    /// Why an action goes ahead.
    pub enum AllowReason { Routine, Cheap, Rule, Granted, Learned, Approved }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GateVerdict {
    Allow(AllowReason),
    Ask(Tier),
    Forbid,
}

/// `standing` is leave that a person's earlier approvals have given.
pub fn judge(
    action: &Action,
    hints: &AgentRiskHints,
    policy: &Policy,
    is_unattended: bool,
    standing: Option<AllowReason>,
) -> GateVerdict {
    let tier = action.tier(hints, policy.thresholds());
    let stance = policy.stance(action);
    let autonomy = policy.autonomy();
    // Only commands and external agents can say how sure they are.
    let is_unsure = (action.class.is_command() || action.class == ActionClass::External)
        && hints.confidence.unwrap_or(0) < policy.confidence();
    match (stance, standing) {
        // The hub cannot take a tool from an external agent, so it asks.
        (Some(Stance::Forbid), _) if action.class != ActionClass::External => GateVerdict::Forbid,
        (Some(Stance::Forbid | Stance::Ask), _) => GateVerdict::Ask(tier),
        _ if action.class == ActionClass::Routine => GateVerdict::Allow(AllowReason::Routine),
        _ if action.class.is_guarded()
            || tier == Tier::T3
            || autonomy == Autonomy::Suggest
            || is_unsure =>
        {
            GateVerdict::Ask(tier)
        }
        _ if tier == Tier::T1 && (!is_unattended || autonomy == Autonomy::Act) => {
            GateVerdict::Allow(AllowReason::Cheap)
        }
        (Some(Stance::Allow), _) => GateVerdict::Allow(AllowReason::Rule),
        (None, Some(leave)) => GateVerdict::Allow(leave),
        (None, None) => GateVerdict::Ask(tier),
    }
}

/// A call of one of the hub's own agents.
pub struct GateRequest<'a> {
    pub call: &'a ToolCall,
    /// The step that it follows, which tells it from the same call made another time.
    pub after: StepId,
    pub action: Action,
    pub hints: AgentRiskHints,
    /// The task's title, and the model's reason.
    pub title: &'a str,
    pub why: String,
    /// The member whose call it is, when only an owner may approve it.
    pub member: Option<String>,
    /// It is a command that could run what its task has written, so its text no longer says what it
    /// does.
    pub runs_own_files: bool,
}

pub enum GateOutcome {
    Open,
    Asked(DecisionId),
    Refused(Msg),
}

pub async fn pass(
    tx: &mut Tx,
    asker: &Asker,
    policy: &Policy,
    attempt: GateRequest<'_>,
) -> Result<GateOutcome> {
    let GateRequest {
        call,
        after,
        action,
        hints,
        title,
        why,
        member,
        runs_own_files,
    } = attempt;
    let judged = |standing| match judge(&action, &hints, policy, asker.is_unattended, standing) {
        // An owner's rule is not written with a member's tasks in mind.
        GateVerdict::Allow(AllowReason::Rule) if member.is_some() => {
            standing.map_or(GateVerdict::Ask(Tier::T2), GateVerdict::Allow)
        }
        verdict => verdict,
    };
    match judged(None) {
        GateVerdict::Forbid => {
            return refuse(tx, asker, &action.label(), msg!("gate-forbidden")).await;
        }
        GateVerdict::Allow(AllowReason::Routine) => {
            return allow(tx, asker, &action, AllowReason::Routine).await;
        }
        _ => {}
    }

    let computer = action.site.as_ref().map(|site| &site.computer);
    let operation = text::digest(
        &json!([
            asker.agent,
            asker.person,
            action.class,
            action.tool,
            action.target,
            computer
        ])
        .to_string(),
    );
    let (run, family) = asker.run.context("a call has a run")?;
    const DECIDED: &str = select_decisions!(
        "WHERE (family_id = $1 OR run_id = $2) AND status IN ('approved', 'rejected')"
    );
    let decided: Vec<Decision> = sql!(DECIDED, family, run).all(tx).await?;
    for entry in decided
        .iter()
        .filter(|entry| entry.operation.as_ref() == Some(&operation))
    {
        match (&entry.reason, &entry.content.subject) {
            (Some(reason), _) => {
                return refuse(
                    tx,
                    asker,
                    &action.label(),
                    msg!("gate-rejected", reason = reason),
                )
                .await;
            }
            (None, DecisionSubject::Call { after: shown, .. })
                if (entry.run_id, *shown) == (Some(run), after) =>
            {
                return allow(tx, asker, &action, AllowReason::Approved).await;
            }
            _ => {}
        }
    }

    let is_granted = decided
        .iter()
        .any(|entry| entry.granted.is_some() && entry.granted == action.grant());
    let is_learned = !runs_own_files && earned::covers(tx, &operation).await?;
    let standing = if is_granted {
        Some(AllowReason::Granted)
    } else {
        is_learned.then_some(AllowReason::Learned)
    };
    // What was rejected on the host may be fine in the sandbox, but that is the person's to say.
    let is_same = |other: &Action| (&other.tool, &other.target) == (&action.tool, &action.target);
    let was_rejected = decided
        .iter()
        .any(|entry| entry.reason.is_some() && entry.content.action().is_some_and(is_same));
    let tier = match judged(standing) {
        GateVerdict::Allow(_) if was_rejected => action.tier(&hints, policy.thresholds()),
        GateVerdict::Allow(leave) => return allow(tx, asker, &action, leave).await,
        GateVerdict::Ask(tier) => tier,
        GateVerdict::Forbid => unreachable!("standing leave forbids nothing"),
    };
    let is_grantable = action.grant().is_some()
        && judged(Some(AllowReason::Granted)) == GateVerdict::Allow(AllowReason::Granted);
    // Each task waits for its own entry. A chat does not wait, so it can only repeat itself.
    let sameness = if asker.task.is_some() {
        format!("call {run} {after}")
    } else {
        format!("turn {:?} {operation}", asker.chat)
    };
    let subject = DecisionSubject::Call {
        call: call.clone(),
        after,
        action,
        is_grantable,
        member,
    };
    let content = DecisionContent {
        subject,
        title: title.into(),
        body: why,
        hints,
    };
    let request = NewDecision {
        kind: DecisionKind::Review,
        tier,
        content,
        sameness,
        content_digest: operation.clone(),
        operation: Some(operation),
    };
    Ok(GateOutcome::Asked(request.raise(tx, asker).await?.id))
}

async fn allow(
    tx: &mut Tx,
    asker: &Asker,
    action: &Action,
    leave: AllowReason,
) -> Result<GateOutcome> {
    let (act, detail) = match leave {
        AllowReason::Routine | AllowReason::Approved => (AuditAction::Called, action.label()),
        _ => (
            AuditAction::LetThrough,
            format!(
                "{} — {}",
                text::line(&action.label(), 500),
                leave.describe()
            ),
        ),
    };
    asker
        .actor
        .did(tx, act, &detail)
        .await
        .map(|()| GateOutcome::Open)
}

/// For a call over MCP, which only reads or proposes and has no run that could wait. So what must
/// ask is refused.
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
        None => allow(tx, asker, action, AllowReason::Routine).await,
    }
    .map(drop)
}

pub async fn refuse(tx: &mut Tx, asker: &Asker, what: &str, reason: Msg) -> Result<GateOutcome> {
    asker
        .actor
        .did(
            tx,
            AuditAction::Refused,
            &format!("{} — {reason}", text::line(what, 300)),
        )
        .await?;
    Ok(GateOutcome::Refused(reason))
}

/// An external agent's entry. `None` when it already has too many.
pub async fn submit(
    tx: &mut Tx,
    asker: &Asker,
    kind: DecisionKind,
    content: DecisionContent,
) -> Result<Option<Decision>> {
    let DecisionSubject::External { action, run } = &content.subject else {
        anyhow::bail!("it is not an external agent's")
    };
    let policy = Policy::of(tx, Some(asker.agent)).await?;
    let content_digest =
        text::digest(&json!([kind, content.title, content.body, content.hints]).to_string());
    let operation = text::digest(&json!([asker.agent, action.tool, content_digest]).to_string());
    let standing = earned::covers(tx, &operation)
        .await?
        .then_some(AllowReason::Learned);
    let tier = action.tier(&content.hints, policy.thresholds());
    let verdict = judge(action, &content.hints, &policy, false, standing);
    let sameness = if action.tool.is_empty() {
        format!("exact {content_digest} {run:?}")
    } else {
        format!("key {}", action.tool)
    };
    let tier = match kind {
        DecisionKind::Review => tier,
        DecisionKind::Question => tier.max(Tier::T2),
        DecisionKind::Message => Tier::T1,
    };
    let request = NewDecision {
        kind,
        tier,
        content,
        sameness,
        content_digest,
        operation: (kind == DecisionKind::Review).then_some(operation),
    };

    // What is in the queue stays there, whatever a revision of it claims.
    if request.earlier(tx, asker).await?.is_none() {
        let since = if kind == DecisionKind::Message {
            tx.now - DAY
        } else {
            Timestamp(0)
        };
        let open = sql!(
            "SELECT count(*) FROM decisions WHERE agent_id = $1 AND status = $2
             AND created_at > $3",
            asker.agent,
            kind.first_status(),
            since
        );
        match verdict {
            GateVerdict::Allow(leave) if kind == DecisionKind::Review => {
                return request
                    .let_through(tx, asker, &leave.describe().to_string())
                    .await
                    .map(Some);
            }
            _ if open.value::<i64>(tx).await? >= MAX_OPEN => return Ok(None),
            _ => {}
        }
    }
    request.raise(tx, asker).await.map(Some)
}

impl AllowReason {
    fn describe(self) -> Msg {
        msg!("gate-leave", leave = self)
    }
}
