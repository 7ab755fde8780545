//! A decision's row: finding it and storing it.

use anyhow::{Context, Result};
use futures::future::BoxFuture;

use super::{
    Action, DecisionContent, DecisionKind, DecisionStatus, DecisionSubject, Tier,
    undo::UndoableStep,
};
use crate::{
    accounting::audit::{Actor, AuditAction},
    mail::OutgoingLetter,
    store::{
        Conn, Json, Tx, Wake,
        ids::{AgentId, ChatId, DecisionId, PersonId, RunId, TaskId},
    },
    team::Person,
    text,
    time::clock::{HOUR, SECOND, Timestamp},
};

/// A question, a review or a message in a person's queue.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Decision {
    pub id: DecisionId,
    pub agent_id: AgentId,
    /// The agent's name.
    pub agent: String,
    /// The person who is to decide it.
    pub person_id: PersonId,
    /// The person who had it before it was first passed on, and who can still read it.
    pub(super) passed_from: Option<PersonId>,
    /// The chat, run and task that asked, for the hub's own agents.
    pub chat_id: Option<ChatId>,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
    pub kind: DecisionKind,
    pub tier: Tier,
    pub content: Json<DecisionContent>,
    pub(super) content_digest: String,
    /// A digest of the action, by which approvals of the same action are counted.
    pub operation: Option<String>,
    /// How many times it has been asked.
    pub count: i64,
    /// Grows when the content changes. A form that shows an earlier revision is void.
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

    /// An owner finds any decision, and a member only their own.
    pub async fn find(
        conn: &mut Conn,
        person: &Person,
        id: DecisionId,
    ) -> Result<Option<Decision>> {
        sql!(
            select_decisions!("WHERE id = $1 AND ($2 IS NULL OR person_id = $2)"),
            id,
            person.visible_person()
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
        sql!(SELECT, id, person.visible_person())
            .optional(conn)
            .await
    }

    pub fn may_be_decided_by(&self, person: &Person) -> bool {
        self.person_id == person.id || person.is_owner() && !self.content.rules().is_personal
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

    /// The chat's latest card for a secret, while it is open and no older than an hour.
    pub async fn awaited_secret(tx: &mut Tx, chat: ChatId) -> Result<Option<Decision>> {
        const SELECT: &str = select_decisions!(
            "WHERE status IN ('pending', 'hidden') AND agent_id = $1 AND chat_id = $2 AND created_at > $3 ORDER BY id DESC"
        );
        let open: Vec<Decision> = sql!(SELECT, AgentId::ASSISTANT, chat, tx.now - HOUR)
            .readable(tx)
            .await?;
        Ok(open
            .into_iter()
            .find(|decision| matches!(decision.content.subject, DecisionSubject::Secret(_))))
    }

    /// The letter of the run's latest call that has been approved.
    pub async fn approved_letter(conn: &mut Conn, run: RunId) -> Result<OutgoingLetter> {
        let approved: Vec<Decision> = sql!(
            select_decisions!("WHERE run_id = $1 AND status = 'approved'"),
            run
        )
        .all(conn)
        .await?;
        let calls = approved
            .iter()
            .filter_map(|decision| decision.content.subject.as_call());
        let letter = calls
            .max_by_key(|call| call.after)
            .and_then(|call| call.letter.clone());
        Ok(*letter.context("a letter is sent only once it is approved")?)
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

    /// Whether it is still to be decided. Hiding decides nothing.
    pub fn is_open(&self) -> bool {
        let is_undecided = matches!(
            self.status,
            DecisionStatus::Pending | DecisionStatus::Hidden
        );
        is_undecided && !self.kind.only_informs()
    }

    /// Whether this person has already given this verdict on this revision, so that their form is
    /// only a repeat.
    pub fn is_decided_so(&self, status: DecisionStatus, by: &Person, revision: i64) -> bool {
        self.status == status && self.decided_by == Some(by.id) && self.revision == revision
    }

    pub fn is_external(&self) -> bool {
        self.content.subject.as_external().is_some()
    }

    /// The path of its card.
    pub fn page(&self) -> String {
        if self.content.is_proposal() {
            format!("proposals/{}", self.id)
        } else {
            format!("decisions/{}", self.id)
        }
    }

    /// When it no longer matters.
    pub fn expiry(&self) -> Option<Timestamp> {
        self.content.rules().expires_at
    }

    /// When its snooze ends, its deadline passes or it expires, whichever comes first.
    fn wake_at(&self) -> Option<Timestamp> {
        // Hiding a T3 decision does not stop its timer.
        let is_timed =
            self.status == DecisionStatus::Pending || (self.is_open() && self.tier == Tier::T3);
        let deadline = self.deadline.filter(|_| !self.overdue);
        let timer = self.snoozed_until.or(deadline).filter(|_| is_timed);
        let expiry = self.expiry().filter(|_| self.is_open());
        [timer, expiry].into_iter().flatten().min()
    }

    /// Stores it, and brings its messages and every open page into line.
    pub fn save<'a>(&'a self, tx: &'a mut Tx) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let wake_at = self.wake_at();
            let reviewed_action = self.content.action().filter(|_| self.kind.takes_verdict());
            let allowing_rule = reviewed_action.and_then(Action::allowing_rule);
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
                place = self.content.hints.queue_order(self.deadline),
                granted = self.granted,
                reason = self.reason,
                folded_reason = self.reason.as_deref().map(text::words),
                answer = self.answer,
                decided_by = self.decided_by,
                decided_at = self.decided_at,
                spent_ms = self.spent_ms,
                run_id = self.run_id,
                searched = self.search_words(),
                rule = allowing_rule.map(Json),
                passed_from = self.passed_from,
                last_handling = self.last_handling
            );
            update.run(tx).await?;
            tx.wake(Wake::Decision(self.id));
            if wake_at.is_some_and(|at| at < tx.now + SECOND) {
                tx.wake(Wake::Timer);
            }
            self.refresh_messages(tx).await
        })
    }

    /// Records in the audit log what has been done to it.
    pub(super) async fn log(
        &self,
        tx: &mut Tx,
        by: &Actor,
        action: AuditAction,
        why: Option<&str>,
    ) -> Result<()> {
        let label = text::line(&self.content.label(), 300);
        let why = why.map(|why| format!(" — {why}")).unwrap_or_default();
        by.record(tx, action, &format!("#{} {label}{why}", self.id))
            .await
    }

    /// The cause of the hold on its agent while it is overdue.
    pub(super) fn overdue_hold(&self) -> String {
        format!("decision {} overdue", self.id)
    }

    /// The cause of the hold on its agent while it is escalated.
    pub(super) fn escalation_hold(&self) -> String {
        format!("decision {} escalated", self.id)
    }
}
