//! Reading the ledger: a period's sums, broken down one way. Every row is in exactly one group, so a breakdown sums
//! to its total.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{Datelike, NaiveDate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Moment,
    ids::{AgentId, ComputerId, FleetId},
    ledger::{self, Sums},
    locale::Msg,
    store::Conn,
};

text_enum! {
    #[derive(Default, JsonSchema, strum::EnumIter)]
    pub enum Period { #[serde(rename = "24h")] #[strum(serialize = "hours")] Hours, Today, #[default] Week, Month }
}

text_enum! {
    #[derive(Default, JsonSchema, strum::EnumIter)]
    pub enum By { #[default] Agent, Owner, Computer, Label, Kind, Model }
}

/// Whose rows are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whose {
    #[default]
    All,
    Fleet(FleetId),
    Computer(ComputerId),
    Agent(AgentId),
}

/// The ledger's slots from this one on.
#[derive(Clone, Copy)]
pub struct Since {
    pub hourly: bool,
    pub slot: i64,
}

impl Period {
    /// A week is seven days with today, and a month is the calendar's.
    pub fn since(self, today: NaiveDate, now: Moment) -> Since {
        match self {
            Period::Hours => Since { hourly: true, slot: ledger::hour(ledger::day_ago(now)) },
            Period::Today => Since::days(today, 1),
            Period::Week => Since::days(today, 7),
            Period::Month => Since::days(today, today.day().into()),
        }
    }

    pub fn label(self) -> Msg {
        msg!("period", period = self)
    }
}

pub async fn today(conn: &mut Conn) -> Result<NaiveDate> {
    Ok(conn.now.local(ledger::zone(conn).await?).date_naive())
}

macro_rules! grouped_by {
    ($key:literal) => {
        concat!(
            "SELECT CAST(", $key, " AS TEXT) AS name, CAST(sum(calls) AS BIGINT) AS calls, CAST(sum(cost) AS BIGINT) AS cost, CAST(sum(tokens) AS BIGINT) AS tokens,
                CAST(sum(unpriced) AS BIGINT) AS unpriced, CAST(sum(unpriced_tokens) AS BIGINT) AS unpriced_tokens,
                CAST(sum(done) AS BIGINT) AS done, CAST(sum(failed) AS BIGINT) AS failed
            FROM ledger WHERE hourly = $1 AND slot >= $2 AND ($3 IS NULL OR agent_id = $3) AND ($4 IS NULL OR computer_id = $4)
                AND ($5 IS NULL OR agent_id IN (SELECT agent_id FROM fleet_members WHERE fleet_id = $5)) GROUP BY ", $key
        )
    };
}

#[derive(sqlx::FromRow)]
pub struct Group {
    pub name: String,
    #[sqlx(flatten)]
    pub sums: Sums,
}

impl Since {
    pub fn days(today: NaiveDate, count: i64) -> Since {
        Since { hourly: false, slot: ledger::day(today) - count + 1 }
    }

    async fn groups(self, conn: &mut Conn, query: &'static str, whose: Whose) -> Result<Vec<Group>> {
        let (agent, computer, fleet) = match whose {
            Whose::All => (None, None, None),
            Whose::Agent(id) => (Some(id), None, None),
            Whose::Computer(id) => (None, Some(id), None),
            Whose::Fleet(id) => (None, None, Some(id)),
        };
        sql!(query, self.hourly, self.slot, agent, computer, fleet).all(conn).await
    }

    async fn numbered(self, conn: &mut Conn, query: &'static str, whose: Whose) -> Result<BTreeMap<i64, Sums>> {
        self.groups(conn, query, whose).await?.into_iter().map(|group| Ok((group.name.parse()?, group.sums))).collect()
    }

    /// A slot with nothing in it is left out.
    pub async fn by_slot(self, conn: &mut Conn, whose: Whose) -> Result<BTreeMap<i64, Sums>> {
        self.numbered(conn, grouped_by!("slot"), whose).await
    }

    pub async fn by_agent(self, conn: &mut Conn) -> Result<BTreeMap<i64, Sums>> {
        self.numbered(conn, grouped_by!("agent_id"), Whose::All).await
    }

    /// The groups are named by the ledger's own keys. An owner and a label are found through the agent.
    pub(super) async fn by(self, conn: &mut Conn, by: By) -> Result<Vec<Group>> {
        let query = match by {
            By::Agent | By::Owner | By::Label => grouped_by!("agent_id"),
            By::Computer => grouped_by!("computer_id"),
            By::Kind => grouped_by!("kind"),
            By::Model => grouped_by!("model"),
        };
        self.groups(conn, query, Whose::All).await
    }

    /// What was spent on chats, speech and embeddings, which no run counts.
    pub async fn on_chat(self, conn: &mut Conn) -> Result<Sums> {
        let select = "SELECT CAST(coalesce(sum(cost), 0) AS BIGINT), CAST(coalesce(sum(tokens), 0) AS BIGINT) FROM ledger WHERE hourly = $1 AND slot >= $2 AND kind IN ('chat', 'speech', 'embedding')";
        sql!(select, self.hourly, self.slot).one(conn).await.map(|(cost, tokens)| Sums {
            cost,
            tokens,
            ..Sums::default()
        })
    }
}

/// Today and the week before it, which [`usual`] is reckoned from.
pub async fn recent_days(conn: &mut Conn, today: NaiveDate) -> Result<BTreeMap<i64, Sums>> {
    Since::days(today, 8).by_slot(conn, Whose::All).await
}

/// The mean of a day over the week before today, from the first day that has anything. `None` with no such day.
pub fn usual(days: &BTreeMap<i64, Sums>, today: NaiveDate, pick: fn(&Sums) -> i64) -> Option<i64> {
    let before = days.range(ledger::day(today) - 7..ledger::day(today));
    let count = ledger::day(today) - before.clone().next()?.0;
    Some((before.map(|(_, sums)| pick(sums)).sum::<i64>() + count / 2) / count)
}

/// Past twice the usual, and by more than a trifle.
pub fn is_unusual(amount: i64, usual: Option<i64>, trifle: i64) -> bool {
    usual.is_some_and(|usual| amount > (usual * 2).max(usual + trifle))
}
