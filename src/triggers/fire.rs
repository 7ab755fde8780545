//! Runs the slots that are due. A slot's history row, its message, task or errand, and the move to
//! the next slot commit together, so each slot happens exactly once.

use anyhow::Result;

use super::{
    JobPurpose, Trigger, TriggerJob, TriggerKind, TriggerState, check,
    history::{self, SlotCause, SlotOutcome},
};
use crate::{
    attention::{Chat, MessageSubject, NewMessage, Notice, once},
    store::{
        Tx,
        ids::{ComputerId, TriggerId},
    },
    team::{Computer, NoticeTopic, Team},
    time::clock::{DAY, MINUTE, Timestamp},
    work::{NewTask, StartedBy, Task, TaskPurpose, route},
};

/// Of the slots missed while the hub was off, this many get a row of history. The last row counts
/// the rest.
const MAX_MISSED: usize = 30;
const MAX_COUNTED: usize = 10_000;

pub async fn if_due(tx: &mut Tx, id: TriggerId) -> Result<()> {
    let due = sql!(
        "SELECT * FROM triggers WHERE id = $1 AND next_at <= $2",
        id,
        tx.now
    );
    match due.optional::<Trigger>(tx).await? {
        Some(mut trigger) if trigger.kind == TriggerKind::Webhook => trigger.take_calls(tx).await,
        Some(mut trigger) => trigger.take_slot(tx).await,
        None => Ok(()),
    }
}

impl Trigger {
    async fn take_slot(&mut self, tx: &mut Tx) -> Result<()> {
        let chat = Chat::load(tx, self.chat_id).await?;
        let now = tx.now;
        let zone = chat.person.zone;
        let due = self.next_at.unwrap_or(tx.now);
        // Only the last of the missed slots is caught up.
        let slot = self.schedule.latest(due, now, zone);
        let missed = std::iter::successors(Some(due), |missed| self.schedule.next(*missed, zone));
        let mut missed = missed.take_while(|missed| *missed < slot);
        let mut last = None;
        for missed in missed.by_ref().take(MAX_MISSED).collect::<Vec<_>>() {
            last = history::add(tx, self.id, missed, SlotCause::Slot, SlotOutcome::Missed).await?;
        }
        if let count @ 1.. = missed.take(MAX_COUNTED).count() {
            let note = msg!(
                "history-more-missed",
                count = count,
                at_least = count == MAX_COUNTED
            );
            history::settle(
                tx,
                last,
                SlotOutcome::Missed,
                Some(note.plain(chat.language())),
            )
            .await?;
        }
        let absent = self.absent_computer(tx, &chat).await?;
        let outcome = match self.kind {
            TriggerKind::Reminder => SlotOutcome::Ran,
            _ if absent.is_some() => SlotOutcome::Offline,
            TriggerKind::Run => self
                .hindrance(tx, &chat)
                .await?
                .map_or(SlotOutcome::Ran, |(outcome, _)| outcome),
            _ if self.job.is_some() => SlotOutcome::Busy,
            _ => SlotOutcome::Pending,
        };
        match (
            history::add(tx, self.id, slot, SlotCause::Slot, outcome).await?,
            outcome,
        ) {
            (Some(_), SlotOutcome::Ran) => self.start(tx, &chat, Some(slot)).await?,
            (Some(entry), SlotOutcome::Pending) => {
                self.send_on(tx, TriggerJob::new(JobPurpose::Slot, Some(entry), now))
                    .await?
            }
            (Some(_), SlotOutcome::Offline) => {
                let news = msg!(
                    "trigger-offline",
                    text = self.name(chat.language()),
                    computer = absent.unwrap_or_default()
                );
                self.tell(
                    tx,
                    &chat,
                    if self.is_check(now) {
                        NoticeTopic::Check
                    } else {
                        NoticeTopic::Report
                    },
                    news,
                )
                .await?
            }
            (Some(_), SlotOutcome::Busy) => {
                self.tell(
                    tx,
                    &chat,
                    NoticeTopic::State,
                    msg!("trigger-skipped", text = self.name(chat.language())),
                )
                .await?
            }
            _ => {}
        }
        self.next_at = self.schedule.next(now, zone);
        self.state = if self.next_at.is_some() {
            TriggerState::On
        } else {
            TriggerState::Finished
        };
        self.save(tx).await
    }

