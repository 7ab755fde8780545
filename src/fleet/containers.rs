//! Agents that are tied to containers: what is known of each, and the orders to stop or restart
//! them.

use std::collections::HashMap;

use anyhow::Result;

use super::state::ContainerState;
use crate::{
    attention::Chat,
    display::card::Card,
    store::{
        Conn, Job, Json, Tx,
        ids::{AgentId, ChatId, ComputerId},
    },
    team::{Agent, AgentProfile},
};

/// An agent that is tied to a container, and what was last seen of that container.
#[derive(sqlx::FromRow)]
pub struct AgentContainer {
    id: AgentId,
    profile: Json<AgentProfile>,
    container: Option<ContainerState>,
}

/// Whether each container of one computer runs, by its name.
pub type ContainerStates = HashMap<String, bool>;

impl AgentContainer {
    pub async fn all(conn: &mut Conn) -> Result<Vec<AgentContainer>> {
        const SELECT: &str = r#"SELECT id, profile, container FROM agents
            WHERE profile LIKE '%"container":"%' AND NOT retired"#;
        sql!(SELECT).all(conn).await
    }

    pub fn computer(&self) -> ComputerId {
        self.profile.computer.unwrap_or(ComputerId::HUB)
    }

    /// The row as it stands after a look at its computer, which may have given no listing. `None`
    /// when nothing has changed.
    pub fn changed_by(&self, listing: Option<&ContainerStates>) -> Option<AgentContainer> {
        let name = self.profile.container.as_deref().unwrap_or_default();
        let container = match listing.map(|listing| listing.get(name)) {
            None => self
                .container
                .filter(|before| *before == ContainerState::Missing),
            Some(None) => Some(ContainerState::Missing),
            Some(Some(true)) => Some(ContainerState::Running),
            Some(Some(false)) => Some(ContainerState::Stopped),
        };
        (container != self.container).then(|| AgentContainer {
            id: self.id,
            profile: self.profile.clone(),
            container,
        })
    }

    pub async fn save(&self, tx: &mut Tx) -> Result<()> {
        const UPDATE: &str =
            "UPDATE agents SET container = $2, idle_since = coalesce(idle_since, $3)
             WHERE id = $1";
        sql!(UPDATE, self.id, self.container, tx.now)
            .run(tx)
            .await
            .map(drop)
    }

    /// What was seen before the hub began listening is evidence of nothing.
    pub async fn forget_states(tx: &mut Tx) -> Result<()> {
        sql!("UPDATE agents SET container = NULL WHERE container <> 'missing'")
            .run(tx)
            .await
            .map(drop)
    }
}

/// A person's order to stop or restart an agent's container, which a job carries out.
#[derive(sqlx::FromRow)]
pub struct ContainerOrder {
    id: i64,
    pub agent_id: AgentId,
    chat_id: ChatId,
    /// Whether the container is restarted, and not stopped.
    pub restarts: bool,
    /// Whether a hub went down while it was carrying this out.
    pub begun: bool,
}

text_enum! { pub enum ContainerOutcome { Stopped, Restarted, Away, Unknown, Failed } }

impl ContainerOrder {
    pub(super) async fn give(tx: &mut Tx, by: &Chat, agent: &Agent, restarts: bool) -> Result<()> {
        const INSERT: &str =
            "INSERT INTO container_orders (agent_id, chat_id, restarts) VALUES ($1, $2, $3)";
        sql!(INSERT, agent.id, by.id, restarts).run(tx).await?;
        tx.enqueue(Job::Containers).await
    }

    pub async fn next(conn: &mut Conn) -> Result<Option<ContainerOrder>> {
        sql!("SELECT * FROM container_orders WHERE outcome IS NULL ORDER BY id LIMIT 1")
            .optional(conn)
            .await
    }

    pub async fn begin(&self, tx: &mut Tx) -> Result<()> {
        sql!(
            "UPDATE container_orders SET begun = TRUE WHERE id = $1",
            self.id
        )
        .run(tx)
        .await
        .map(drop)
    }

    /// Records the outcome. A chat hears of all its orders together, once the last is settled.
    pub async fn settle(
        &self,
        tx: &mut Tx,
        agent: &Agent,
        outcome: ContainerOutcome,
        cause: String,
    ) -> Result<()> {
        let known = match outcome {
            ContainerOutcome::Restarted => Some(ContainerState::Running),
            ContainerOutcome::Stopped => Some(ContainerState::Stopped),
            ContainerOutcome::Away | ContainerOutcome::Unknown | ContainerOutcome::Failed => None,
        };
        sql!(
            "UPDATE agents SET container = coalesce($2, container) WHERE id = $1",
            agent.id,
            known
        )
        .run(tx)
        .await?;
        if self.restarts {
            note_restart(tx, agent.id).await?;
        }
        let chat = Chat::load(tx, self.chat_id).await?;
        let container = agent.profile.container.clone().unwrap_or_default();
        let line = msg!(
            "container-outcome",
            name = agent.label(),
            container = container,
            how = outcome,
            cause = cause
        );
        sql!(
            "UPDATE container_orders SET outcome = $2 WHERE id = $1",
            self.id,
            line.markdown(chat.language())
        )
        .run(tx)
        .await?;
        report_if_all_settled(tx, &chat).await
    }
}

async fn report_if_all_settled(tx: &mut Tx, chat: &Chat) -> Result<()> {
    const OUTCOMES: &str = "SELECT outcome FROM container_orders WHERE chat_id = $1 ORDER BY id";
    let outcomes: Vec<Option<String>> = sql!(OUTCOMES, chat.id).column(tx).await?;
    if outcomes.is_empty() || outcomes.contains(&None) {
        return Ok(());
    }
    let lines: Vec<String> = outcomes.into_iter().flatten().collect();
    sql!("DELETE FROM container_orders WHERE chat_id = $1", chat.id)
        .run(tx)
        .await?;
    chat.send(tx, Card::new(lines.join("\n"))).await?;
    Ok(())
}

/// Records that the agent is restarting, so that its silence until now proves nothing.
pub(super) async fn note_restart(tx: &mut Tx, agent: AgentId) -> Result<()> {
    const UPDATE: &str = "UPDATE agents SET restarted_at = $2 WHERE id = $1";
    sql!(UPDATE, agent, tx.now).run(tx).await?;
    Ok(())
}
