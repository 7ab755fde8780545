//! Agents, and the keys with which external ones call the Agent API. Only a key's hash is stored.

use anyhow::Result;

use super::{AgentProfile, Person, ReportedState, Team};
use crate::{
    accounting::audit::{Actor, AuditAction, Entrance},
    display::card::ListPage,
    security::secrets,
    store::{
        Conn, Json, Tx,
        ids::{AgentId, KeyId, PersonId, ProjectId},
    },
    text,
    time::clock::Timestamp,
};

const MAX_NAME: usize = 40;
const MAX_OWN_AGENTS: usize = 200;

impl AgentId {
    /// The hub's own assistant, which every hub starts with.
    pub const ASSISTANT: AgentId = AgentId(1);
}

/// One of the hub's own agents, or an external one that calls the Agent API.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    /// Who gets an external agent's entries.
    pub owner_id: Option<PersonId>,
    pub external: bool,
    pub seen_at: Option<Timestamp>,
    /// How often it has promised a heartbeat.
    pub beat_ms: Option<i64>,
    pub signal: Option<Json<ReportedState>>,
    /// The one project of an editor's agent, which is connected over MCP.
    pub project_id: Option<ProjectId>,
    /// Whether an editor's agent may propose changes in its project.
    pub may_edit: bool,
    pub profile: Json<AgentProfile>,
    /// It has been removed. Its row stays for what it did.
    pub retired: bool,
}

/// What is known of a key after it has been shown once.
#[derive(sqlx::FromRow)]
pub struct AgentKey {
    pub id: KeyId,
    pub agent_id: AgentId,
    /// Its last characters, by which a person can tell it.
    pub ending: String,
    pub created_at: Timestamp,
}

impl Agent {
    pub async fn load(conn: &mut Conn, id: AgentId) -> Result<Agent> {
        sql!("SELECT * FROM agents WHERE id = $1", id)
            .one(conn)
            .await
    }

    pub async fn maybe(conn: &mut Conn, id: Option<AgentId>) -> Result<Option<Agent>> {
        sql!("SELECT * FROM agents WHERE id = $1", id)
            .optional(conn)
            .await
    }

    pub async fn named(conn: &mut Conn, name: &str) -> Result<Option<Agent>> {
        sql!(
            "SELECT * FROM agents WHERE folded = $1 AND NOT retired",
            text::fold(name.trim())
        )
        .optional(conn)
        .await
    }

