//! The outbox. A row is a message as it should look now, so an edit replaces any unsent edit of it.
//! Telegram and the terminal each take the pending rows of their chats, in order.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ChatAddress;
use crate::{
    display::card::{Button, Card},
    store::{
        Conn, Json, Tx, Wake,
        blobs::Blob,
        ids::{DecisionId, MessageId, PersonId, TaskId, TriggerId},
    },
    team::Person,
    time::clock::Timestamp,
    wording::locale::Language,
};

/// More characters than this are sent in parts.
const ONE_MESSAGE: usize = 4_096;

/// What a reply to the message refers to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageSubject {
    /// A task's line, card or question.
    Task(TaskId),
    Result(TaskId),
    Trigger(TriggerId),
    Decision(DecisionId),
    /// A question that its agent has since changed.
    Replaced(DecisionId),
    /// A digest or the inbox, which quote notices.
    Digest,
    /// The download of the embedding model.
    Embeddings,
    Incident(i64),
    /// It holds a token, which must not be quoted to a model.
    Secret,
    /// It holds a token of which the hub keeps only a hash, so its text is wiped once it is shown.
    Once,
}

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
    pub created_at: Timestamp,
}

pub async fn post(
    tx: &mut Tx,
    person: Option<&Person>,
    place: ChatAddress,
    post: NewMessage,
) -> Result<MessageId> {
    let silent = !post.rings && person.is_some_and(|person| person.is_quiet_at(tx.now));
    let is_queued = post.unasked && place != ChatAddress::TERMINAL;
    let insert = sql!(
        "INSERT INTO messages (person_id, address, topic, card, about, reply_to, silent, state,
         created_at, unasked) VALUES ($person_id, $address, $topic, $card, $about, $reply_to,
         $silent, $state, $now, $unasked) RETURNING id",
        person_id = person.map(|person| person.id),
        address = place.address,
        topic = place.topic,
        card = Json(post.card),
        about = post.about.map(Json),
        reply_to = post.reply_to,
        silent = silent,
        now = tx.now,
        unasked = post.unasked,
        state = if is_queued {
            MessageState::Queued
        } else {
            MessageState::Pending
        }
    );
    tx.wake(if is_queued {
        Wake::Timer
    } else {
        Wake::Outbox(place.address)
    });
    insert.value(tx).await
}

/// Lets a queued message be sent.
pub async fn dispatch(tx: &mut Tx, id: MessageId) -> Result<()> {
    let update = sql!(
        "UPDATE messages SET state = 'pending' WHERE id = $1 AND state = 'queued'
         RETURNING address",
        id
    );
    update
        .column(tx)
        .await?
        .into_iter()
        .for_each(|address| tx.wake(Wake::Outbox(address)));
    Ok(())
}

/// Takes a message out of its chat's line, whatever its row holds.
pub async fn set_state(tx: &mut Tx, id: MessageId, state: MessageState) -> Result<()> {
    sql!("UPDATE messages SET state = $2 WHERE id = $1", id, state)
        .run(tx)
        .await
        .map(drop)
}

/// The files of the messages that have yet to be sent.
pub async fn unsent_files(conn: &mut Conn) -> Result<Vec<Blob>> {
    const SELECT: &str =
        "SELECT card FROM messages WHERE state = 'pending' UNION ALL SELECT card FROM messages
         WHERE state = 'queued'
        UNION ALL SELECT card FROM messages WHERE state = 'held'";
    let cards: Vec<String> = sql!(SELECT).column(conn).await?;
    Ok(cards
        .iter()
        .filter_map(|card| serde_json::from_str::<Card>(card).ok()?.file)
        .collect())
}

/// The messages about one thing, each with its reader's language.
pub async fn all_about(
    conn: &mut Conn,
    about: MessageSubject,
) -> Result<Vec<(MessageId, Language)>> {
    sql!(
        "SELECT messages.id, language FROM messages JOIN people ON people.id = person_id
         WHERE about = $1",
        Json(about)
    )
    .all(conn)
    .await
}

