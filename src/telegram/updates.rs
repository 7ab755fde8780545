//! The record of updates: each id, so that one delivered again is handled once, and the whole of
//! any that could not be handled.

use anyhow::Result;
use serde_json::Value;
use teloxide::types::{Update, UpdateKind};

use crate::{
    attention::{ChatAddress, NewMessage, failures::WorkItem, outbox},
    store::{Conn, Job, Json, Tx},
    team::Person,
    time::clock::DAY,
    wording::locale::Msg,
};

/// Records an update's id. False if it had been seen before.
pub(super) async fn mark_seen(tx: &mut Tx, bot: i64, id: i64) -> Result<bool> {
    let insert = sql!(
        "INSERT INTO updates (bot, id, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        bot,
        id,
        tx.now
    );
    Ok(insert.run(tx).await? > 0)
}

/// Stores the whole update. An `error` is final; with none, the update is pending and will be tried
/// again.
pub(super) async fn keep(
    tx: &mut Tx,
    bot: i64,
    id: i64,
    payload: &str,
    error: Option<&str>,
) -> Result<()> {
    const UPSERT: &str = "INSERT INTO updates (bot, id, payload, error, is_pending, received_at)
        VALUES ($bot, $id, $payload, $error, $is_pending, $now) ON CONFLICT (bot, id) DO UPDATE
        SET payload = $payload, error = $error, is_pending = $is_pending";
    sql!(
        UPSERT,
        bot = bot,
        id = id,
        payload = payload,
        error = error,
        is_pending = error.is_none(),
        now = tx.now
    )
    .run(tx)
    .await?;
    Ok(())
}

pub(super) fn work_item(id: i64) -> WorkItem {
    WorkItem::new(Job::Update(id).kind(), id)
}

pub(super) async fn pending(conn: &mut Conn, id: i64) -> Result<Option<Value>> {
    let select = sql!(
        "SELECT payload FROM updates WHERE id = $1 AND is_pending",
        id
    );
    let mut payloads = select.column::<Json<Value>>(conn).await?;
    Ok(payloads.pop().map(|payload| payload.0))
}

/// Marks the update as no longer pending. Its payload stays only beside an error.
pub async fn settle(tx: &mut Tx, id: i64, error: Option<&str>) -> Result<()> {
    const UPDATE: &str = "UPDATE updates SET is_pending = FALSE, error = $2, payload = CASE
         WHEN $2 IS NOT NULL THEN payload END
        WHERE id = $1 AND is_pending";
    sql!(UPDATE, id, error).run(tx).await?;
    Ok(())
}

/// Says that the update has been given up.
pub async fn tell_sender(tx: &mut Tx, id: i64) -> Result<()> {
    let select = sql!(
        "SELECT payload FROM updates WHERE id = $1 AND payload IS NOT NULL",
        id
    );
    let Some(Json(raw)) = select.column(tx).await?.pop() else {
        return Ok(());
    };
    say_to_sender(tx, &raw, msg!("input-failed")).await
}

pub(super) fn sender(raw: &Value) -> Option<i64> {
    raw.as_object()?
        .values()
        .find_map(|body| body["from"]["id"].as_i64())
}

/// Writes to the sender in their private chat, as a reply if the message was sent there.
pub(super) async fn say_to_sender(tx: &mut Tx, raw: &Value, news: Msg) -> Result<()> {
    let Some(address) = sender(raw) else {
        return Ok(());
    };
    let Some(person) = Person::with_telegram(tx, address).await? else {
        return Ok(());
    };
    let reply_to = raw["message"]["message_id"]
        .as_i64()
        .filter(|_| raw["message"]["chat"]["id"] == address);
    let post = NewMessage {
        reply_to,
        ..person.language.card(news).into()
    };
    outbox::post(tx, Some(&person), ChatAddress { address, topic: 0 }, post).await?;
    Ok(())
}

/// Deletes old records. Telegram itself keeps an update for a day.
pub async fn expire(tx: &mut Tx) -> Result<()> {
    const OLD: &str = "DELETE FROM updates
        WHERE received_at < CASE WHEN payload IS NULL THEN CAST($1 AS BIGINT) ELSE $2 END";
    sql!(OLD, tx.now - DAY * 2, tx.now - DAY * 30)
        .run(tx)
        .await?;
    Ok(())
}

/// The update as teloxide's type, or `None` when teloxide cannot read it.
pub(super) fn parse(raw: &Value) -> Option<UpdateKind> {
    let mut known = raw.clone();
    for kind in ["message", "edited_message"] {
        if let Some(message) = known.get_mut(kind) {
            super::content::flatten(message);
        }
    }
    drop_entities(&mut known);
    // teloxide misreads valid updates that come as a `Value`.
    let update: Update = serde_json::from_str(&known.to_string()).ok()?;
    match update.kind {
        UpdateKind::Error(_) => None,
        kind => Some(kind),
    }
}

/// An entity type that teloxide does not know makes the whole text vanish. Only hidden links are
/// needed.
fn drop_entities(value: &mut Value) {
    for (name, field) in value.as_object_mut().into_iter().flatten() {
        match field {
            Value::Array(entities) if name.ends_with("entities") => {
                entities.retain(|entity| entity["type"] == "text_link")
            }
            _ => drop_entities(field),
        }
    }
}
