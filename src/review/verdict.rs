//! Approving and rejecting, and what follows for the run, the policy or the cap that was asked
//! about.

use std::time::Duration;

use anyhow::{Context, Result};

use super::{policies, rejections};
use crate::{
    attention::Chat,
    chat::{report, turn},
    decisions::{CapPeriod, Decision, DecisionSubject, Tier, earned},
    store::{Conn, Tx},
    team::{Reviewer, holds},
    text,
    time::clock::{self, MINUTE, Timestamp},
    triggers::Trigger,
    work::Task,
};

/// A card that was left open is not time spent on it.
const MAX_LOOK: Duration = MINUTE.saturating_mul(5);

/// The card that the person acted on.
#[derive(Clone, Copy)]
pub struct SeenCard {
    pub revision: i64,
    /// When it was drawn.
    pub at: Timestamp,
}

impl SeenCard {
    pub(super) fn check(self, decision: &mut Decision, now: Timestamp) -> Result<()> {
        decision.must_be_open_review()?;
        if self.revision != decision.revision {
            refuse!("decision-revised");
        }
        decision.spent_ms = clock::millis(now.since(self.at).min(MAX_LOOK));
        Ok(())
    }
}

/// T3 takes a confirmation, which for what cannot be undone is the agent's name.
pub async fn approve(
    tx: &mut Tx,
    by: &Reviewer,
    decision: &mut Decision,
    seen: SeenCard,
    confirmation: &str,
    grants: bool,
) -> Result<()> {
    seen.check(decision, tx.now)?;
    let typed = confirmation.trim();
    let needs_name = decision.content.hints.is_irreversible();
    if decision.content.is_proposal() {
        refuse!("web-stale-form");
    } else if needs_name && typed.is_empty() {
        refuse!("decision-needs-name", name = &decision.agent);
    } else if needs_name && text::fold(typed) != text::fold(&decision.agent) {
        refuse!(
            "decision-wrong-name",
            typed = text::line(typed, 60),
            name = &decision.agent
        );
    } else if decision.tier == Tier::T3 && confirmation.is_empty() {
        refuse!("decision-needs-confirmation");
    }
    decision.approve(tx, by, grants).await?;
    match (decision.content.subject.clone(), task(tx, decision).await?) {
        (DecisionSubject::Call { .. }, Some(task)) => task.go_on(tx).await?,
        (DecisionSubject::Call { call, .. }, None) => {
            let mut chat = Chat::load(tx, decision.chat_id.context("a call has a chat")?).await?;
            let (run, step) = turn::begin_for_approved(tx, &mut chat, call).await?;
            if let DecisionSubject::Call { after, .. } = &mut decision.content.0.subject {
                (decision.run_id, *after) = (Some(run), step);
            }
            decision.save(tx).await?;
        }
        (DecisionSubject::Work, Some(task)) => {
            let how = Trigger::delivery(tx, &task).await?;
            report::accepted(tx, &task, how).await?
        }
        (DecisionSubject::Policy { holder, change, .. }, _) => {
            policies::apply(tx, &by.actor(), holder, &change).await?
        }
        (
            DecisionSubject::Members {
                fleet,
                agents,
                joins,
            },
            _,
        ) => policies::admit(tx, &by.actor(), &fleet, &agents, joins).await?,
        (DecisionSubject::Skill(skill), _) => skill.keep(tx).await?,
        (DecisionSubject::Cap(_), _) => holds::wake_held(tx).await?,
        (
            DecisionSubject::External { .. }
            | DecisionSubject::Question
            | DecisionSubject::Work
            | DecisionSubject::Proposal { .. },
            _,
        ) => {}
    }
    earned::learn(tx, decision, by.person()).await
}

pub async fn reject(
    tx: &mut Tx,
    by: &Reviewer,
    decision: &mut Decision,
    seen: SeenCard,
    reason: &str,
) -> Result<()> {
    seen.check(decision, tx.now)?;
    decision.reject(tx, by, reason).await?;
    match (&decision.content.subject, task(tx, decision).await?) {
        // The gate gives it the reason when it tries the call again.
        (DecisionSubject::Call { .. }, Some(task)) => task.go_on(tx).await?,
        (DecisionSubject::Call { action, .. }, None) => {
            note(
                tx,
                decision,
                &format!(
                    "The person rejected {}: {reason}",
                    text::line(&action.label(), 200)
                ),
            )
            .await?
        }
        (DecisionSubject::Proposal { .. }, _) => {
            note(
                tx,
                decision,
                &format!("The person rejected proposal {}: {reason}", decision.id),
            )
            .await?
        }
        (DecisionSubject::Work, Some(task)) => task.send_back(tx, reason).await?,
        (DecisionSubject::Cap(budget), Some(task)) if budget.period == CapPeriod::Task => {
            Task::load(tx, task.root_id.unwrap_or(task.id))
                .await?
                .cancel(tx)
                .await?;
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
    let Some(chat) = decision.chat_id else {
        return Ok(());
    };
    Chat::load(tx, chat).await?.note(tx, news).await
}
