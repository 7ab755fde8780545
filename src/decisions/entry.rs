//! An entry's row, and the ways in which it ends.

use anyhow::Result;
use schemars::JsonSchema;

use super::{DecisionContent, DecisionSubject, Tier, undo::UndoableStep};
use crate::{
    accounting::audit::{Actor, AuditAction},
    store::{
        Conn, Json, Tx, Wake,
        ids::{AgentId, ChatId, DecisionId, PersonId, RunId, TaskId},
    },
    team::{Person, Reviewer, holds},
    text,
    time::clock::Timestamp,
};

const MAX_REASON: usize = 1_000;

text_enum! { #[derive(JsonSchema)] pub enum DecisionKind { Question, Review, Message } }
text_enum! { #[derive(JsonSchema)] pub enum DecisionStatus {
    Pending, Approved, Rejected, Answered, Hidden, Delivered,
    // Whatever asked has ended, or has no more need to.
    #[schemars(skip)] Withdrawn,
} }

impl DecisionKind {
    /// Where an entry stands when it has just come. A message is never decided.
    pub(super) fn first_status(self) -> DecisionStatus {
        if self == DecisionKind::Message {
            DecisionStatus::Delivered
        } else {
            DecisionStatus::Pending
        }
    }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Decision {
    pub id: DecisionId,
    pub agent_id: AgentId,
    pub agent: String,
    /// Whose it is to decide.
    pub person_id: PersonId,
    /// Whose it was before it was first passed on. They can still read it.
    pub(super) passed_from: Option<PersonId>,
    /// The chat, run and task that asked, for the hub's own agents.
    pub chat_id: Option<ChatId>,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
    pub kind: DecisionKind,
    pub tier: Tier,
    pub content: Json<DecisionContent>,
    pub(super) content_digest: String,
    pub operation: Option<String>,
    pub count: i64,
    /// A form that shows an earlier one is void.
    pub revision: i64,
    pub status: DecisionStatus,
    pub deadline: Option<Timestamp>,
    pub overdue: bool,
    pub snoozed_until: Option<Timestamp>,
    pub escalated: bool,
    pub(super) last_handling: Option<Json<UndoableStep>>,
    /// What its approval allows for the rest of the task.
    pub(super) granted: Option<String>,
    pub reason: Option<String>,
    pub answer: Option<String>,
    pub decided_by: Option<PersonId>,
    pub decider: Option<String>,
    pub decided_at: Option<Timestamp>,
    /// How long the person looked at it.
    pub spent_ms: i64,
    pub created_at: Timestamp,
}

macro_rules! select_decisions {
    ($($rest:expr),*) => {
        concat!(
            "SELECT decisions.*, (SELECT name FROM agents WHERE agents.id = agent_id) AS agent,
                (SELECT name FROM people WHERE people.id = decided_by) AS decider FROM decisions ",
            $($rest),*
        )
    };
}

impl Decision {
    pub async fn load(conn: &mut Conn, id: DecisionId) -> Result<Decision> {
        sql!(select_decisions!("WHERE id = $1"), id).one(conn).await
    }

    /// An owner finds any, and a member their own. Someone else's is as one that does not exist.
    pub async fn find(
        conn: &mut Conn,
        person: &Person,
        id: DecisionId,
    ) -> Result<Option<Decision>> {
        sql!(
            select_decisions!("WHERE id = $1 AND ($2 IS NULL OR person_id = $2)"),
            id,
            person.sees_only()
        )
        .optional(conn)
        .await
    }

    /// Also finds what a member has passed on, which they can no longer decide.
    pub async fn find_to_read(
        conn: &mut Conn,
        person: &Person,
        id: DecisionId,
    ) -> Result<Option<Decision>> {
        const SELECT: &str = select_decisions!(
            "WHERE id = $1 AND ($2 IS NULL OR person_id = $2 OR passed_from = $2)"
        );
        sql!(SELECT, id, person.sees_only()).optional(conn).await
    }

    pub fn may_be_decided_by(&self, person: &Person) -> bool {
        person.is_owner() || self.person_id == person.id
    }

