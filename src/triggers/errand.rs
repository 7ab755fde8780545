//! Work that a trigger does outside the transaction that starts it. The row says what it is on,
//! so the sweep finds an errand that a crash cut short.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Trigger, TriggerButton,
    history::{self, Cause, Outcome},
};
use crate::{
    attention::{Chat, Post},
    clock::Moment,
    ids::{ChatId, HistoryId, TriggerId},
    store::{Conn, Job, Json, Tx},
    team::Person,
};

text_enum! {
    pub enum Purpose {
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
pub struct Errand {
    pub purpose: Purpose,
    /// Its row of history. A webhook's calls get theirs when they are handled.
    pub entry: Option<HistoryId>,
    pub since: Moment,
    /// Where someone is waiting to hear how it went.
    pub asker: Option<ChatId>,
    /// For the receipt.
    pub undo: Option<TriggerButton>,
}

impl Errand {
    pub fn new(purpose: Purpose, entry: Option<HistoryId>, since: Moment) -> Errand {
        Errand { purpose, entry, since, asker: None, undo: None }
    }

    /// One that a person asks for.
    pub async fn for_person(tx: &mut Tx, trigger: TriggerId, purpose: Purpose, asker: &Chat) -> Result<Errand> {
        let entry = history::add(tx, trigger, tx.now, Cause::Person, Outcome::Pending).await?;
        Ok(Errand { asker: Some(asker.id), ..Errand::new(purpose, entry, tx.now) })
    }

    /// The trigger, now free, unless it has been taken off this errand meanwhile.
    pub async fn end(tx: &mut Tx, trigger: TriggerId, errand: &Errand) -> Result<Option<(Trigger, Errand)>> {
        let mut trigger = Trigger::load(tx, trigger).await?;
        Ok(trigger.errand.take().filter(|current| current.entry == errand.entry).map(|errand| (trigger, errand.0)))
    }

    /// Tells whoever asked, if anyone did.
    pub async fn answer(&self, tx: &mut Tx, post: impl FnOnce(&Person) -> Post) -> Result<()> {
        if let Some(asker) = self.asker {
            let chat = Chat::load(tx, asker).await?;
            chat.send(tx, post(&chat.person)).await?;
        }
        Ok(())
    }

    pub async fn all(conn: &mut Conn) -> Result<Vec<(TriggerId, Json<Errand>)>> {
        sql!("SELECT id, errand FROM triggers WHERE errand IS NOT NULL").all(conn).await
    }

    pub async fn is_awaited_in(conn: &mut Conn, chat: ChatId) -> Result<bool> {
        Ok(Errand::all(conn).await?.iter().any(|(_, errand)| errand.asker == Some(chat)))
    }
}

impl Trigger {
    /// Replaces any errand that it is on. The caller saves the trigger.
    pub(super) async fn send_on(&mut self, tx: &mut Tx, errand: Errand) -> Result<()> {
        if let Some(dropped) = self.errand.replace(Json(errand)) {
            history::settle(tx, dropped.entry, Outcome::Busy, None).await?;
        }
        tx.enqueue(Job::Errand(self.id)).await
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
        let upsert = "INSERT INTO readings (trigger_id, body) VALUES ($1, $2)
                      ON CONFLICT (trigger_id) DO UPDATE SET body = $2 WHERE readings.body <> $2";
        sql!(upsert, self.id, Json(memo)).run(tx).await.map(drop)
    }
}
