//! Taking back a snooze, a hiding, a hand-over or an escalation.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Decision, DecisionStatus};
use crate::{
    accounting::audit::AuditAction,
    store::{Json, Tx, ids::PersonId},
    team::{Person, Reviewer, holds},
    time::clock::Timestamp,
};

text_enum! {
    /// The steps that a person can take back.
    pub enum Undo { Snooze, Hide, HandOver, Escalate }
}

/// The last thing that a person did to a decision short of deciding it, and how the decision stood
/// before that.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct UndoableStep {
    what: Undo,
    by: PersonId,
    is_undone: bool,
    revision: i64,
    person_id: PersonId,
    status: DecisionStatus,
    snoozed_until: Option<Timestamp>,
    deadline: Option<Timestamp>,
    overdue: bool,
}

impl Decision {
    /// Notes how it stands, just before it is handled.
    pub(super) fn remember(&mut self, what: Undo, by: &Reviewer) {
        self.last_handling = Some(Json(UndoableStep {
            what,
            by: by.person().id,
            is_undone: false,
            revision: self.revision,
            person_id: self.person_id,
            status: self.status,
            snoozed_until: self.snoozed_until,
            deadline: self.deadline,
            overdue: self.overdue,
        }));
    }

    /// What this person has done to it last, while they can take that back.
    pub fn undoable_by(&self, person: &Person) -> Option<Undo> {
        let last = self.last_handling.as_deref()?;
        (last.by == person.id && !last.is_undone && self.decided_at.is_none()).then_some(last.what)
    }

    /// Puts it back as it stood, with the person whose it was.
    pub async fn undo(&mut self, tx: &mut Tx, by: &Reviewer, what: Undo) -> Result<()> {
        self.must_be_undecided()?;
        let last = self.last_handling.as_deref().copied();
        let last = last
            .filter(|last| last.what == what && last.by == by.person().id)
            .ok_or(msg!("decision-no-undo"))?;
        if last.is_undone {
            return Ok(());
        }
        if what == Undo::Escalate {
            self.escalated = false;
            holds::lift(tx, &self.escalation_hold()).await?;
        }
        if !Person::load(tx, last.person_id).await?.removed {
            self.person_id = last.person_id;
        }
        self.return_to_queue(tx.now);
        // A revision has not been put off by anyone, and what pauses an agent is never hidden.
        if last.revision == self.revision {
            self.snoozed_until = last.snoozed_until.filter(|until| *until > tx.now);
            if last.status == DecisionStatus::Hidden && !self.holds_agent(tx).await? {
                self.status = DecisionStatus::Hidden;
            }
            if what == Undo::Snooze {
                self.deadline = last.deadline;
                self.overdue = last.overdue;
            }
        }
        self.last_handling = Some(Json(UndoableStep {
            is_undone: true,
            ..last
        }));
        self.save_and_log(tx, by, AuditAction::Restored, None).await
    }

    /// Returns what is hidden or snoozed to the queue now.
    pub async fn bring_back(&mut self, tx: &mut Tx, by: &Reviewer) -> Result<()> {
        self.must_be_undecided()?;
        if self.status != DecisionStatus::Hidden && self.snoozed_until.is_none() {
            return Ok(());
        }
        let undone = if self.status == DecisionStatus::Hidden {
            Undo::Hide
        } else {
            Undo::Snooze
        };
        self.remember(undone, by);
        if let Some(Json(last)) = &mut self.last_handling {
            last.is_undone = true;
        }
        self.return_to_queue(tx.now);
        self.save_and_log(tx, by, AuditAction::Restored, None).await
    }

    /// Its deadline comes as much sooner as the snooze is cut short.
    fn return_to_queue(&mut self, now: Timestamp) {
        let early = self.snoozed_until.take().unwrap_or_default().since(now);
        self.deadline = self.deadline.map(|deadline| deadline - early);
        self.status = self.kind.first_status();
    }

    fn must_be_undecided(&self) -> Result<()> {
        if !self.kind.only_informs() && !self.is_open() {
            refuse!("decision-closed", outcome = self.outcome());
        }
        Ok(())
    }
}
