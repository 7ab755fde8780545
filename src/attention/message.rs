//! A message: what is handed to the outbox, and the row that a courier reads back from it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ChatAddress;
use crate::{
    display::card::{Button, Card},
    store::{
        Conn, Json, Tx,
        ids::{CallId, DecisionId, ListId, MessageId, PersonId, TaskId, TriggerId},
    },
};

/// What a reply to the message refers to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageSubject {
    /// A task's line, card or question.
    Task(TaskId),
    Result(TaskId),
    Trigger(TriggerId),
    /// A letter, or a webhook's call, that a trigger has forwarded.
    Call(TriggerId, CallId),
    Decision(DecisionId),
    /// A question that its agent has since changed.
    Replaced(DecisionId),
    /// A digest, the inbox or the finds of a search, which quote notices.
    Digest,
    List(ListId),
    /// The download of the embedding model.
    Embeddings,
    Incident(i64),
    /// It holds a token, which must not be quoted to a model.
    Secret,
    /// It holds a token of which the hub keeps only a hash, so its text is wiped once it is shown.
    Once,
}

/// A message to be posted, or what an edit makes of one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NewMessage {
    pub card: Card,
    pub about: Option<MessageSubject>,
    /// Telegram's id of the message that it answers.
    pub reply_to: Option<i64>,
    /// Makes a sound even in quiet hours.
    pub rings: bool,
    /// Nobody is waiting for it at this moment, so it gives way to answers.
    pub unasked: bool,
}

impl From<Card> for NewMessage {
    fn from(card: Card) -> NewMessage {
        NewMessage {
            card,
            ..NewMessage::default()
        }
    }
}

impl NewMessage {
    pub fn about(card: Card, about: MessageSubject) -> NewMessage {
        NewMessage {
            about: Some(about),
            ..card.into()
        }
    }
}

text_enum! {
    /// How far a message has got on its way to the chat.
    pub enum MessageState {
        /// It is unasked, and waits for the job that hands it to the courier.
        Queued,
        Pending,
        Sent,
        /// The person has blocked the bot. It goes out when they write again.
        Held,
        /// Telegram will never take it.
        Refused,
    }
}

/// A row of the outbox: a message as it should look now.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct OutboxMessage {
    pub id: MessageId,
    pub person_id: Option<PersonId>,
    #[sqlx(flatten)]
    pub place: ChatAddress,
    pub card: Json<Card>,
    pub about: Option<Json<MessageSubject>>,
    pub reply_to: Option<i64>,
    pub silent: bool,
    pub revision: i64,
    /// Whether the person has seen any of it, in any revision.
    pub shown: bool,
    /// Its latest edit only shows progress, and gives way to answers.
    pub progress: bool,
    pub unasked: bool,
}

impl OutboxMessage {
    pub async fn find(conn: &mut Conn, id: MessageId) -> Result<Option<OutboxMessage>> {
        sql!("SELECT * FROM messages WHERE id = $1", id)
            .optional(conn)
            .await
    }

    pub async fn latest(conn: &mut Conn, place: ChatAddress) -> Result<Option<OutboxMessage>> {
        sql!(
            "SELECT * FROM messages WHERE address = $1 ORDER BY id DESC LIMIT 1",
            place.address
        )
        .optional(conn)
        .await
    }

    /// The chat's next message to be shown: answers, then notices, then progress, each in order.
    pub async fn next_for(conn: &mut Conn, address: i64) -> Result<Option<OutboxMessage>> {
        let next = sql!(
            "SELECT * FROM messages WHERE state = 'pending' AND address = $1
             ORDER BY progress, unasked, id LIMIT 1",
            address
        );
        next.optional(conn).await
    }

    /// The id of what [`next_for`](OutboxMessage::next_for) reads.
    pub async fn next_id(conn: &mut Conn, address: i64) -> Result<Option<MessageId>> {
        const NEXT: &str = "SELECT id FROM messages WHERE state = 'pending' AND address = $1
            ORDER BY progress, unasked, id LIMIT 1";
        Ok(sql!(NEXT, address).column(conn).await?.pop())
    }

    pub fn button(&self, key: &str) -> Option<&Button> {
        self.card
            .buttons
            .iter()
            .flatten()
            .find(|button| button.key() == key && button.link().is_none())
    }

    /// Records what became of this revision, `Pending` meaning that part of it was shown. One
    /// edited meanwhile stays pending.
    pub async fn settle(&self, tx: &mut Tx, state: MessageState) -> Result<()> {
        let update = sql!(
            "UPDATE messages SET shown = (shown OR $3 IN ('sent', 'pending')), state = CASE
             WHEN revision = $2 THEN $3 ELSE state END
             WHERE id = $1",
            self.id,
            self.revision,
            state
        );
        update.run(tx).await?;
        if self.about.as_deref() == Some(&MessageSubject::Once)
            && matches!(state, MessageState::Sent | MessageState::Refused)
        {
            sql!(
                "UPDATE messages SET card = $2 WHERE id = $1",
                self.id,
                Json(Card::new(""))
            )
            .run(tx)
            .await?;
        }
        if state == MessageState::Held {
            sql!(
                "UPDATE people SET unreachable = TRUE WHERE id = $1",
                self.person_id
            )
            .run(tx)
            .await?;
        }
        Ok(())
    }
}
