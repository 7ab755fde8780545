//! The audit log: every tool call, decision and administrative act. Rows are only ever added, and
//! only people read them.

use anyhow::Result;

use crate::{
    card::Page,
    clock::Moment,
    ids::PersonId,
    locale::Msg,
    store::{Conn, Tx},
    text,
};

const LONGEST: usize = 600;

text_enum! { pub enum Entrance { Telegram, Web, Api, Mcp, Cli, Hub } }
text_enum! { pub enum Act {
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
pub struct Record {
    #[sqlx(flatten)]
    pub actor: Actor,
    pub act: Act,
    pub detail: String,
    pub created_at: Moment,
}

impl Actor {
    /// The hub itself, in a matter of this person's.
    pub fn hub(person: PersonId) -> Actor {
        Actor { person_id: Some(person), name: "Adjutant".into(), entrance: Entrance::Hub, client: String::new() }
    }

    pub async fn did(&self, tx: &mut Tx, act: Act, detail: &str) -> Result<()> {
        let insert = sql!(
            "INSERT INTO audit (person_id, actor, entrance, client, act, detail, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
            self.person_id,
            self.name,
            self.entrance,
            text::line(&self.client, 120),
            act,
            text::line(detail, LONGEST),
            tx.now
        );
        insert.run(tx).await.map(drop)
    }
}

/// Newest first: one person's rows, or with `None` everyone's.
pub async fn page(conn: &mut Conn, person: Option<PersonId>, page: i64) -> Result<(Page, Vec<Record>)> {
    let page = Page::of(
        page,
        sql!("SELECT count(*) FROM audit WHERE $1 IS NULL OR person_id = $1", person).value(conn).await?,
    );
    let rows = "SELECT * FROM audit WHERE $1 IS NULL OR person_id = $1 ORDER BY id DESC LIMIT $2 OFFSET $3";
    Ok((page, sql!(rows, person, Page::SIZE, page.offset()).all(conn).await?))
}

impl Record {
    pub fn deed(&self) -> Msg {
        msg!("audit-deed", name = &self.actor.name, act = self.act)
    }

    pub fn source(&self) -> Msg {
        let client = &self.actor.client;
        msg!("audit-source", entrance = self.actor.entrance, has_client = !client.is_empty(), client = client)
    }
}
