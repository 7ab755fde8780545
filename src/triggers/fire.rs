//! Runs the slots that are due. A slot's history row, its message, task or job, and the move to the
//! next slot commit together, so each slot happens exactly once.

use anyhow::Result;

use super::{
    JobPurpose, Trigger, TriggerJob, TriggerState,
    history::{self, SlotCause, SlotOutcome},
};
use crate::{
    attention::{Chat, once},
    store::{
        Tx,
        ids::{HistoryId, TriggerId},
    },
    team::NoticeTopic,
    time::clock::{DAY, MINUTE, Timestamp},
    work::Task,
};

/// Of the slots missed while the hub was off, this many get a row of history. The last row counts
/// the rest.
const MAX_MISSED: usize = 30;
const MAX_COUNTED: usize = 10_000;

/// Why a trigger's agent cannot run now.
pub(super) struct RunObstacle {
    /// What a slot's history says of it.
    pub outcome: SlotOutcome,
    pub retry_at: Timestamp,
}

pub async fn if_due(tx: &mut Tx, id: TriggerId) -> Result<()> {
    let due = sql!(
        "SELECT * FROM triggers WHERE id = $1 AND next_at <= $2",
        id,
        tx.now
    );
    let Some(mut trigger) = due.optional::<Trigger>(tx).await? else {
        return Ok(());
    };
    trigger.kind.behaviour().fire(tx, &mut trigger).await
}

impl Trigger {
    /// Fires a trigger whose work is a background job. The slot is skipped while one is under way.
    pub(super) async fn fire_as_job(&mut self, tx: &mut Tx) -> Result<()> {
        let (chat, slot) = self.catch_up(tx).await?;
        if self.job.is_some() {
            self.skip_slot(tx, &chat, slot, SlotOutcome::Busy).await?;
        } else {
            let entry = self.record_slot(tx, slot, SlotOutcome::Pending).await?;
            if entry.is_some() {
                let job = TriggerJob::new(JobPurpose::Slot, entry, tx.now);
                self.start_job(tx, job).await?;
            }
        }
        self.move_to_next_slot(tx, &chat).await
    }

    /// Returns the trigger's chat and the last slot that is due. Earlier slots go on record as
    /// missed.
    pub(super) async fn catch_up(&self, tx: &mut Tx) -> Result<(Chat, Timestamp)> {
        let chat = Chat::load(tx, self.chat_id).await?;
        let zone = chat.person.zone;
        let due = self.next_at.unwrap_or(tx.now);
        let slot = self.schedule.latest(due, tx.now, zone);
        let slots = std::iter::successors(Some(due), |missed| self.schedule.next(*missed, zone));
        let mut missed = slots.take_while(|missed| *missed < slot);
        let mut last_entry = None;
        for missed in missed.by_ref().take(MAX_MISSED).collect::<Vec<_>>() {
            last_entry = self.record_slot(tx, missed, SlotOutcome::Missed).await?;
        }
        let count = missed.take(MAX_COUNTED).count();
        if count > 0 {
            let note = msg!(
                "history-more-missed",
                count = count,
                at_least = count == MAX_COUNTED
            );
            let note = note.plain(chat.language());
            history::settle(tx, last_entry, SlotOutcome::Missed, Some(note)).await?;
        }
        Ok((chat, slot))
    }

    /// Gives the slot its row of history. `None` when it has one already, and so must not run
    /// again.
    pub(super) async fn record_slot(
        &self,
        tx: &mut Tx,
        slot: Timestamp,
        outcome: SlotOutcome,
    ) -> Result<Option<HistoryId>> {
        history::add(tx, self.id, slot, SlotCause::Slot, outcome).await
    }

    /// Records why a slot did not run. The person is told if the last run was still going.
    pub(super) async fn skip_slot(
        &self,
        tx: &mut Tx,
        chat: &Chat,
        slot: Timestamp,
        outcome: SlotOutcome,
    ) -> Result<()> {
        let entry = self.record_slot(tx, slot, outcome).await?;
        if entry.is_some() && outcome == SlotOutcome::Busy {
            let news = msg!("trigger-skipped", text = self.name(chat.language()));
            self.notify(tx, chat, NoticeTopic::State, news).await?;
        }
        Ok(())
    }

    /// Saves the trigger with its next slot, or as finished if it has none.
    pub(super) async fn move_to_next_slot(&mut self, tx: &mut Tx, chat: &Chat) -> Result<()> {
        self.next_at = self.schedule.next(tx.now, chat.person.zone);
        self.state = match self.next_at {
            Some(_) => TriggerState::On,
            None => TriggerState::Finished,
        };
        self.save(tx).await
    }

    /// What keeps the trigger's agent from running now. At the daily limit the person is told,
    /// once.
    pub(super) async fn obstacle(&self, tx: &mut Tx, chat: &Chat) -> Result<Option<RunObstacle>> {
        if self.is_running(tx).await? {
            return Ok(Some(RunObstacle {
                outcome: SlotOutcome::Busy,
                retry_at: tx.now + MINUTE,
            }));
        }
        let Some(retry_at) = history::limited_until(tx, self).await? else {
            return Ok(None);
        };
        let key = format!("limit {} {}", self.id, self.daily_runs);
        let is_news = once::first_time(tx, &key, DAY * 365).await?;
        if is_news {
            self.limit_notice(chat.language()).raise(tx, chat).await?;
        }
        Ok(Some(RunObstacle {
            outcome: SlotOutcome::Limit,
            retry_at,
        }))
    }

    async fn is_running(&self, tx: &mut Tx) -> Result<bool> {
        let latest = Task::latest_of(tx, self.id).await?;
        Ok(latest.is_some_and(|task| !task.status.is_finished()))
    }

    /// Runs or tests the trigger out of turn, which leaves its slots and its daily limit alone.
    pub async fn run_now(&mut self, tx: &mut Tx, asker: &Chat, purpose: JobPurpose) -> Result<()> {
        let rules = self.kind.rules();
        let is_test = purpose == JobPurpose::Test;
        if !rules.timing.has_slots()
            || self.state == TriggerState::Deleted
            || (is_test && !rules.can_be_tested)
        {
            refuse!("trigger-cannot-run");
        }
        if self.job.is_some() || (!is_test && self.is_running(tx).await?) {
            refuse!("trigger-busy");
        }
        self.kind
            .behaviour()
            .run_now(tx, self, asker, purpose)
            .await
    }

    /// Starts a background job that a person has asked for, and whose result they are sent.
    pub(super) async fn run_now_as_job(
        &mut self,
        tx: &mut Tx,
        asker: &Chat,
        purpose: JobPurpose,
    ) -> Result<()> {
        let job = TriggerJob::for_person(tx, self.id, purpose, asker).await?;
        self.start_job(tx, job).await?;
        self.save(tx).await
    }
}
