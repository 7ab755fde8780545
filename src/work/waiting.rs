//! A task in the queue of decisions: what it puts there, and what a verdict does to it.

use anyhow::Result;

use super::TaskNews;
use crate::{
    accounting::audit::Actor,
    decisions::{
        AgentRiskHints, Asker, DecisionContent, DecisionKind, DecisionSubject, NewDecision,
    },
    run::{Run, RunStatus, RunWait, usage},
    store::Tx,
    work::Task,
};

impl Task {
    pub fn asker(&self, run: &Run) -> Asker {
        let client = format!("task {}", self.id);
        let asker = Asker::hub(self.agent_id, self.person_id);
        Asker {
            actor: Actor {
                client,
                name: self.agent.clone(),
                ..asker.actor
            },
            chat: Some(self.chat_id),
            run: Some((run.id, run.family())),
            task: Some(self.id),
            is_unattended: self.background,
            ..asker
        }
    }

    /// Its question has reached a person, and stands in the queue until it is answered.
    pub async fn queue_question(&self, tx: &mut Tx) -> Result<()> {
        let Some(TaskNews::Question(question)) = self.current_news() else {
            return Ok(());
        };
        let content = DecisionContent {
            title: self.title.clone(),
            body: question.clone(),
            ..DecisionContent::new(DecisionSubject::Question)
        };
        let request = NewDecision::new(content, format!("question {}", self.id));
        let run = self.run(tx).await?;
        NewDecision {
            kind: DecisionKind::Question,
            ..request
        }
        .raise(tx, &self.asker(&run))
        .await
        .map(drop)
    }

    /// Its result waits to be accepted or sent back.
    pub async fn queue_result(&self, tx: &mut Tx, result: String) -> Result<()> {
        let hints = AgentRiskHints {
            cost: usage::of_family(tx, self.run_id).await?,
            ..AgentRiskHints::default()
        };
        let content = DecisionContent {
            subject: DecisionSubject::Work,
            title: self.title.clone(),
            body: result,
            hints,
        };
        let asker = Asker {
            is_unattended: self.slot_at.is_some(),
            ..self.asker(&self.run(tx).await?)
        };
        NewDecision::new(content, format!("work {}", self.id))
            .raise(tx, &asker)
            .await
            .map(drop)
    }

    /// Its call has been decided, which the gate tells it.
    pub async fn go_on(&self, tx: &mut Tx) -> Result<()> {
        if matches!(self.waits_for, Some(RunWait::Decision | RunWait::Overdue)) {
            self.run(tx).await?.set(tx, RunStatus::Queued).await?;
        }
        self.requeued(tx).await
    }

    pub async fn mark_overdue(&self, tx: &mut Tx) -> Result<()> {
        if self.waits_for == Some(RunWait::Decision) {
            self.run(tx).await?.park(tx, RunWait::Overdue, None).await?;
        }
        self.refresh_line(tx).await
    }

    /// Whether its words may repeat a page, a file or what a tool returned.
    pub async fn has_read(&self, tx: &mut Tx) -> Result<bool> {
        Ok(self.run(tx).await?.exposure(tx).await? != crate::run::Exposure::NONE)
    }

    pub async fn send_back(&self, tx: &mut Tx, reason: &str) -> Result<()> {
        self.reopen(tx, format!("The person sent your result back: {reason}"))
            .await
    }
}
