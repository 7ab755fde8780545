//! Operations that have been approved so often that they no longer ask.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{ActionClass, Decision, Tier};
use crate::{
    accounting::audit::{Actor, AuditAction},
    attention::{Chat, Notice},
    store::{
        Conn, Tx,
        ids::{AgentId, EarnedId},
    },
    team::{NoticeTopic, Person},
    text,
};

const APPROVALS: i64 = 10;

#[derive(sqlx::FromRow)]
pub struct EarnedApproval {
    pub id: EarnedId,
    pub label: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "earned", rename_all = "snake_case")]
pub enum EarnedButton {
    Revoke { id: EarnedId },
}

pub(super) async fn covers(conn: &mut Conn, operation: &str) -> Result<bool> {
    Ok(sql!(
        "SELECT count(*) FROM earned WHERE operation = $1 AND NOT revoked",
        operation
    )
    .value::<i64>(conn)
    .await?
        > 0)
}

pub async fn of(conn: &mut Conn, agent: AgentId) -> Result<Vec<EarnedApproval>> {
    sql!(
        "SELECT * FROM earned WHERE agent_id = $1 AND NOT revoked ORDER BY id",
        agent
    )
    .all(conn)
    .await
}

/// Counts an approval, and announces the one that earns. Only an owner's approvals teach.
pub async fn learn(tx: &mut Tx, decision: &Decision, by: &Person) -> Result<()> {
    let (Some(operation), Some(action)) = (&decision.operation, decision.content.action()) else {
        return Ok(());
    };
    if action.class.is_guarded()
        || action.class == ActionClass::Routine
        || decision.tier == Tier::T3
        || !by.is_owner()
        || covers(tx, operation).await?
    {
        return Ok(());
    }
    let record = sql!(
        "SELECT count(CASE WHEN status = 'rejected' THEN 1 END),
            count(CASE WHEN status = 'approved' AND tier <> 't3'
            AND id > coalesce((SELECT after_id FROM earned WHERE operation = $1), 0) THEN 1 END)
         FROM decisions WHERE operation = $1 AND decided_by IN (SELECT id FROM people
         WHERE role = 'owner' OR status = 'rejected')",
        operation
    );
    if !matches!(record.one::<(i64, i64)>(tx).await?, (0, APPROVALS..)) {
        return Ok(());
    }
    let label = text::line(&text::unhidden(&decision.content.label()), 200);
    let upsert = sql!(
        "INSERT INTO earned (operation, agent_id, label, revoked, after_id)
         VALUES ($1, $2, $3, FALSE, 0)
         ON CONFLICT (operation) DO UPDATE SET revoked = FALSE RETURNING id",
        operation,
        decision.agent_id,
        label
    );
    let revoke = by.language.button(
        msg!("button-keep-asking"),
        EarnedButton::Revoke {
            id: upsert.value(tx).await?,
        },
    );
    Actor::hub(by.id)
        .did(
            tx,
            AuditAction::Earned,
            &format!("{}: {label}", decision.agent),
        )
        .await?;
    let card = by
        .language
        .card(msg!(
            "earned",
            count = APPROVALS,
            name = &decision.agent,
            label = label
        ))
        .row([revoke]);
    let chat = Chat::home(tx, by.clone()).await?;
    Notice {
        is_conversation: true,
        ..Notice::new(NoticeTopic::Question, card)
    }
    .raise(tx, &chat)
    .await
    .map(drop)
}

/// It asks again, and has to earn its approvals anew. Returns its label.
pub async fn revoke(tx: &mut Tx, by: &Actor, id: EarnedId) -> Result<String> {
    const UPDATE: &str = "UPDATE earned SET revoked = TRUE, after_id = (SELECT max(id)
        FROM decisions) WHERE id = $1 AND NOT revoked RETURNING label";
    let label: String = sql!(UPDATE, id)
        .column(tx)
        .await?
        .pop()
        .ok_or(msg!("button-stale"))?;
    by.did(tx, AuditAction::Revoked, &label)
        .await
        .map(|()| label)
}

/// One rejection ends what an operation had earned.
pub async fn forfeit(tx: &mut Tx, decision: &Decision) -> Result<()> {
    sql!(
        "UPDATE earned SET revoked = TRUE WHERE operation = $1",
        decision.operation
    )
    .run(tx)
    .await
    .map(drop)
}