/// Has the links under undecided entries drawn again, after the hub's address has changed.
pub async fn redraw_links(tx: &mut Tx) -> Result<()> {
    const UPDATE: &str = "UPDATE messages SET state = 'pending', progress = TRUE
        WHERE state = 'sent' AND address > 0
 AND id IN (SELECT message_id FROM notices JOIN decisions ON decisions.id = decision_id
 WHERE status = 'pending')";
    sql!(UPDATE).run(tx).await.map(drop)
}

/// Changes a message in place, and what it is about with it.
pub async fn edit(tx: &mut Tx, id: MessageId, post: NewMessage) -> Result<()> {
    revise(tx, id, post, false).await
}

pub async fn show_progress(tx: &mut Tx, id: MessageId, post: NewMessage) -> Result<()> {
    revise(tx, id, post, true).await
}

async fn revise(tx: &mut Tx, id: MessageId, post: NewMessage, progress: bool) -> Result<()> {
    let update = sql!(
        "UPDATE messages SET card = $card, about = $about, progress = (shown AND $progress),
         revision = revision + 1, state = CASE WHEN state IN ('held', 'queued') THEN state
         ELSE 'pending' END
         WHERE id = $id AND (card <> $card OR progress <> (shown AND $progress))
         RETURNING address",
        id = id,
        card = Json(post.card),
        about = post.about.map(Json),
        progress = progress
    );
    update
        .column(tx)
        .await?
        .into_iter()
        .for_each(|address| tx.wake(Wake::Outbox(address)));
    Ok(())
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

/// Drops what is still to be sent of long answers to this person here. False when there is none.
pub async fn cut_short(tx: &mut Tx, person: PersonId, place: ChatAddress) -> Result<bool> {
    const SELECT: &str = "SELECT * FROM messages WHERE state = 'pending' AND address = $1
        AND topic = $2 AND person_id = $3";
    let mut pending: Vec<OutboxMessage> = sql!(SELECT, place.address, place.topic, person)
        .all(tx)
        .await?;
    pending.retain(|message| {
        !message.unasked
            && message.card.buttons.is_empty()
            && message.card.markdown.chars().count() > ONE_MESSAGE
    });
    for message in &pending {
        sql!(
            "UPDATE messages SET state = 'sent', revision = revision + 1 WHERE id = $1",
            message.id
        )
        .run(tx)
        .await?;
    }
    Ok(!pending.is_empty())
}

/// The chats with something to be shown.
pub async fn pending(conn: &mut Conn) -> Result<Vec<i64>> {
    sql!("SELECT DISTINCT address FROM messages WHERE state = 'pending'")
        .column(conn)
        .await
}

/// Sends what was held while the person could not be reached.
pub async fn release(tx: &mut Tx, person: &mut Person) -> Result<()> {
    if std::mem::take(&mut person.unreachable) {
        person.save(tx).await?;
        let held = sql!(
            "UPDATE messages SET state = 'pending' WHERE state = 'held' AND person_id = $1
             RETURNING address",
            person.id
        );
        held.column(tx)
            .await?
            .into_iter()
            .for_each(|address| tx.wake(Wake::Outbox(address)));
    }
    Ok(())
}

pub(super) async fn relocate(tx: &mut Tx, from: i64, to: i64) -> Result<()> {
    tx.wake(Wake::Outbox(to));
    sql!(
        "UPDATE messages SET address = $2 WHERE state IN ('pending', 'queued') AND address = $1",
        from,
        to
    )
    .run(tx)
    .await
    .map(drop)
}

/// Their buttons stop working, and a reply to one no longer finds its subject.
pub async fn expire(tx: &mut Tx, kept: std::time::Duration) -> Result<()> {
    let old = sql!(
        "DELETE FROM messages WHERE state IN ('sent', 'refused') AND created_at < $1",
        tx.now - kept
    );
    old.run(tx).await.map(drop)
}
