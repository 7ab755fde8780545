//! A period's sums under the names that a person knows: in groups, and as a spreadsheet.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use chrono_tz::Tz;

use super::totals::{GroupBy, GroupTotals, SinceSlot};
use crate::{
    accounting::ledger::{self, LedgerSums},
    store::{Conn, Json, ids::ComputerId},
    team::{AgentProfile, Computer},
    time::clock::{HOUR, Timestamp},
    wording::locale::{Arg, Language},
};

impl SinceSlot {
    /// Groups are named in this language. An agent with several labels counts under that
    /// combination.
    pub async fn broken_down(
        self,
        conn: &mut Conn,
        by: GroupBy,
        language: Language,
    ) -> Result<Vec<GroupTotals>> {
        let names = GroupNames::read(conn, language).await?;
        let mut merged = BTreeMap::<String, Vec<LedgerSums>>::new();
        for GroupTotals { name, sums } in self.by(conn, by).await? {
            merged.entry(names.of(by, &name)).or_default().push(sums);
        }
        Ok(merged
            .into_iter()
            .map(|(name, sums)| GroupTotals {
                name,
                sums: sums.into_iter().sum(),
            })
            .collect())
    }

    /// A row for each day, agent, computer, kind and model.
    pub async fn csv(self, conn: &mut Conn, language: Language) -> Result<Vec<u8>> {
        let names = GroupNames::read(conn, language).await?;
        const SELECT: &str = "SELECT slot, CAST(agent_id AS TEXT), CAST(computer_id AS TEXT),
            kind, model, calls, tokens, cost, unpriced, unpriced_tokens
            FROM ledger WHERE hourly = $1 AND slot >= $2 AND calls > 0 ORDER BY slot, agent_id";
        // The mark tells a spreadsheet the encoding, and the apostrophe keeps it from reading a
        // name as a formula.
        let mut file = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
        let inert = |text: String| {
            if text.trim_start().starts_with(['=', '+', '-', '@']) {
                format!("'{text}")
            } else {
                text
            }
        };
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
            sql!(SELECT, self.hourly, self.slot)
                .all::<Row>(conn)
                .await?
        {
            let from = if self.hourly {
                (Timestamp(0) + HOUR * slot as u32)
                    .local(Tz::UTC)
                    .to_rfc3339()
            } else {
                ledger::date(slot).to_string()
            };
            let words = [
                names.of(GroupBy::Agent, &agent),
                names.of(GroupBy::Owner, &agent),
                names.of(GroupBy::Label, &agent),
                names.of(GroupBy::Computer, &computer),
                kind,
                model,
            ];
            let numbers = [
                calls.to_string(),
                tokens.to_string(),
                if unpriced == calls {
                    String::new()
                } else {
                    format!("{}.{:06}", cost / 1_000_000, cost % 1_000_000)
                },
                unpriced.to_string(),
                unpriced_tokens.to_string(),
            ];
            file.write_record([from].into_iter().chain(words.map(inert)).chain(numbers))?;
        }
        Ok(file.into_inner()?)
    }
}

struct GroupNames {
    /// Each agent's name, owner and labels.
    agents: HashMap<i64, (String, Option<String>, Json<AgentProfile>)>,
    computers: HashMap<i64, String>,
    language: Language,
}

impl GroupNames {
    async fn read(conn: &mut Conn, language: Language) -> Result<GroupNames> {
        let agents = sql!(
            "SELECT id, name, (SELECT name FROM people WHERE people.id = owner_id),
            profile FROM agents"
        )
        .all(conn)
        .await?;
        let mut computers: HashMap<i64, String> = sql!("SELECT id, name FROM computers")
            .all(conn)
            .await?
            .into_iter()
            .collect();
        for id in [ComputerId::HUB, ComputerId::ELSEWHERE] {
            computers.insert(id.0, Computer::name_of(conn, id).await?.plain(language));
        }
        Ok(GroupNames {
            agents: agents
                .into_iter()
                .map(|(id, name, owner, profile)| (id, (name, owner, profile)))
                .collect(),
            computers,
            language,
        })
    }

    fn of(&self, by: GroupBy, key: &str) -> String {
        let (id, agent) = (
            key.parse().unwrap_or(0),
            key.parse().ok().and_then(|id| self.agents.get(&id)),
        );
        let name = match by {
            GroupBy::Agent => agent.map(|agent| agent.0.clone()),
            GroupBy::Owner => agent.and_then(|agent| agent.1.clone()),
            GroupBy::Label => agent.map(|agent| agent.2.labels.join(" + ")),
            GroupBy::Computer => self.computers.get(&id).cloned(),
            GroupBy::Kind => {
                Some(msg!("ledger-kind", kind = Arg::Raw(key.into())).plain(self.language))
            }
            GroupBy::Model => Some(key.into()),
        };
        name.filter(|name| !name.is_empty())
            .unwrap_or_else(|| msg!("group-none").plain(self.language))
    }
}
