//! Reading the ledger: a period's sums, broken down one way. Every row is in exactly one group, so a breakdown sums
//! to its total.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::{HOUR, Moment},
    ids::{AgentId, ComputerId, FleetId},
    ledger::{self, Sums},
    locale::{Arg, Language, Msg},
    store::{Conn, Json},
    team::{Computer, Profile},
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

    /// What was spent in chats, which no run counts.
    pub async fn on_chat(self, conn: &mut Conn) -> Result<Sums> {
        let select = "SELECT CAST(coalesce(sum(cost), 0) AS BIGINT), CAST(coalesce(sum(tokens), 0) AS BIGINT) FROM ledger WHERE hourly = $1 AND slot >= $2 AND kind = 'chat'";
        sql!(select, self.hourly, self.slot).one(conn).await.map(|(cost, tokens)| Sums {
            cost,
            tokens,
            ..Sums::default()
        })
    }

    /// Groups are named in this language. An agent with several labels counts under that combination.
    pub async fn broken_down(self, conn: &mut Conn, by: By, language: Language) -> Result<Vec<Group>> {
        let query = match by {
            By::Agent | By::Owner | By::Label => grouped_by!("agent_id"),
            By::Computer => grouped_by!("computer_id"),
            By::Kind => grouped_by!("kind"),
            By::Model => grouped_by!("model"),
        };
        let (names, mut merged) = (Names::read(conn, language).await?, BTreeMap::<String, Vec<Sums>>::new());
        for Group { name, sums } in self.groups(conn, query, Whose::All).await? {
            merged.entry(names.of(by, &name)).or_default().push(sums);
        }
        Ok(merged.into_iter().map(|(name, sums)| Group { name, sums: sums.into_iter().sum() }).collect())
    }

    /// A row for each day, agent, computer, kind and model.
    pub async fn csv(self, conn: &mut Conn, language: Language) -> Result<Vec<u8>> {
        let names = Names::read(conn, language).await?;
        let select = "SELECT slot, CAST(agent_id AS TEXT), CAST(computer_id AS TEXT), kind, model, calls, tokens, cost, unpriced, unpriced_tokens
            FROM ledger WHERE hourly = $1 AND slot >= $2 AND calls > 0 ORDER BY slot, agent_id";
        // The mark tells a spreadsheet the encoding, and the apostrophe keeps it from reading a name as a formula.
        let mut file = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
        let inert =
            |text: String| if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text };
        file.write_record([
            "from",
            "agent",
            "owner",
            "labels",
            "computer",
            "kind",
            "model",
            "calls",
            "tokens",
            "cost_usd",
            "unpriced_calls",
            "unpriced_tokens",
        ])?;
        type Row = (i64, String, String, String, String, i64, i64, i64, i64, i64);
        for (slot, agent, computer, kind, model, calls, tokens, cost, unpriced, unpriced_tokens) in
            sql!(select, self.hourly, self.slot).all::<Row>(conn).await?
        {
            let from = if self.hourly {
                (Moment(0) + HOUR * slot as u32).local(Tz::UTC).to_rfc3339()
            } else {
                ledger::date(slot).to_string()
            };
            let words = [
                names.of(By::Agent, &agent),
                names.of(By::Owner, &agent),
                names.of(By::Label, &agent),
                names.of(By::Computer, &computer),
                kind,
                model,
            ];
            let numbers = [
                calls.to_string(),
                tokens.to_string(),
                if unpriced == calls { String::new() } else { format!("{}.{:06}", cost / 1_000_000, cost % 1_000_000) },
                unpriced.to_string(),
                unpriced_tokens.to_string(),
            ];
            file.write_record([from].into_iter().chain(words.map(inert)).chain(numbers))?;
        }
        Ok(file.into_inner()?)
    }
}

struct Names {
    /// Each agent's name, owner and labels.
    agents: HashMap<i64, (String, Option<String>, Json<Profile>)>,
    computers: HashMap<i64, String>,
    language: Language,
}

impl Names {
    async fn read(conn: &mut Conn, language: Language) -> Result<Names> {
        let agents = sql!("SELECT id, name, (SELECT name FROM people WHERE people.id = owner_id), profile FROM agents")
            .all(conn)
            .await?;
        let mut computers: HashMap<i64, String> =
            sql!("SELECT id, name FROM computers").all(conn).await?.into_iter().collect();
        for id in [ComputerId::HUB, ComputerId::ELSEWHERE] {
            computers.insert(id.0, Computer::name_of(conn, id).await?.plain(language));
        }
        Ok(Names {
            agents: agents.into_iter().map(|(id, name, owner, profile)| (id, (name, owner, profile))).collect(),
            computers,
            language,
        })
    }

    fn of(&self, by: By, key: &str) -> String {
        let (id, agent) = (key.parse().unwrap_or(0), key.parse().ok().and_then(|id| self.agents.get(&id)));
        let name = match by {
            By::Agent => agent.map(|agent| agent.0.clone()),
            By::Owner => agent.and_then(|agent| agent.1.clone()),
            By::Label => agent.map(|agent| agent.2.labels.join(" + ")),
            By::Computer => self.computers.get(&id).cloned(),
            By::Kind => Some(msg!("ledger-kind", kind = Arg::Raw(key.into())).plain(self.language)),
            By::Model => Some(key.into()),
        };
        name.filter(|name| !name.is_empty()).unwrap_or_else(|| msg!("group-none").plain(self.language))
    }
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