    pub async fn of_agent(
        conn: &mut Conn,
        agent: AgentId,
        id: DecisionId,
    ) -> Result<Option<Decision>> {
        let found: Option<Decision> = sql!(
            select_decisions!("WHERE id = $1 AND agent_id = $2"),
            id,
            agent
        )
        .optional(conn)
        .await?;
        Ok(found.filter(Decision::is_external))
    }

    /// What a run has asked that is still undecided.
    pub async fn open_for(conn: &mut Conn, run: RunId) -> Result<Vec<Decision>> {
        let all: Vec<Decision> = sql!(select_decisions!("WHERE run_id = $1 ORDER BY id"), run)
            .readable(conn)
            .await?;
        Ok(all.into_iter().filter(Decision::is_open).collect())
    }

    /// What a task's run has asked, with what its subtasks have, that is still undecided.
    pub async fn open_under(conn: &mut Conn, run: RunId) -> Result<Vec<Decision>> {
        // A proposal or a skill outlives its run, and names only its task.
        const SELECT: &str = select_decisions!(
            "WHERE status IN ('pending', 'hidden') AND (run_id = $1 OR family_id = $1
                OR (SELECT coalesce(runs.root_id, runs.id) FROM tasks
                JOIN runs ON runs.id = tasks.run_id WHERE tasks.id = task_id) = $1)
             ORDER BY id"
        );
        let all: Vec<Decision> = sql!(SELECT, run).readable(conn).await?;
        Ok(all.into_iter().filter(Decision::is_open).collect())
    }

    /// Hiding decides nothing.
    pub fn is_open(&self) -> bool {
        matches!(
            self.status,
            DecisionStatus::Pending | DecisionStatus::Hidden
        ) && self.kind != DecisionKind::Message
    }

    /// Whether this person has already given this verdict on this revision, so that their form is
    /// only a repeat.
    pub fn is_decided_so(&self, status: DecisionStatus, by: &Person, revision: i64) -> bool {
        (self.status, self.decided_by, self.revision) == (status, Some(by.id), revision)
    }

    pub fn is_external(&self) -> bool {
        matches!(self.content.subject, DecisionSubject::External { .. })
    }

    /// The path of its card.
    pub fn page(&self) -> String {
        format!(
            "{}/{}",
            if self.content.is_proposal() {
                "proposals"
            } else {
                "decisions"
            },
            self.id
        )
    }

    /// When it no longer matters.
    pub fn expiry(&self) -> Option<Timestamp> {
        if let DecisionSubject::Cap(budget) = &self.content.subject {
            budget.until
        } else {
            None
        }
    }

    /// Stores it, and brings its messages and every open page into line.
    pub async fn save(&self, tx: &mut Tx) -> Result<()> {
        let timer = self
            .snoozed_until
            .or(self.deadline.filter(|_| !self.overdue))
            .filter(|_| {
                self.status == DecisionStatus::Pending || self.is_open() && self.tier == Tier::T3
            });
        let wake_at = timer
            .into_iter()
            .chain(self.expiry().filter(|_| self.is_open()))
            .min();
        let update = sql!(
            "UPDATE decisions SET person_id = $person_id, kind = $kind, tier = $tier,
             content = $content, content_digest = $content_digest, operation = $operation,
             count = $count, revision = $revision, status = $status, deadline = $deadline,
             overdue = $overdue, snoozed_until = $snoozed_until, escalated = $escalated,
             wake_at = $wake_at, place = $place, granted = $granted, reason = $reason,
             folded_reason = $folded_reason, answer = $answer, decided_by = $decided_by,
             decided_at = $decided_at, spent_ms = $spent_ms, run_id = $run_id,
             searched = $searched, rule = $rule, passed_from = $passed_from,
             last_handling = $last_handling, needs_indexing = FALSE,
             changed = (SELECT max(changed) + 1 FROM decisions) WHERE id = $id",
            id = self.id,
            person_id = self.person_id,
            kind = self.kind,
            tier = self.tier,
            content = self.content,
            content_digest = self.content_digest,
            operation = self.operation,
            count = self.count,
            revision = self.revision,
            status = self.status,
            deadline = self.deadline,
            overdue = self.overdue,
            snoozed_until = self.snoozed_until,
            escalated = self.escalated,
            wake_at = wake_at,
            place = self.content.hints.place(self.deadline),
            granted = self.granted,
            reason = self.reason,
            folded_reason = self.reason.as_deref().map(text::words),
            answer = self.answer,
            decided_by = self.decided_by,
            decided_at = self.decided_at,
            spent_ms = self.spent_ms,
            run_id = self.run_id,
            searched = self.searched(),
            rule = self
                .content
                .action()
                .and_then(|action| action.rule())
                .filter(|_| self.kind == DecisionKind::Review)
                .map(Json),
            passed_from = self.passed_from,
            last_handling = self.last_handling
        );
        update.run(tx).await?;
        tx.wake(Wake::Decision(self.id));
        if wake_at.is_some_and(|at| at < tx.now + crate::time::clock::SECOND) {
            tx.wake(Wake::Timer);
        }
        self.refresh_messages(tx).await
    }

