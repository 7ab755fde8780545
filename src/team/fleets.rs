//! Fleets: named groups of agents, across computers.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::{
    accounting::audit::{Actor, AuditAction},
    store::{
        Conn, Tx,
        ids::{AgentId, FleetId},
    },
    text,
};

/// A named group of agents.
#[derive(Clone, Debug, Serialize, Deserialize, sqlx::FromRow)]
pub struct Fleet {
    pub id: FleetId,
    pub name: String,
}

impl Fleet {
    pub async fn all(conn: &mut Conn) -> Result<Vec<Fleet>> {
        sql!("SELECT * FROM fleets ORDER BY folded").all(conn).await
    }

    pub async fn load(conn: &mut Conn, id: FleetId) -> Result<Fleet> {
        let select = sql!("SELECT * FROM fleets WHERE id = $1", id);
        Ok(select.optional(conn).await?.ok_or(msg!("fleet-gone"))?)
    }

    pub async fn named(conn: &mut Conn, name: &str) -> Result<Option<Fleet>> {
        sql!(
            "SELECT * FROM fleets WHERE folded = $1",
            text::fold(name.trim())
        )
        .optional(conn)
        .await
    }

    /// Creates a fleet or, with `id`, renames that one.
    pub async fn create_or_rename(
        tx: &mut Tx,
        by: &Actor,
        id: Option<FleetId>,
        name: &str,
    ) -> Result<Fleet> {
        let name = Agent::checked_name(name)?;
        let namesake = Fleet::named(tx, name).await?;
        if namesake.is_some_and(|other| Some(other.id) != id) {
            refuse!("agent-name-taken", name = name);
        }
        by.record(tx, AuditAction::ChangedFleet, name).await?;
        let write = match id {
            Some(id) => {
                sql!(
                    "UPDATE fleets SET name = $1, folded = $2 WHERE id = $3 RETURNING *",
                    name,
                    text::fold(name),
                    id
                )
            }
            None => sql!(
                "INSERT INTO fleets (name, folded) VALUES ($1, $2) RETURNING *",
                name,
                text::fold(name)
            ),
        };
        Ok(write.optional(tx).await?.ok_or(msg!("fleet-gone"))?)
    }

    pub async fn members(&self, conn: &mut Conn) -> Result<Vec<AgentId>> {
        sql!(
            "SELECT agent_id FROM fleet_members WHERE fleet_id = $1",
            self.id
        )
        .column(conn)
        .await
    }

    /// Adds the agent to the fleet, or takes it out.
    pub async fn set_member(
        &self,
        tx: &mut Tx,
        by: &Actor,
        agent: AgentId,
        joins: bool,
    ) -> Result<()> {
        const JOIN: &str = "INSERT INTO fleet_members (fleet_id, agent_id) SELECT id, $2
            FROM fleets WHERE id = $1 ON CONFLICT DO NOTHING";
        const LEAVE: &str = "DELETE FROM fleet_members WHERE fleet_id = $1 AND agent_id = $2";
        let write = if joins {
            sql!(JOIN, self.id, agent)
        } else {
            sql!(LEAVE, self.id, agent)
        };
        write.run(tx).await?;
        let name = Agent::load(tx, agent).await?.name;
        let sign = if joins { '+' } else { '−' };
        let detail = format!("{} {sign}{name}", self.name);
        by.record(tx, AuditAction::ChangedFleet, &detail).await
    }

    pub async fn delete(&self, tx: &mut Tx, by: &Actor) -> Result<()> {
        sql!("DELETE FROM fleets WHERE id = $1", self.id)
            .run(tx)
            .await?;
        by.record(tx, AuditAction::Removed, &self.name).await
    }
}