    pub async fn with_key(conn: &mut Conn, key: &str) -> Result<Option<Agent>> {
        const SELECT: &str = "SELECT * FROM agents WHERE id = (SELECT agent_id FROM agent_keys
            WHERE token_hash = $1)";
        sql!(SELECT, text::digest(key)).optional(conn).await
    }

    pub async fn list(conn: &mut Conn, page: i64) -> Result<(ListPage, Vec<Agent>)> {
        let count = sql!("SELECT count(*) FROM agents WHERE NOT retired");
        let page = ListPage::of(page, count.value(conn).await?);
        let rows = sql!(
            "SELECT * FROM agents WHERE NOT retired ORDER BY id LIMIT $1 OFFSET $2",
            ListPage::SIZE,
            page.offset()
        );
        Ok((page, rows.all(conn).await?))
    }

    /// A name is one word, so that commands can take it.
    pub fn checked_name(name: &str) -> Result<&str> {
        let name = name.trim();
        let is_allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if !(1..=MAX_NAME).contains(&name.chars().count()) || !name.chars().all(is_allowed) {
            refuse!("agent-name-wrong", limit = MAX_NAME);
        }
        Ok(name)
    }

    /// Adds one of the hub's own agents. A name that was retired comes back as a new agent with the
    /// old one's history.
    pub async fn create(tx: &mut Tx, owner: &Person, name: &str) -> Result<Agent> {
        let name = Agent::checked_name(name)?;
        let team = Team::load(tx).await?;
        if team.agents.len() >= MAX_OWN_AGENTS {
            refuse!("agents-too-many", limit = MAX_OWN_AGENTS);
        }
        let upsert = sql!(
            "INSERT INTO agents (name, folded, owner_id, external, created_at)
             VALUES ($name, $folded, $owner_id, FALSE, $now) ON CONFLICT (folded) DO UPDATE
             SET name = $name, owner_id = $owner_id, external = FALSE, retired = FALSE,
             profile = '{}'
             WHERE agents.retired AND agents.project_id IS NULL RETURNING *",
            name = name,
            folded = text::fold(name),
            owner_id = owner.id,
            now = tx.now
        );
        let agent = upsert.optional(tx).await?;
        Ok(agent.ok_or(msg!("agent-name-taken", name = name))?)
    }

    /// Registers the agent if it is new. Whoever makes the key owns the agent.
    pub async fn make_key(tx: &mut Tx, by: &Actor, name: &str) -> Result<(Agent, String)> {
        let name = Agent::checked_name(name)?;
        let upsert = sql!(
            "INSERT INTO agents (name, folded, owner_id, external, created_at)
             VALUES ($name, $folded, $owner_id, TRUE, $now) ON CONFLICT (folded) DO UPDATE
             SET owner_id = $owner_id, retired = FALSE, external = TRUE
             WHERE (agents.external OR agents.retired) AND agents.project_id IS NULL RETURNING *",
            name = name,
            folded = text::fold(name),
            owner_id = by.person_id,
            now = tx.now
        );
        let agent: Agent = upsert
            .optional(tx)
            .await?
            .ok_or(msg!("agent-is-own", name = name))?;
        let key = secrets::key();
        const INSERT: &str = "INSERT INTO agent_keys (agent_id, token_hash, ending, created_at)
            VALUES ($agent_id, $token_hash, $ending, $now)";
        sql!(
            INSERT,
            agent_id = agent.id,
            token_hash = text::digest(&key),
            ending = ending(&key),
            now = tx.now
        )
        .run(tx)
        .await?;
        let detail = format!("{} …{}", agent.name, ending(&key));
        by.record(tx, AuditAction::MadeKey, &detail).await?;
        Ok((agent, key))
    }

    pub async fn keys(&self, conn: &mut Conn) -> Result<Vec<AgentKey>> {
        sql!(
            "SELECT * FROM agent_keys WHERE agent_id = $1 ORDER BY id",
            self.id
        )
        .all(conn)
        .await
    }

    pub async fn revoke(&self, tx: &mut Tx, by: &Actor, key: KeyId) -> Result<()> {
        let delete = sql!(
            "DELETE FROM agent_keys WHERE id = $1 AND agent_id = $2 RETURNING ending",
            key,
            self.id
        );
        let ending: String = delete.column(tx).await?.pop().ok_or(msg!("button-stale"))?;
        let detail = format!("{} …{ending}", self.name);
        by.record(tx, AuditAction::RevokedKey, &detail).await
    }

    /// Revokes every key of the agent, and returns how many it had.
    pub async fn revoke_all(&self, tx: &mut Tx, by: &Actor) -> Result<usize> {
        let keys = self.keys(tx).await?;
        for key in &keys {
            self.revoke(tx, by, key.id).await?;
        }
        Ok(keys.len())
    }

    /// A person's agents that have a key to a project, newest first.
    pub async fn connected_to(
        conn: &mut Conn,
        project: ProjectId,
        owner: PersonId,
    ) -> Result<Vec<Agent>> {
        const SELECT: &str = "SELECT * FROM agents WHERE project_id = $1 AND owner_id = $2
            AND id IN (SELECT agent_id FROM agent_keys) ORDER BY id DESC";
        sql!(SELECT, project, owner).all(conn).await
    }

    /// Gives a person's agents to another. An editor's agent has its person's rights, so its key
    /// ends with them.
    pub async fn transfer_ownership(tx: &mut Tx, from: PersonId, to: PersonId) -> Result<()> {
        sql!(
            "DELETE FROM agent_keys WHERE agent_id IN (SELECT id FROM agents
            WHERE owner_id = $1 AND project_id IS NOT NULL)",
            from
        )
        .run(tx)
        .await?;
        sql!(
            "UPDATE agents SET owner_id = $2 WHERE owner_id = $1",
            from,
            to
        )
        .run(tx)
        .await
        .map(drop)
    }

    /// The agent as it appears in the audit log when it calls with this key.
    pub fn actor(&self, key: &str, client: &str) -> Actor {
        let client = format!("…{} {client}", ending(key));
        Actor {
            person_id: self.owner_id,
            name: self.name.clone(),
            entrance: Entrance::Api,
            client,
        }
    }
}

fn ending(key: &str) -> &str {
    &key[key.floor_char_boundary(key.len().saturating_sub(4))..]
}
