//! Signing in to the web view: one-time links, and the sessions that they become. Only hashes are
//! stored.

use anyhow::Result;

use crate::{
    accounting::audit::{Actor, AuditAction, Entrance},
    security::secrets,
    store::{
        Conn, Tx,
        ids::{PersonId, SessionId},
    },
    team::Person,
    text,
    time::clock::{DAY, MINUTE, Timestamp},
};

pub const LINK_MINUTES: u32 = 10;
pub const SESSION_DAYS: u32 = 30;
/// The length of a [`secrets::token`].
const NONCE_LENGTH: usize = 32;

/// A person who is signed in to the web view. It is built only from a session's token, and
/// approving takes one.
pub struct Reviewer {
    person: Person,
    session: WebSession,
}

/// One browser in which a person is signed in.
#[derive(sqlx::FromRow)]
pub struct WebSession {
    pub id: SessionId,
    person_id: PersonId,
    pub client: String,
    pub created_at: Timestamp,
}

/// A link that has not been used.
#[derive(sqlx::FromRow)]
pub struct LoginLink {
    pub person_id: PersonId,
    /// Where it leads.
    pub page: String,
    /// It was made on the hub's own machine.
    pub by_host: bool,
}

impl LoginLink {
    /// Stores the link, and returns its path.
    pub async fn issue(self, tx: &mut Tx) -> Result<String> {
        let token = secrets::token();
        const INSERT: &str = "INSERT INTO logins (token_hash, person_id, page, by_host,
            created_at) VALUES ($token_hash, $person_id, $page, $by_host, $now)";
        sql!(
            INSERT,
            token_hash = text::digest(&token),
            person_id = self.person_id,
            page = self.page,
            by_host = self.by_host,
            now = tx.now
        )
        .run(tx)
        .await?;
        Ok(format!("login/{token}"))
    }

    /// Looking spends nothing, so a link survives its preview.
    pub async fn find(conn: &mut Conn, token: &str) -> Result<Option<LoginLink>> {
        const SELECT: &str = "SELECT * FROM logins WHERE token_hash = $1 AND created_at > $2
            AND person_id IN (SELECT id FROM people WHERE NOT removed)";
        sql!(
            SELECT,
            text::digest(token),
            conn.now - MINUTE * LINK_MINUTES
        )
        .optional(conn)
        .await
    }

    pub async fn spend(tx: &mut Tx, token: &str) -> Result<Option<LoginLink>> {
        let login = LoginLink::find(tx, token).await?;
        sql!(
            "DELETE FROM logins WHERE token_hash = $1",
            text::digest(token)
        )
        .run(tx)
        .await?;
        Ok(login)
    }

    /// Signs the link's person in. `token` is what their browser will present.
    pub async fn open_session(&self, tx: &mut Tx, token: &str, client: &str) -> Result<()> {
        const INSERT: &str = "INSERT INTO sessions (token_hash, person_id, client, by_host,
            created_at) VALUES ($token_hash, $person_id, $client, $by_host, $now)";
        sql!(
            INSERT,
            token_hash = text::digest(token),
            person_id = self.person_id,
            client = client,
            by_host = self.by_host,
            now = tx.now
        )
        .run(tx)
        .await?;
        let reviewer = Reviewer::with_token(tx, token)
            .await?
            .ok_or(msg!("person-gone"))?;
        reviewer.actor().record(tx, AuditAction::SignedIn, "").await
    }
}

impl Reviewer {
    pub async fn with_token(conn: &mut Conn, token: &str) -> Result<Option<Reviewer>> {
        let select = sql!(
            "SELECT * FROM sessions WHERE token_hash = $1 AND created_at > $2",
            text::digest(token),
            conn.now - DAY * SESSION_DAYS
        );
        let Some(session) = select.optional::<WebSession>(conn).await? else {
            return Ok(None);
        };
        let person = Person::load(conn, session.person_id).await?;
        Ok((!person.removed).then_some(Reviewer { person, session }))
    }

    pub fn person(&self) -> &Person {
        &self.person
    }

    pub fn actor(&self) -> Actor {
        self.person.actor(Entrance::Web, &self.session.client)
    }

    pub async fn sign_out(&self, tx: &mut Tx) -> Result<()> {
        revoke(tx, &self.actor(), self.person.id, Some(self.session.id)).await
    }
}

/// The token of the session that a link becomes. `nonce` is a secret of the one page on which the
/// link was opened, so that page comes to the same session however often it is sent, and nobody who
/// has only the link does.
pub fn token_from(link: &str, nonce: &str) -> String {
    if nonce.len() < NONCE_LENGTH {
        secrets::token()
    } else {
        text::digest(&format!("session {link} {nonce}"))[..32].into()
    }
}

/// Whether a session with this token has begun within the life of a link.
pub async fn has_just_begun(conn: &mut Conn, token: &str) -> Result<bool> {
    let reviewer = Reviewer::with_token(conn, token).await?;
    Ok(reviewer
        .is_some_and(|reviewer| reviewer.session.created_at > conn.now - MINUTE * LINK_MINUTES))
}

/// Where signing in leads: to the card with this id, to a page for `p` and an id, or else to the
/// queue.
pub fn page_of(word: &str) -> String {
    if let Ok(card) = word.parse::<i64>() {
        return format!("decisions/{card}");
    }
    if let Some(Ok(page)) = word.strip_prefix('p').map(str::parse::<i64>) {
        return format!("pages/{page}");
    }
    "decisions".into()
}

/// A person's sessions, newest first.
pub async fn of(conn: &mut Conn, person: PersonId) -> Result<Vec<WebSession>> {
    const SELECT: &str =
        "SELECT * FROM sessions WHERE person_id = $1 AND created_at > $2 ORDER BY id DESC";
    sql!(SELECT, person, conn.now - DAY * SESSION_DAYS)
        .all(conn)
        .await
}

/// Ends one of a person's sessions, or all of them with their unused links.
pub async fn revoke(
    tx: &mut Tx,
    by: &Actor,
    person: PersonId,
    only: Option<SessionId>,
) -> Result<()> {
    let delete = sql!(
        "DELETE FROM sessions WHERE person_id = $1 AND ($2 IS NULL OR id = $2) RETURNING client",
        person,
        only
    );
    let clients: Vec<String> = delete.column(tx).await?;
    if only.is_none() {
        sql!("DELETE FROM logins WHERE person_id = $1", person)
            .run(tx)
            .await?;
    }

    if !clients.is_empty() {
        by.record(tx, AuditAction::SignedOut, &clients.join(", "))
            .await?;
    }
    Ok(())
}

/// Ends the links and sessions that began in Telegram.
pub async fn keep_only_hosts(tx: &mut Tx) -> Result<()> {
    sql!("DELETE FROM logins WHERE NOT by_host").run(tx).await?;
    sql!("DELETE FROM sessions WHERE NOT by_host")
        .run(tx)
        .await
        .map(drop)
}

pub async fn expire(tx: &mut Tx) -> Result<()> {
    sql!(
        "DELETE FROM logins WHERE created_at <= $1",
        tx.now - MINUTE * LINK_MINUTES
    )
    .run(tx)
    .await?;
    sql!(
        "DELETE FROM sessions WHERE created_at <= $1",
        tx.now - DAY * SESSION_DAYS
    )
    .run(tx)
    .await
    .map(drop)
}
