//! Work that a trigger does outside the transaction that starts it. The row says what it is on,
//! so the sweep finds an errand that a crash cut short.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Trigger, TriggerButton,
    history::{self, SlotCause, SlotOutcome},
};
use crate::{
    attention::{Chat, NewMessage},
    store::{
        Conn, Job, Json, Tx,
        ids::{ChatId, HistoryId, TriggerId},
    },
    team::Person,
    time::clock::Timestamp,
};

text_enum! {
    pub enum JobPurpose {
        Slot,
        /// A person pressed Run now.
        Now,
        /// The reading that the receipt waits for.
        First,
        /// A reading that changes nothing.
        Test,
        Calls,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TriggerJob {
    pub purpose: JobPurpose,
    /// Its row of history. A webhook's calls get theirs when they are handled.
    pub entry: Option<HistoryId>,
    pub since: Timestamp,
    /// Where someone is waiting to hear how it went.
    pub asker: Option<ChatId>,
    /// For the receipt.
    pub undo: Option<TriggerButton>,
}

impl TriggerJob {
    pub fn new(purpose: JobPurpose, entry: Option<HistoryId>, since: Timestamp) -> TriggerJob {
        TriggerJob {
            purpose,
            entry,
            since,
            asker: None,
            undo: None,
        }
    }

    /// One that a person asks for.
    pub async fn for_person(
        tx: &mut Tx,
        trigger: TriggerId,
        purpose: JobPurpose,
        asker: &Chat,
    ) -> Result<TriggerJob> {
        let entry =
            history::add(tx, trigger, tx.now, SlotCause::Person, SlotOutcome::Pending).await?;
        Ok(TriggerJob {
            asker: Some(asker.id),
            ..TriggerJob::new(purpose, entry, tx.now)
        })
    }

    /// The trigger, now free, unless it has been taken off this errand meanwhile.
    pub async fn end(
        tx: &mut Tx,
        trigger: TriggerId,
        job: &TriggerJob,
    ) -> Result<Option<(Trigger, TriggerJob)>> {
        let mut trigger = Trigger::load(tx, trigger).await?;
        Ok(trigger
            .job
            .take()
            .filter(|current| current.entry == job.entry)
            .map(|job| (trigger, job.0)))
    }

    /// Tells whoever asked, if anyone did.
    pub async fn answer(
        &self,
        tx: &mut Tx,
        post: impl FnOnce(&Person) -> NewMessage,
    ) -> Result<()> {
        if let Some(asker) = self.asker {
            let chat = Chat::load(tx, asker).await?;
            chat.send(tx, post(&chat.person)).await?;
        }
        Ok(())
    }

    pub async fn all(conn: &mut Conn) -> Result<Vec<(TriggerId, Json<TriggerJob>)>> {
        sql!("SELECT id, job FROM triggers WHERE job IS NOT NULL")
            .all(conn)
            .await
    }

    pub async fn is_awaited_in(conn: &mut Conn, chat: ChatId) -> Result<bool> {
        Ok(TriggerJob::all(conn)
            .await?
            .iter()
            .any(|(_, job)| job.asker == Some(chat)))
    }
}

impl Trigger {
    /// Replaces any errand that it is on. The caller saves the trigger.
    pub(super) async fn send_on(&mut self, tx: &mut Tx, job: TriggerJob) -> Result<()> {
        if let Some(dropped) = self.job.replace(Json(job)) {
            history::settle(tx, dropped.entry, SlotOutcome::Busy, None).await?;
        }
        tx.enqueue(Job::Trigger(self.id)).await
    }

    /// What it knows from its last reading.
    pub(super) async fn memo<T: serde::de::DeserializeOwned + Send + Unpin>(
        conn: &mut Conn,
        id: TriggerId,
    ) -> Result<Option<T>> {
        Ok(sql!("SELECT body FROM readings WHERE trigger_id = $1", id)
            .column::<Json<T>>(conn)
            .await?
            .pop()
            .map(|memo| memo.0))
    }

    pub(super) async fn keep_memo(&self, tx: &mut Tx, memo: impl Serialize) -> Result<()> {
        const UPSERT: &str = "INSERT INTO readings (trigger_id, body) VALUES ($1, $2)
                      ON CONFLICT (trigger_id) DO UPDATE SET body = $2 WHERE readings.body <> $2";
        sql!(UPSERT, self.id, Json(memo)).run(tx).await.map(drop)
    }
}