    /// The only way for a person to approve. `grants` also allows its like for the rest of the
    /// task.
    pub async fn approve(&mut self, tx: &mut Tx, by: &Reviewer, grants: bool) -> Result<()> {
        if let DecisionSubject::Call {
            action,
            is_grantable: true,
            ..
        } = &self.content.subject
        {
            self.granted = action
                .grant()
                .filter(|_| grants || action.class == super::ActionClass::Networked);
        }

        self.close(
            tx,
            DecisionStatus::Approved,
            &by.actor(),
            AuditAction::Approved,
        )
        .await
    }

    pub async fn reject(&mut self, tx: &mut Tx, by: &Reviewer, reason: &str) -> Result<()> {
        if !(1..=MAX_REASON).contains(&reason.trim().chars().count()) {
            refuse!("decision-needs-reason", limit = MAX_REASON);
        }
        self.reason = Some(reason.trim().into());
        self.close(
            tx,
            DecisionStatus::Rejected,
            &by.actor(),
            AuditAction::Rejected,
        )
        .await
    }

    pub async fn take_answer(&mut self, tx: &mut Tx, by: &Actor, answer: &str) -> Result<()> {
        if self.kind != DecisionKind::Question || !self.is_open() {
            refuse!("decision-closed", outcome = self.outcome());
        }
        self.answer = Some(answer.into());
        self.close(tx, DecisionStatus::Answered, by, AuditAction::Answered)
            .await
    }

    pub async fn withdraw(&mut self, tx: &mut Tx) -> Result<()> {
        self.close(
            tx,
            DecisionStatus::Withdrawn,
            &Actor::hub(self.person_id),
            AuditAction::Withdrew,
        )
        .await
    }

    /// A run that has ended or moved on waits for nothing that it asked.
    pub async fn withdraw_all_of(tx: &mut Tx, run: RunId) -> Result<()> {
        for mut decision in Decision::open_for(tx, run).await? {
            decision.withdraw(tx).await?;
        }
        Ok(())
    }

    async fn close(
        &mut self,
        tx: &mut Tx,
        status: DecisionStatus,
        by: &Actor,
        act: AuditAction,
    ) -> Result<()> {
        (self.status, self.decided_at, self.snoozed_until) = (status, Some(tx.now), None);
        if status != DecisionStatus::Withdrawn {
            (self.decided_by, self.decider) = (by.person_id, Some(by.name.clone()));
        }
        self.save(tx).await?;
        holds::lift(tx, &self.cause_of_hold("overdue")).await?;
        holds::lift(tx, &self.cause_of_hold("escalated")).await?;
        self.log(tx, by, act, self.reason.as_deref()).await
    }

    pub(super) async fn log(
        &self,
        tx: &mut Tx,
        by: &Actor,
        act: AuditAction,
        why: Option<&str>,
    ) -> Result<()> {
        let why = why.map(|why| format!(" — {why}")).unwrap_or_default();
        by.did(
            tx,
            act,
            &format!(
                "#{} {}{why}",
                self.id,
                text::line(&self.content.label(), 300)
            ),
        )
        .await
    }

    pub(super) fn cause_of_hold(&self, what: &str) -> String {
        format!("decision {} {what}", self.id)
    }
}
