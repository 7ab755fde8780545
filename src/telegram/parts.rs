//! Which Telegram messages a row of the outbox has become.

use anyhow::Result;

use crate::{
    attention::{MessageSubject, outbox::OutboxMessage},
    store::{Conn, Json, Tx},
};

/// One Telegram message that has been sent, with the digest of what it shows.
#[derive(sqlx::FromRow)]
pub struct SentPart {
    pub external_id: i64,
    pub digest: String,
}

/// The parts that have been sent, in order. Those sent to a group before it got a new id cannot be
/// edited, and do not count.
pub async fn of(conn: &mut Conn, message: &OutboxMessage) -> Result<Vec<SentPart>> {
    if !message.shown {
        return Ok(Vec::new());
    }
    const SELECT: &str = "SELECT external_id, digest FROM message_parts
        WHERE message_id = $1 AND address = $2 ORDER BY part";
    sql!(SELECT, message.id, message.place.address)
        .all(conn)
        .await
}

pub async fn record(
    tx: &mut Tx,
    message: &OutboxMessage,
    part: usize,
    shown: &SentPart,
) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO message_parts (message_id, part, address, external_id, digest)
         VALUES ($message_id, $part, $address, $external_id, $digest)
         ON CONFLICT (message_id, part) DO UPDATE
         SET address = $address, external_id = $external_id, digest = $digest",
        message_id = message.id,
        part = part as i64,
        address = message.place.address,
        external_id = shown.external_id,
        digest = shown.digest
    );
    upsert.run(tx).await?;
    Ok(())
}

pub async fn forget_from(tx: &mut Tx, message: &OutboxMessage, part: usize) -> Result<()> {
    sql!(
        "DELETE FROM message_parts WHERE message_id = $1 AND part >= $2",
        message.id,
        part as i64
    )
    .run(tx)
    .await?;
    Ok(())
}

/// What the message with this Telegram id is about.
pub async fn subject(
    conn: &mut Conn,
    address: i64,
    external_id: i64,
) -> Result<Option<MessageSubject>> {
    let select = sql!(
        "SELECT about FROM message_parts JOIN messages ON messages.id = message_id
         WHERE message_parts.address = $1 AND external_id = $2 AND about IS NOT NULL",
        address,
        external_id
    );
    let mut subjects = select.column::<Json<MessageSubject>>(conn).await?;
    Ok(subjects.pop().map(|about| about.0))
}
