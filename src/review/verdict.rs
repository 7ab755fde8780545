//! Approving and rejecting, and what follows for the run, the policy or the cap that was asked about.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{policies, rejections};
use crate::{
    attention::Chat,
    chat::{report, turn},
    clock::{self, MINUTE, Moment},
    decisions::{Decision, Period, Subject, Tier, earned},
    store::{Conn, Tx},
    team::{Reviewer, holds},
    text,
    triggers::Trigger,
    work::Task,
};

/// A card that was left open is not time spent on it.
const LONGEST_LOOK: Duration = MINUTE.saturating_mul(5);

/// The card that the person acted on.
#[derive(Clone, Copy)]
pub struct Seen {
    pub revision: i64,
    /// When it was drawn.
    pub at: Moment,
}

impl Seen {
    pub(super) fn check(self, decision: &mut Decision, now: Moment) -> Result<()> {
        decision.must_be_open_review()?;
        if self.revision != decision.revision {
            refuse!("decision-revised");
        }
        decision.spent_ms = clock::millis(now.since(self.at).min(LONGEST_LOOK));
        Ok(())
    }
}

/// T3 takes a confirmation, which for what cannot be undone is the agent's name.
pub async fn approve(
    tx: &mut Tx,
    by: &Reviewer,
    decision: &mut Decision,
    seen: Seen,
    confirmation: &str,
    grants: bool,
) -> Result<()> {
    seen.check(decision, tx.now)?;
    let typed = confirmation.trim();
    let needs_name = decision.matter.hints.is_irreversible();
    if decision.matter.is_proposal() {
        refuse!("web-stale-form");
    } else if needs_name && typed.is_empty() {
        refuse!("decision-needs-name", name = &decision.agent);
    } else if needs_name && text::fold(typed) != text::fold(&decision.agent) {
        refuse!("decision-wrong-name", typed = text::line(typed, 60), name = &decision.agent);
    } else if decision.tier == Tier::T3 && confirmation.is_empty() {
        refuse!("decision-needs-confirmation");
    }
    decision.approve(tx, by, grants).await?;
    match (decision.matter.subject.clone(), task(tx, decision).await?) {
        (Subject::Call { .. }, Some(task)) => task.go_on(tx).await?,
        (Subject::Call { call, .. }, None) => {
            let mut chat = Chat::load(tx, decision.chat_id.context("a call has a chat")?).await?;
            let (run, step) = turn::begin_for_approved(tx, &mut chat, call).await?;
            if let Subject::Call { after, .. } = &mut decision.matter.0.subject {
                (decision.run_id, *after) = (Some(run), step);
            }
            decision.save(tx).await?;
        }
        (Subject::Work, Some(task)) => {
            let how = Trigger::delivery(tx, &task).await?;
            report::accepted(tx, &task, how).await?
        }
        (Subject::Policy { holder, change, .. }, _) => policies::apply(tx, &by.actor(), holder, &change).await?,
        (Subject::Members { fleet, agents, joins }, _) => {
            policies::admit(tx, &by.actor(), &fleet, &agents, joins).await?
        }
        (Subject::Skill(skill), _) => skill.keep(tx).await?,
        (Subject::Cap(_), _) => holds::wake_held(tx).await?,
        (Subject::External { .. } | Subject::Question | Subject::Work | Subject::Proposal { .. }, _) => {}
    }
    earned::learn(tx, decision, by.person()).await
}

pub async fn reject(tx: &mut Tx, by: &Reviewer, decision: &mut Decision, seen: Seen, reason: &str) -> Result<()> {
    seen.check(decision, tx.now)?;
    decision.reject(tx, by, reason).await?;
    match (&decision.matter.subject, task(tx, decision).await?) {
        // The gate gives it the reason when it tries the call again.
        (Subject::Call { .. }, Some(task)) => task.go_on(tx).await?,
        (Subject::Call { action, .. }, None) => {
            note(tx, decision, &format!("The person rejected {}: {reason}", text::line(&action.label(), 200))).await?
        }
        (Subject::Proposal { .. }, _) => {
            note(tx, decision, &format!("The person rejected proposal {}: {reason}", decision.id)).await?
        }
        (Subject::Work, Some(task)) => task.send_back(tx, reason).await?,
        (Subject::Cap(purse), Some(task)) if purse.period == Period::Task => {
            Task::load(tx, task.root_id.unwrap_or(task.id)).await?.cancel(tx).await?;
        }
        _ => {}
    }
    earned::forfeit(tx, decision).await?;
    rejections::learn(tx, decision, by.person()).await
}

async fn task(conn: &mut Conn, decision: &Decision) -> Result<Option<Task>> {
    match decision.task_id {
        Some(id) => Task::load(conn, id).await.map(Some),
        None => Ok(None),
    }
}

/// The agent of the chat that asked, if one did, hears this at its next turn.
pub(super) async fn note(tx: &mut Tx, decision: &Decision, news: &str) -> Result<()> {
    let Some(chat) = decision.chat_id else { return Ok(()) };
    Chat::load(tx, chat).await?.note(tx, news).await
}
