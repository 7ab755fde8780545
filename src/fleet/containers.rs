//! Agents that are tied to containers: what is known of each, and the orders to stop or restart
//! them.

use std::collections::HashMap;

use anyhow::Result;

use super::{control::note_restart, state::ContainerState};
use crate::{
    attention::Chat,
    display::card::Card,
    store::{
        Conn, Job, Json, Tx,
        ids::{AgentId, ChatId, ComputerId},
    },
    team::{Agent, AgentProfile},
};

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
        sql!(r#"SELECT id, profile, container FROM agents WHERE profile LIKE '%"container":"%' AND NOT retired"#)
            .all(conn)
            .await
    }

    pub fn computer(&self) -> ComputerId {
        self.profile.computer.unwrap_or(ComputerId::HUB)
    }

    /// What is known after a look at its computer, which may have given no listing, if that is
    /// news.
    pub fn after(&self, listing: Option<&ContainerStates>) -> Option<AgentContainer> {
        let container = match listing
            .map(|listing| listing.get(self.profile.container.as_deref().unwrap_or_default()))
        {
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
    pub async fn doubt_all(tx: &mut Tx) -> Result<()> {
        sql!("UPDATE agents SET container = NULL WHERE container <> 'missing'")
            .run(tx)
            .await
            .map(drop)
    }
}

#[derive(sqlx::FromRow)]
pub struct ContainerOrder {
    id: i64,
    pub agent_id: AgentId,
    chat_id: ChatId,
    /// Otherwise it stops.
    pub restarts: bool,
    /// A hub went down while it was carrying this out.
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

    /// With the last of a chat's, it hears of them all.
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
            _ => None,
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
        let outcomes: Vec<Option<String>> = sql!(
            "SELECT outcome FROM container_orders WHERE chat_id = $1 ORDER BY id",
            chat.id
        )
        .column(tx)
        .await?;
        if let Some(lines) = outcomes
            .into_iter()
            .collect::<Option<Vec<String>>>()
            .filter(|lines| !lines.is_empty())
        {
            sql!("DELETE FROM container_orders WHERE chat_id = $1", chat.id)
                .run(tx)
                .await?;
            chat.send(tx, Card::new(lines.join("\n"))).await?;
        }
        Ok(())
    }
}