    /// The name of the computer that its run would go to, if that is offline.
    async fn absent_computer(&self, tx: &mut Tx, chat: &Chat) -> Result<Option<String>> {
        if self.kind != TriggerKind::Run {
            return Ok(None);
        }
        let purpose = if self.is_check(tx.now) {
            TaskPurpose::Check
        } else {
            TaskPurpose::Work
        };
        let route_args = self.destination.0.clone();
        let job = route::RouteRequest {
            goal: &self.text,
            kind: Default::default(),
            purpose,
            is_owners: chat.person.is_owner(),
            route_args,
            from: (chat.agent_id, ComputerId::HUB),
        };
        match job.place(&Team::load(tx).await?).1 {
            ComputerId::HUB => Ok(None),
            id => Computer::load(tx, id)
                .await
                .map(|computer| computer.presence.is_absent().then_some(computer.name)),
        }
    }

    /// Sends a reminder, or starts a schedule's agent.
    async fn start(&self, tx: &mut Tx, chat: &Chat, slot: Option<Timestamp>) -> Result<()> {
        if self.kind == TriggerKind::Reminder {
            let card = self.reminder(slot.unwrap_or(tx.now), tx.now, &chat.person);
            let reply_to = self.excerpt.as_ref().and_then(|excerpt| excerpt.message);
            let post = NewMessage {
                rings: self.rings,
                reply_to,
                ..NewMessage::about(card, MessageSubject::Trigger(self.id))
            };
            Notice {
                trigger: Some(self.id),
                ..Notice::new(NoticeTopic::Reminder, post)
            }
            .raise(tx, chat)
            .await?;
            return chat
                .note(tx, &format!("Reminder {} came due: {}", self.id, self.text))
                .await;
        } else if self.is_check(tx.now) {
            return check::start(tx, chat, self, slot, &self.text, "")
                .await
                .map(drop);
        }
        let by = StartedBy::Trigger(self.id, slot);
        let new = NewTask {
            by,
            goal: &self.text,
            route_args: self.destination.0.clone(),
            ..NewTask::default()
        };
        Task::start(tx, chat, new).await.map(drop)
    }

    /// Why its agent cannot run now, and when to look again. At the limit the person is told, once.
    pub async fn hindrance(
        &self,
        tx: &mut Tx,
        chat: &Chat,
    ) -> Result<Option<(SlotOutcome, Timestamp)>> {
        if self.is_running(tx).await? {
            return Ok(Some((SlotOutcome::Busy, tx.now + MINUTE)));
        }
        let Some(until) = history::limited_until(tx, self).await? else {
            return Ok(None);
        };
        if once::first_time(
            tx,
            &format!("limit {} {}", self.id, self.daily_runs),
            DAY * 365,
        )
        .await?
        {
            self.notice(NoticeTopic::Check, self.limit_notice(chat.language()))
                .raise(tx, chat)
                .await?;
        }
        Ok(Some((SlotOutcome::Limit, until)))
    }

    async fn is_running(&self, tx: &mut Tx) -> Result<bool> {
        Ok(Task::latest_of(tx, self.id)
            .await?
            .is_some_and(|task| !task.status.is_finished()))
    }

    /// Runs or tests it out of turn, which leaves its slots and its daily limit alone.
    pub async fn run_now(&mut self, tx: &mut Tx, asker: &Chat, purpose: JobPurpose) -> Result<()> {
        if self.kind == TriggerKind::Webhook
            || self.state == TriggerState::Deleted
            || purpose == JobPurpose::Test && self.kind != TriggerKind::Watch
        {
            refuse!("trigger-cannot-run");
        } else if self.job.is_some() || purpose != JobPurpose::Test && self.is_running(tx).await? {
            refuse!("trigger-busy");
        } else if matches!(self.kind, TriggerKind::Reminder | TriggerKind::Run) {
            history::add(tx, self.id, tx.now, SlotCause::Person, SlotOutcome::Ran).await?;
            let chat = Chat::load(tx, self.chat_id).await?;
            return self.start(tx, &chat, None).await;
        }
        let job = TriggerJob::for_person(tx, self.id, purpose, asker).await?;
        self.send_on(tx, job).await?;
        self.save(tx).await
    }
}
