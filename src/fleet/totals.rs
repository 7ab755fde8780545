//! Reading the ledger: a period's sums, broken down one way. Every row is in exactly one group, so
//! a breakdown sums to its total.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{Datelike, NaiveDate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    accounting::ledger::{self, LedgerSums},
    store::{
        Conn, Sql,
        ids::{AgentId, ComputerId, FleetId},
    },
    team::{Agent, Computer, Fleet},
    time::clock::Timestamp,
    wording::locale::Msg,
};

text_enum! {
    #[derive(Default, JsonSchema, strum::EnumIter)]
    pub enum Period {
        #[serde(rename = "24h")]
        #[strum(serialize = "hours")]
        Hours,
        Today,
        #[default]
        Week,
        Month,
    }
}

text_enum! {
    #[derive(Default, JsonSchema, strum::EnumIter)]
    pub enum GroupBy { #[default] Agent, Owner, Computer, Label, Kind, Model }
}

/// The agents whose rows are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentFilter {
    #[default]
    All,
    Fleet(FleetId),
    Computer(ComputerId),
    Agent(AgentId),
}

/// The ledger's slots, which are hours or days, from this one on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SinceSlot {
    pub hourly: bool,
    pub slot: i64,
}

impl Period {
    /// A week is seven days with today, and a month is the calendar's.
    pub fn since(self, today: NaiveDate, now: Timestamp) -> SinceSlot {
        match self {
            Period::Hours => SinceSlot {
                hourly: true,
                slot: ledger::hour(ledger::day_ago(now)),
            },
            Period::Today => SinceSlot::days(today, 1),
            Period::Week => SinceSlot::days(today, 7),
            Period::Month => SinceSlot::days(today, today.day().into()),
        }
    }

    pub fn label(self) -> Msg {
        msg!("period", period = self)
    }

    /// The span that a chart of this period covers.
    pub fn chart_label(self) -> Msg {
        msg!("chart-span", period = self)
    }
}

impl GroupBy {
    pub fn label(self) -> Msg {
        msg!("group-by", by = self)
    }
}

impl AgentFilter {
    pub async fn name(self, conn: &mut Conn) -> Result<Msg> {
        let name = match self {
            AgentFilter::All => msg!("chart-everyone"),
            AgentFilter::Fleet(id) => msg!("as-is", text = Fleet::load(conn, id).await?.name),
            AgentFilter::Computer(id) => Computer::name_of(conn, id).await?,
            AgentFilter::Agent(id) => msg!("as-is", text = Agent::load(conn, id).await?.name),
        };
        Ok(name)
    }
}

/// Today's date in the ledger's time zone.
pub async fn today(conn: &mut Conn) -> Result<NaiveDate> {
    Ok(conn.now.local(ledger::zone(conn).await?).date_naive())
}

/// The statement that sums the ledger's rows by one of its columns.
macro_rules! grouped_by {
    ($key:literal, $since:expr, $agents:expr) => {{
        const SELECT: &str = concat!(
            "SELECT CAST(",
            $key,
            " AS TEXT) AS name, CAST(sum(calls) AS BIGINT) AS calls,
                CAST(sum(cost) AS BIGINT) AS cost, CAST(sum(tokens) AS BIGINT) AS tokens,
                CAST(sum(unpriced) AS BIGINT) AS unpriced,
                CAST(sum(unpriced_tokens) AS BIGINT) AS unpriced_tokens,
                CAST(sum(done) AS BIGINT) AS done, CAST(sum(failed) AS BIGINT) AS failed
            FROM ledger WHERE hourly = $hourly AND slot >= $slot
                AND ($agent IS NULL OR agent_id = $agent)
                AND ($computer IS NULL OR computer_id = $computer)
                AND ($fleet IS NULL
                    OR agent_id IN (SELECT agent_id FROM fleet_members WHERE fleet_id = $fleet))
            GROUP BY ",
            $key
        );
        let (agent, computer, fleet) = match $agents {
            AgentFilter::All => (None, None, None),
            AgentFilter::Agent(id) => (Some(id), None, None),
            AgentFilter::Computer(id) => (None, Some(id), None),
            AgentFilter::Fleet(id) => (None, None, Some(id)),
        };
        sql!(
            SELECT,
            hourly = $since.hourly,
            slot = $since.slot,
            agent = agent,
            computer = computer,
            fleet = fleet
        )
    }};
}

