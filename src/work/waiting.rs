//! A task in the queue of decisions: what it puts there, and what a verdict does to it.

use anyhow::Result;

use super::News;
use crate::{
    audit::Actor,
    decisions::{Asker, Hints, Kind, Matter, Request, Subject},
    run::{Run, Status, Wait, usage},
    store::Tx,
    work::Task,
};

impl Task {
    pub fn asker(&self, run: &Run) -> Asker {
        let (client, asker) = (format!("task {}", self.id), Asker::hub(self.agent_id, self.person_id));
        Asker {
            actor: Actor { client, name: self.agent.clone(), ..asker.actor },
            chat: Some(self.chat_id),
            run: Some((run.id, run.family())),
            task: Some(self.id),
            is_unattended: self.background,
            ..asker
        }
    }

    /// Its question has reached a person, and stands in the queue until it is answered.
    pub async fn queue_question(&self, tx: &mut Tx) -> Result<()> {
        let Some(News::Question(question)) = self.current_news() else { return Ok(()) };
        let matter = Matter { title: self.title.clone(), body: question.clone(), ..Matter::new(Subject::Question) };
        let (request, run) = (Request::new(matter, format!("question {}", self.id)), self.run(tx).await?);
        Request { kind: Kind::Question, ..request }.raise(tx, &self.asker(&run)).await.map(drop)
    }

    /// Its result waits to be accepted or sent back.
    pub async fn queue_result(&self, tx: &mut Tx, result: String) -> Result<()> {
        let hints = Hints { cost: usage::of_family(tx, self.run_id).await?, ..Hints::default() };
        let matter = Matter { subject: Subject::Work, title: self.title.clone(), body: result, hints };
        let asker = Asker { is_unattended: self.slot_at.is_some(), ..self.asker(&self.run(tx).await?) };
        Request::new(matter, format!("work {}", self.id)).raise(tx, &asker).await.map(drop)
    }

    /// Its call has been decided, which the gate tells it.
    pub async fn go_on(&self, tx: &mut Tx) -> Result<()> {
        if matches!(self.waits_for, Some(Wait::Decision | Wait::Overdue)) {
            self.run(tx).await?.set(tx, Status::Queued).await?;
        }
        self.requeued(tx).await
    }

    pub async fn mark_overdue(&self, tx: &mut Tx) -> Result<()> {
        if self.waits_for == Some(Wait::Decision) {
            self.run(tx).await?.park(tx, Wait::Overdue, None).await?;
        }
        self.refresh_line(tx).await
    }

    /// Whether its words may repeat a page, a file or what a tool returned.
    pub async fn has_read(&self, tx: &mut Tx) -> Result<bool> {
        Ok(self.run(tx).await?.exposure(tx).await? != crate::run::Exposure::NONE)
    }

    pub async fn send_back(&self, tx: &mut Tx, reason: &str) -> Result<()> {
        self.reopen(tx, format!("The person sent your result back: {reason}")).await
    }
}
