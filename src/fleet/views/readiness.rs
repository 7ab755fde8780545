//! `/readiness`: a score, with each deduction and its fix.

use anyhow::Result;

use super::{FleetView, ViewContext, costs::amount};
use crate::{
    accounting::{ledger::LedgerSums, money},
    display::card::Card,
    fleet::{
        census::{Census, CensusEntry},
        runs,
        state::{AgentState, ContainerState},
        totals::{self, Period, SinceSlot},
    },
    store::ids::AgentId,
    time::clock::DAY,
    wording::locale::Arg,
};

const EXPIRING_DAYS: i64 = 14;
const MAX_NAMED: usize = 5;

struct Deduction {
    what: &'static str,
    names: Vec<String>,
    points: usize,
}

impl Deduction {
    /// So many points for each, up to a limit.
    fn new(what: &'static str, (each, most): (usize, usize), names: Vec<String>) -> Deduction {
        Deduction {
            what,
            points: (names.len() * each).min(most),
            names,
        }
    }
}

fn some_of(names: &[String]) -> String {
    let more = names
        .len()
        .checked_sub(MAX_NAMED)
        .filter(|more| *more > 0)
        .map(|more| format!(" +{more}"));
    names[..names.len().min(MAX_NAMED)].join(", ") + &more.unwrap_or_default()
}

impl ViewContext<'_> {
    pub(super) async fn readiness(&mut self) -> Result<Card> {
        let census = Census::take(self.conn).await?;
        let today = totals::today(self.conn).await?;
        let now = self.conn.now;
        let lately = Period::Hours.since(today, now).by_agent(self.conn).await?;
        let week = SinceSlot::days(today, 8).by_agent(self.conn).await?;
        let days = totals::recent_days(self.conn, today).await?;
        let failures = runs::failures(self.conn).await?;
        let spent = lately.values().copied().sum::<LedgerSums>().cost;
        let usual = totals::usual(&days, today, |sums| sums.cost);
        let named = |holds: &dyn Fn(&CensusEntry) -> bool| {
            census
                .deployed()
                .filter(|agent| holds(agent))
                .map(|agent| agent.name.clone())
                .collect::<Vec<_>>()
        };
        let is_idle_container = |agent: &CensusEntry| {
            agent.container == Some(ContainerState::Running)
                && agent.state() == AgentState::Idle
                && agent.idle_since.is_some_and(|since| now.since(since) > DAY)
        };
        let over = usual
            .filter(|_| totals::is_unusual(spent, usual, money::DOLLAR))
            .map(|usual| format!("{} / {}", money::dollars(spent), money::dollars(usual)));
        let mut deductions = vec![
            Deduction::new("credentials", (15, 30), self.broken_credentials().await?),
            Deduction::new("trouble", (3, 20), named(&CensusEntry::needs_a_look)),
            Deduction::new("spend", (15, 15), over.into_iter().collect()),
            Deduction::new(
                "expiring",
                (5, 15),
                named(&|agent| {
                    agent
                        .profile
                        .expires
                        .is_some_and(|date| (date - today).num_days() <= EXPIRING_DAYS)
                }),
            ),
            Deduction::new(
                "ownerless",
                (2, 10),
                named(&|agent| agent.owner_id.is_none() && agent.id != AgentId::ASSISTANT),
            ),
            Deduction::new("idle", (2, 10), named(&is_idle_container)),
        ];
        deductions.retain(|deduction| deduction.points > 0);
        deductions.sort_by_key(|deduction| std::cmp::Reverse(deduction.points));
        let mut card = self.card(msg!(
            "readiness",
            score = 100
                - deductions
                    .iter()
                    .map(|deduction| deduction.points)
                    .sum::<usize>(),
            count = deductions.len()
        ));
        card = card.line(
            self.text(
                self.incident
                    .as_ref()
                    .map_or(msg!("incident-none"), |incident| incident.headline(now)),
            ),
        );
        for Deduction {
            what,
            names,
            points,
        } in deductions
        {
            card = card.paragraph(self.text(msg!(
                "deduction",
                what = Arg::Raw(what.into()),
                points = points,
                names = some_of(&names)
            )));
        }

        // Each is held against its own other days, of which there must be some.
        let earlier_days = days.len() as i64 - 1;
        let is_unusual = |agent: &CensusEntry| {
            let [lately, week] =
                [&lately, &week].map(|sums| sums.get(&agent.id.0).copied().unwrap_or_default());
            let usual = |pick: fn(&LedgerSums) -> i64| {
                (earlier_days > 1 && week != lately)
                    .then(|| (pick(&week) - pick(&lately)).max(0) / earlier_days)
            };
            totals::is_unusual(lately.cost, usual(|sums| sums.cost), money::DOLLAR)
                || totals::is_unusual(lately.failed, usual(|sums| sums.failed), 3)
        };
        let top = |mut sizes: Vec<(i64, AgentId, String)>| {
            sizes.sort_by_key(|(size, id, _)| (-size, *id));
            let named = sizes
                .into_iter()
                .filter(|(size, ..)| *size > 0)
                .filter_map(|(_, id, shown)| Some(format!("{} {shown}", census.find(id)?.name)));
            named.take(3).collect::<Vec<_>>()
        };
        let language = self.person.language;
        let lists = [
            ("unusual", named(&is_unusual)),
            (
                "errs",
                top(failures
                    .iter()
                    .map(|(id, count)| (*count, *id, format!("×{count}")))
                    .collect()),
            ),
            (
                "spends",
                top(lately
                    .iter()
                    .map(|(id, sums)| {
                        (
                            sums.cost,
                            AgentId(*id),
                            amount(*sums, false).plain(language),
                        )
                    })
                    .collect()),
            ),
        ];
        let line = |(what, names): &(&str, Vec<String>)| {
            self.text(msg!(
                "readiness-list",
                what = Arg::Raw((*what).into()),
                names = some_of(names)
            ))
        };
        let lines: Vec<String> = lists
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(line)
            .collect();
        if !lines.is_empty() || lately.is_empty() {
            card = card.paragraph(if lately.is_empty() {
                self.text(msg!("readiness-no-data"))
            } else {
                lines.join("\n")
            });
        }
        Ok(card.row([self.back(FleetView::Overview)]))
    }

    /// Models whose last call in a day was refused for its key or quota, engines that were last
    /// found signed out, and documents that can no longer be read.
    async fn broken_credentials(&mut self) -> Result<Vec<String>> {
        const SELECT: &str = r#"SELECT model FROM model_calls WHERE outcome IN ('bad_key', 'quota')
                AND id IN (SELECT max(id) FROM model_calls WHERE created_at > $1 GROUP BY model)
            UNION ALL SELECT DISTINCT substr(lane, length(CAST(computer_id AS TEXT)) + 2) FROM runs JOIN tasks ON run_id = runs.id WHERE status = 'failed' AND ended_at > $1
                AND news LIKE '%"mishap":"signed_out"%'
                AND NOT EXISTS (SELECT 1 FROM runs AS later WHERE later.status = 'done' AND later.ended_at >= runs.ended_at AND later.lane = runs.lane)
            UNION ALL SELECT title FROM connections JOIN items ON items.id = item_id WHERE trouble IS NOT NULL AND NOT deleted"#;
        sql!(SELECT, self.conn.now - DAY).column(self.conn).await
    }
}
