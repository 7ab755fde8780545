//! One-time tokens that let a Telegram account in. Only their hashes are stored.

use anyhow::Result;
use chrono_tz::Tz;

use super::{Person, Role, TelegramAccount};
use crate::{
    accounting::audit::{AuditAction, Entrance},
    security::secrets,
    store::{Conn, Tx, ids::PersonId},
    text,
    time::clock::DAY,
};

pub const DAYS_VALID: u32 = 7;

pub fn link(bot: &str, token: &str) -> String {
    format!("https://t.me/{bot}?start={token}")
}

/// A token for the first owner, unless an owner already has Telegram. It lasts until one does.
pub async fn for_pairing(tx: &mut Tx) -> Result<Option<String>> {
    if is_paired(tx).await? {
        return Ok(None);
    }
    create(tx, Role::Owner, None).await.map(Some)
}

pub async fn invite(tx: &mut Tx, by: &Person, role: Role) -> Result<String> {
    by.must_be_owner()?;
    create(tx, role, Some(by.id)).await
}

async fn create(tx: &mut Tx, role: Role, by: Option<PersonId>) -> Result<String> {
    let token = secrets::token();
    let insert = sql!(
        "INSERT INTO invites (token_hash, role, invited_by, created_at)
         VALUES ($token_hash, $role, $invited_by, $now)",
        token_hash = text::digest(&token),
        role = role,
        invited_by = by,
        now = tx.now
    );
    insert.run(tx).await?;
    Ok(token)
}

/// Spends the token. `None` when it is unknown, used, too old, or from someone since removed.
pub async fn redeem(
    tx: &mut Tx,
    token: &str,
    account: &TelegramAccount,
    zone: Tz,
) -> Result<Option<Person>> {
    let spend = sql!(
        "DELETE FROM invites WHERE token_hash = $1 AND (invited_by IS NULL OR created_at > $2)
         RETURNING role, invited_by",
        text::digest(token),
        tx.now - DAY * DAYS_VALID
    );
    let Some((role, by)) = spend.optional::<(Role, Option<PersonId>)>(tx).await? else {
        return Ok(None);
    };
    let zone = match by {
        Some(by) => {
            let inviter = Person::load(tx, by).await?;
            if inviter.removed {
                return Ok(None);
            }
            inviter.zone
        }
        None => {
            if is_paired(tx).await? {
                return Ok(None);
            }
            zone
        }
    };
    let person = Person::admit(tx, account, role, zone).await?;
    let actor = person.actor(Entrance::Telegram, &format!("chat {}", account.id));
    actor
        .record(tx, AuditAction::Joined, person.role.as_str())
        .await?;
    Ok(Some(person))
}

async fn is_paired(conn: &mut Conn) -> Result<bool> {
    let owners = sql!("SELECT count(telegram_id) FROM people WHERE role = 'owner' AND NOT removed");
    Ok(owners.value::<i64>(conn).await? > 0)
}
