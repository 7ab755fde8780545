//! Runs the slots that are due. A slot's history row, its message or task, and the move to the next
//! slot commit together, so each slot happens exactly once.

use anyhow::Result;

use super::{Kind, State, Trigger};
use crate::{
    attention::{About, Chat, Post, once},
    clock::{DAY, Moment},
    store::Tx,
    work::{NewTask, StartedBy, Task},
};

const BATCH: i64 = 50;

text_enum! {
    pub enum Outcome { Ran, Busy, Limit }
}

/// Fires one batch, so that a chat's write never waits long behind it.
pub async fn due(tx: &mut Tx) -> Result<()> {
    let due = sql!("SELECT * FROM triggers WHERE next_at <= $1 ORDER BY next_at, id LIMIT $2", tx.now, BATCH);
    for mut trigger in due.all::<Trigger>(tx).await? {
        let chat = Chat::load(tx, trigger.chat_id).await?;
        let (now, zone) = (tx.now, chat.person.zone);
        // Of the slots missed while the hub was off, only the last is caught up.
        let slot = trigger.schedule.latest(trigger.next_at.unwrap_or(now), now, zone);
        trigger.fire(tx, &chat, slot).await?;
        trigger.next_at = trigger.schedule.next(now, zone);
        trigger.state = if trigger.next_at.is_some() { State::On } else { State::Finished };
        trigger.save(tx).await?;
    }
    Ok(())
}

impl Trigger {
    async fn fire(&self, tx: &mut Tx, chat: &Chat, slot: Moment) -> Result<()> {
        let outcome = self.outcome(tx).await?;
        let record = sql!(
            "INSERT INTO slots (trigger_id, slot_at, outcome, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            self.id,
            slot,
            outcome,
            tx.now
        );
        if record.run(tx).await? == 0 {
            return Ok(());
        }
        match (outcome, self.kind) {
            (Outcome::Ran, Kind::Reminder) => {
                let card = self.reminder(slot, tx.now, &chat.person);
                chat.send(tx, Post { rings: self.rings, ..Post::about(card, About::Trigger(self.id)) }).await?;
                chat.note(tx, &format!("Reminder {} was delivered: {}", self.id, self.text)).await
            }
            (Outcome::Ran, Kind::Run) => {
                let task = NewTask { by: StartedBy::Trigger(self.id, slot), goal: &self.text, ..NewTask::default() };
                Task::start(tx, chat, task).await.map(drop)
            }
            (Outcome::Limit, _)
                if once::first_time(tx, &format!("limit {} {}", self.id, self.daily_runs), DAY * 365).await? =>
            {
                chat.send(tx, Post::about(self.limit_notice(chat.language()), About::Trigger(self.id))).await.map(drop)
            }
            (Outcome::Limit | Outcome::Busy, _) => Ok(()),
        }
    }

    /// A plain reminder is never limited or skipped.
    async fn outcome(&self, tx: &mut Tx) -> Result<Outcome> {
        if self.kind == Kind::Reminder {
            return Ok(Outcome::Ran);
        }
        if Task::latest_of(tx, self.id).await?.is_some_and(|task| !task.status.is_finished()) {
            return Ok(Outcome::Busy);
        }
        let runs = "SELECT count(*) FROM slots WHERE trigger_id = $1 AND slot_at > $2 AND outcome = 'ran'";
        let runs: i64 = sql!(runs, self.id, tx.now - DAY).value(tx).await?;
        Ok(if runs < self.daily_runs { Outcome::Ran } else { Outcome::Limit })
    }
}