/// The sums of groups whose keys are numbers.
async fn by_number(conn: &mut Conn, select: Sql) -> Result<BTreeMap<i64, LedgerSums>> {
    let groups: Vec<GroupTotals> = select.all(conn).await?;
    groups
        .into_iter()
        .map(|group| Ok((group.name.parse()?, group.sums)))
        .collect()
}

/// The sums of one group of a breakdown.
#[derive(sqlx::FromRow)]
pub struct GroupTotals {
    pub name: String,
    #[sqlx(flatten)]
    pub sums: LedgerSums,
}

impl SinceSlot {
    /// This many days, ending with today.
    pub fn days(today: NaiveDate, count: i64) -> SinceSlot {
        SinceSlot {
            hourly: false,
            slot: ledger::day(today) - count + 1,
        }
    }

    pub async fn total(self, conn: &mut Conn, agents: AgentFilter) -> Result<LedgerSums> {
        Ok(self.by_slot(conn, agents).await?.into_values().sum())
    }

    /// The sums of each slot. One with nothing in it is left out.
    pub async fn by_slot(
        self,
        conn: &mut Conn,
        agents: AgentFilter,
    ) -> Result<BTreeMap<i64, LedgerSums>> {
        by_number(conn, grouped_by!("slot", self, agents)).await
    }

    pub async fn by_agent(self, conn: &mut Conn) -> Result<BTreeMap<i64, LedgerSums>> {
        by_number(conn, grouped_by!("agent_id", self, AgentFilter::All)).await
    }

    /// The groups are named by the ledger's own keys. An owner and a label are found through the
    /// agent.
    pub(super) async fn by_key(self, conn: &mut Conn, by: GroupBy) -> Result<Vec<GroupTotals>> {
        let query = match by {
            GroupBy::Agent | GroupBy::Owner | GroupBy::Label => {
                grouped_by!("agent_id", self, AgentFilter::All)
            }
            GroupBy::Computer => grouped_by!("computer_id", self, AgentFilter::All),
            GroupBy::Kind => grouped_by!("kind", self, AgentFilter::All),
            GroupBy::Model => grouped_by!("model", self, AgentFilter::All),
        };
        query.all(conn).await
    }

    /// What was spent on chats, speech and embeddings, which no run counts.
    pub async fn outside_runs(self, conn: &mut Conn) -> Result<LedgerSums> {
        const SELECT: &str = "SELECT CAST(coalesce(sum(cost), 0) AS BIGINT),
            CAST(coalesce(sum(tokens), 0) AS BIGINT) FROM ledger WHERE hourly = $1 AND slot >= $2
            AND kind IN ('chat', 'speech', 'embedding')";
        let (cost, tokens) = sql!(SELECT, self.hourly, self.slot).one(conn).await?;
        Ok(LedgerSums {
            cost,
            tokens,
            ..LedgerSums::default()
        })
    }
}

/// Today and the week before it, which [`usual`] is reckoned from.
pub async fn recent_days(conn: &mut Conn, today: NaiveDate) -> Result<BTreeMap<i64, LedgerSums>> {
    SinceSlot::days(today, 8)
        .by_slot(conn, AgentFilter::All)
        .await
}

/// The mean of a day over the week before today, from the first day that has anything. `None` with
/// no such day.
pub fn usual(
    days: &BTreeMap<i64, LedgerSums>,
    today: NaiveDate,
    pick: impl Fn(&LedgerSums) -> i64,
) -> Option<i64> {
    let before = days.range(ledger::day(today) - 7..ledger::day(today));
    let count = ledger::day(today) - before.clone().next()?.0;
    Some((before.map(|(_, sums)| pick(sums)).sum::<i64>() + count / 2) / count)
}

/// Whether the amount is past twice the usual, and past it by more than a trifle.
pub fn is_unusual(amount: i64, usual: Option<i64>, trifle: i64) -> bool {
    usual.is_some_and(|usual| amount > (usual * 2).max(usual + trifle))
}
