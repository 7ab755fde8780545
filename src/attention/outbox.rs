//! The outbox. A row is a message as it should look now, so an edit replaces any unsent edit of it.
//! Telegram and the terminal each take the pending rows of their chats, in order.

use anyhow::Result;

pub use super::message::{MessageState, OutboxMessage};
use super::{ChatAddress, MessageSubject, NewMessage};
use crate::{
    display::card::Card,
    store::{
        Conn, Json, Sql, Tx, Wake,
        blobs::Blob,
        ids::{MessageId, PersonId},
    },
    team::Person,
    wording::locale::Language,
};

/// More characters than this are sent in parts.
const MAX_MESSAGE_CHARS: usize = 4_096;

/// Adds a message to the outbox. In quiet hours it is sent without sound, unless it rings.
pub async fn post(
    tx: &mut Tx,
    person: Option<&Person>,
    place: ChatAddress,
    post: NewMessage,
) -> Result<MessageId> {
    let silent = !post.rings && person.is_some_and(|person| person.is_quiet_at(tx.now));
    let is_queued = post.unasked && place != ChatAddress::TERMINAL;
    let (state, wake) = if is_queued {
        (MessageState::Queued, Wake::Timer)
    } else {
        (MessageState::Pending, Wake::Outbox(place.address))
    };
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
        state = state
    );
    tx.wake(wake);
    insert.value(tx).await
}

/// Lets a queued message be sent.
pub async fn dispatch(tx: &mut Tx, id: MessageId) -> Result<()> {
    let update = sql!(
        "UPDATE messages SET state = 'pending' WHERE id = $1 AND state = 'queued'
         RETURNING address",
        id
    );
    update_and_wake(tx, update).await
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
    const SELECT: &str = "SELECT card FROM messages WHERE state = 'pending'
        UNION ALL SELECT card FROM messages WHERE state = 'queued'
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

/// An edit that only shows progress, and so gives way to answers.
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
    update_and_wake(tx, update).await
}

/// Runs an update that returns the addresses of its rows, and wakes the couriers of those chats.
async fn update_and_wake(tx: &mut Tx, update: Sql) -> Result<()> {
    for address in update.column(tx).await? {
        tx.wake(Wake::Outbox(address));
    }
    Ok(())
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
            && message.card.markdown.chars().count() > MAX_MESSAGE_CHARS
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
    if !person.unreachable {
        return Ok(());
    }
    person.unreachable = false;
    person.save(tx).await?;
    let update = sql!(
        "UPDATE messages SET state = 'pending' WHERE state = 'held' AND person_id = $1
         RETURNING address",
        person.id
    );
    update_and_wake(tx, update).await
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

/// Deletes old messages. Their buttons stop working, and a reply to one no longer finds its
/// subject.
pub async fn expire(tx: &mut Tx, kept: std::time::Duration) -> Result<()> {
    let old = sql!(
        "DELETE FROM messages WHERE state IN ('sent', 'refused') AND created_at < $1",
        tx.now - kept
    );
    old.run(tx).await.map(drop)
}
