//! The record of updates: each id, so that one delivered again is handled once, and the whole of
//! any that could not be handled.

use anyhow::Result;
use serde_json::Value;
use teloxide::types::{Update, UpdateKind};

use crate::{clock::DAY, store::Tx};

/// False for an update that has been seen.
pub(super) async fn is_new(tx: &mut Tx, bot: i64, id: i64) -> Result<bool> {
    let insert =
        sql!("INSERT INTO updates (bot, id, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", bot, id, tx.now);
    Ok(insert.run(tx).await? > 0)
}

pub(super) async fn keep(tx: &mut Tx, bot: i64, id: i64, payload: &str, error: &str) -> Result<()> {
    tracing::warn!("update {id} could not be handled, and is kept in the table `updates`");
    sql!("UPDATE updates SET payload = $3, error = $4 WHERE bot = $1 AND id = $2", bot, id, payload, error)
        .run(tx)
        .await
        .map(drop)
}

/// Telegram itself keeps an update for a day.
pub async fn expire(tx: &mut Tx) -> Result<()> {
    let old = "DELETE FROM updates WHERE received_at < CASE WHEN payload IS NULL THEN $1 ELSE $2 END";
    sql!(old, tx.now - DAY * 2, tx.now - DAY * 30).run(tx).await.map(drop)
}

/// `None` when teloxide cannot read it.
pub(super) fn parse(raw: &Value) -> Option<UpdateKind> {
    let mut known = raw.clone();
    for kind in ["message", "edited_message"] {
        known.get_mut(kind).into_iter().for_each(super::content::flatten);
    }
    drop_entities(&mut known);
    // teloxide misreads valid updates that come as a `Value`.
    let update: Update = serde_json::from_str(&known.to_string()).ok()?;
    Some(update.kind).filter(|kind| !matches!(kind, UpdateKind::Error(_)))
}

/// An entity type that teloxide does not know makes the whole text vanish. Only hidden links are needed.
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
