//! The audit log: every tool call, decision and administrative act. Rows are only ever added, and
//! only people read them.

use anyhow::Result;

use crate::{
    display::card::ListPage,
    store::{Conn, Tx, ids::PersonId},
    text,
    time::clock::Timestamp,
    wording::locale::Msg,
};

const MAX_DETAIL_CHARS: usize = 600;

text_enum! { pub enum Entrance { Telegram, Web, Api, Mcp, Cli, Hub } }
text_enum! { pub enum AuditAction {
    Called, Refused, Asked, Approved,
    /// By its tier, a rule or what was learned.
    LetThrough, Rejected, Answered, Snoozed, Hid, HandedOver, Escalated, Restored, Withdrew, Earned, Revoked,
    SetTerm, RemovedTerm, ChangedSetting, ChangedWebhook, SignedIn, SignedOut, MadeKey, RevokedKey, Invited, Granted, TookAway, Removed,
    SetMember, Imported, RolledBack, Reverted, ChangedAgent, SetRule, ChangedFleet, Held, Released, Stopped, Restarted, Marked, DeclaredIncident, EndedIncident,
        Joined, CreatedProject, Added,
} }

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Actor {
    /// Who acts, or for whom an agent does.
    pub person_id: Option<PersonId>,
    #[sqlx(rename = "actor")]
    pub name: String,
    pub entrance: Entrance,
    /// The browser, key, chat or task.
    pub client: String,
}

#[derive(sqlx::FromRow)]
pub struct AuditRecord {
    #[sqlx(flatten)]
    pub actor: Actor,
    pub act: AuditAction,
    pub detail: String,
    pub created_at: Timestamp,
}

impl Actor {
    /// The hub itself, in a matter of this person's.
    pub fn hub(person: PersonId) -> Actor {
        Actor {
            person_id: Some(person),
            name: "Adjutant".into(),
            entrance: Entrance::Hub,
            client: String::new(),
        }
    }

    pub async fn did(&self, tx: &mut Tx, act: AuditAction, detail: &str) -> Result<()> {
        let insert = sql!(
            "INSERT INTO audit (person_id, actor, entrance, client, act, detail, created_at)
             VALUES ($person_id, $actor, $entrance, $client, $act, $detail, $now)",
            person_id = self.person_id,
            actor = self.name,
            entrance = self.entrance,
            client = text::line(&self.client, 120),
            act = act,
            detail = text::line(detail, MAX_DETAIL_CHARS),
            now = tx.now
        );
        insert.run(tx).await.map(drop)
    }
}

/// Newest first: one person's rows, or with `None` everyone's.
pub async fn page(
    conn: &mut Conn,
    person: Option<PersonId>,
    page: i64,
) -> Result<(ListPage, Vec<AuditRecord>)> {
    let page = ListPage::of(
        page,
        sql!(
            "SELECT count(*) FROM audit WHERE $1 IS NULL OR person_id = $1",
            person
        )
        .value(conn)
        .await?,
    );
    const ROWS: &str = "SELECT * FROM audit WHERE $1 IS NULL OR person_id = $1 ORDER BY id DESC
        LIMIT $2 OFFSET $3";
    Ok((
        page,
        sql!(ROWS, person, ListPage::SIZE, page.offset())
            .all(conn)
            .await?,
    ))
}

impl AuditRecord {
    pub fn action(&self) -> Msg {
        msg!("audit-deed", name = &self.actor.name, act = self.act)
    }

    pub fn source(&self) -> Msg {
        let client = &self.actor.client;
        msg!(
            "audit-source",
            entrance = self.actor.entrance,
            has_client = !client.is_empty(),
            client = client
        )
    }
}
