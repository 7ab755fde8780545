//! Money caps. Spending is added up in purses: a task's, and a day's and a month's for the hub, its
//! members, each fleet and each agent.

use anyhow::Result;
use chrono::{Datelike, Days, Months, NaiveTime};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::{Asker, CapPeriod, Decision, DecisionContent, DecisionSubject, NewDecision, Policy};
use crate::{
    accounting::money,
    attention::{Chat, Notice, once},
    store::{Conn, Json, Tx, ids::AgentId},
    team::{Agent, NoticeTopic, Person, holds},
    time::{
        clock::{DAY, Timestamp},
        zone,
    },
    wording::locale::{Arg, Msg},
};

/// For a task on a model whose price is unknown.
const MAX_TOKENS: i64 = 2_000_000;

/// Begins the name of the purse that all members share. It holds three quarters of the hub's, and
/// each one's own a half.
const MEMBERS: &str = "members";

#[derive(Clone)]
pub struct Payer {
    pub asker: Asker,
    /// The name of the purse that a task shares with its subtasks, and the task's title.
    pub task: Option<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Budget {
    name: String,
    pub period: CapPeriod,
    /// The task's title or the agent's name. `None` is the hub.
    holder: Option<String>,
    in_tokens: bool,
    cap: Option<i64>,
    /// The cap, or what an approval has raised it to.
    limit: i64,
    spent: i64,
    /// When its period ends.
    pub until: Option<Timestamp>,
}

pub enum BudgetStatus {
    Clear,
    /// Calls in flight may use up what is left.
    Close,
    Spent(Budget),
}

/// Every purse that a payer pays from today. One with no cap is kept too, so that a cap set later
/// counts what came before.
pub struct Budgets {
    asker: Asker,
    all: Vec<Budget>,
    /// The hub's.
    pub zone: Tz,
}

impl Payer {
    pub async fn budgets(&self, conn: &mut Conn) -> Result<Budgets> {
        let agent = Agent::load(conn, self.asker.agent).await?;
        let policy = Policy::of(conn, Some(self.asker.agent)).await?;
        let zone = crate::accounting::ledger::zone(conn).await?;
        let member = sql!(
            "SELECT name FROM people WHERE id = $1 AND role <> 'owner'",
            self.asker.person
        );
        let member: Option<String> = if agent.external {
            None
        } else {
            member.column(conn).await?.pop()
        };
        let today = conn.now.local(zone).date_naive();
        let periods = [
            (CapPeriod::Day, today.to_string(), today + Days::new(1)),
            (
                CapPeriod::Month,
                today.format("%Y-%m").to_string(),
                today - Days::new(today.day0().into()) + Months::new(1),
            ),
        ];

        let budget =
            |name: String, period, holder: Option<&String>, cap: Option<i64>, until| Budget {
                name,
                period,
                holder: holder.cloned(),
                in_tokens: false,
                cap,
                limit: cap.unwrap_or(i64::MAX),
                spent: 0,
                until,
            };
        let mut budgets = Vec::new();
        for (period, name, end) in periods {
            let until = Some(zone::instant(end.and_time(NaiveTime::MIN), zone));
            budgets.extend((!agent.external).then(|| {
                budget(
                    format!("hub {name}"),
                    period,
                    None,
                    policy.hubs().cap(period),
                    until,
                )
            }));
            if let Some(member) = &member {
                let share = |quarters: i64| policy.hubs().cap(period).map(|cap| cap / 4 * quarters);
                budgets.push(budget(
                    format!("member {} {name}", self.asker.person),
                    period,
                    Some(member),
                    share(2),
                    until,
                ));
                budgets.push(budget(
                    format!("{MEMBERS} {name}"),
                    period,
                    None,
                    share(3),
                    until,
                ));
            }
            budgets.extend(policy.of_fleets().map(|(fleet, policy)| {
                budget(
                    format!("fleet {} {name}", fleet.id),
                    period,
                    Some(&fleet.name),
                    policy.cap(period),
                    until,
                )
            }));
            budgets.push(budget(
                format!("agent {} {name}", agent.id),
                period,
                Some(&agent.name),
                policy.cap(period),
                until,
            ));
        }
        if let Some((name, title)) = &self.task {
            let cap = policy.cap(CapPeriod::Task);
            budgets.push(budget(
                name.clone(),
                CapPeriod::Task,
                Some(title),
                cap,
                None,
            ));
            let tokens = budget(
                format!("tokens of {name}"),
                CapPeriod::Task,
                Some(title),
                cap.map(|_| MAX_TOKENS),
                None,
            );
            budgets.push(Budget {
                in_tokens: true,
                ..tokens
            });
        }
        Ok(Budgets {
            asker: self.asker.clone(),
            all: budgets,
            zone,
        })
    }

    pub async fn standing(&self, conn: &mut Conn, reserved: i64) -> Result<BudgetStatus> {
        self.budgets(conn).await?.standing(conn, reserved).await
    }

    pub async fn spend(&self, tx: &mut Tx, cost: Option<i64>, tokens: i64) -> Result<()> {
        self.budgets(tx).await?.spend(tx, cost, tokens).await
    }

    /// Raises the one review of a cap. Once that is rejected, the rest of the day or month is
    /// quiet.
    pub async fn ask_for_more(&self, tx: &mut Tx, budget: &Budget) -> Result<()> {
        let request = NewDecision {
            content_digest: budget.limit.to_string(),
            ..NewDecision::new(
                DecisionContent::new(DecisionSubject::Cap(budget.clone())),
                budget.sameness(),
            )
        };
        if budget.period == CapPeriod::Task {
            return request.raise(tx, &self.asker).await.map(drop);
        }
        const ASKED: &str = "SELECT count(*) FROM decisions WHERE agent_id = $1 AND sameness = $2
            AND content_digest = $3 AND status IN ('pending', 'hidden', 'rejected')";
        let agent = budget.agent(self.asker.agent);
        if sql!(ASKED, agent, request.sameness, request.content_digest)
            .value::<i64>(tx)
            .await?
            == 0
        {
            request
                .raise(tx, &Asker::hub(agent, self.asker.person))
                .await?;
        }
        Ok(())
    }
}

impl Budgets {
    /// False once their day is over.
    pub fn are_open_at(&self, now: Timestamp) -> bool {
        self.all
            .iter()
            .all(|budget| budget.until.is_none_or(|until| now < until))
    }

    /// `reserved` is the estimated cost of the hub's other calls in flight.
    pub async fn standing(&self, conn: &mut Conn, reserved: i64) -> Result<BudgetStatus> {
        let names = self.all.iter().map(|budget| params![budget.name]);
        let amounts = sql!("SELECT budget, amount FROM spending WHERE budget IN ({rows})")
            .with_rows(names)
            .all(conn)
            .await?;
        let mut standing = BudgetStatus::Clear;
        for budget in self.near_their_caps(conn, amounts, reserved).await? {
            if budget.spent >= budget.limit {
                return Ok(BudgetStatus::Spent(budget));
            } else if budget.period != CapPeriod::Task && budget.spent + reserved >= budget.limit {
                standing = BudgetStatus::Close;
            }
        }
        Ok(standing)
    }

    /// Adds what a call cost, or its tokens if that is unknown, and warns once at 80% of a cap.
    pub async fn spend(&self, tx: &mut Tx, cost: Option<i64>, tokens: i64) -> Result<()> {
        let amount = |budget: &Budget| {
            if budget.in_tokens {
                cost.is_none().then_some(tokens)
            } else {
                cost
            }
        };
        let rows: Vec<_> = self
            .all
            .iter()
            .filter_map(|budget| Some(params![budget.name, amount(budget)?]))
            .collect();
        if rows.is_empty() {
            return Ok(());
        }
        const ADD: &str = "INSERT INTO spending (budget, amount) {rows}
            ON CONFLICT (budget) DO UPDATE SET amount = spending.amount + excluded.amount
            RETURNING budget, amount";
        let amounts = sql!(ADD).with_rows(rows).all(tx).await?;
        for budget in self.near_their_caps(tx, amounts, 0).await? {
            let is_near = (nearly(budget.limit)..budget.limit).contains(&budget.spent);
            if is_near
                && once::first_time(
                    tx,
                    &format!("near {} {}", budget.name, budget.limit),
                    DAY * 31,
                )
                .await?
            {
                let person = Person::load(tx, self.asker.person).await?;
                let owner = Person::owners(tx)
                    .await?
                    .into_iter()
                    .next()
                    .filter(|_| budget.holder.is_none());
                let chat = Chat::home(tx, owner.unwrap_or(person)).await?;
                let warning = msg!(
                    "cap-near",
                    cap = budget.describe(),
                    spent = budget.amount(budget.spent)
                );
                Notice::new(NoticeTopic::Spending, chat.language().card(warning))
                    .raise(tx, &chat)
                    .await?;
            }
        }
        Ok(())
    }

    /// Each with what is spent and its true limit. An approval only raises a cap, so it matters to
    /// no other purse.
    async fn near_their_caps(
        &self,
        conn: &mut Conn,
        amounts: Vec<(String, i64)>,
        reserved: i64,
    ) -> Result<Vec<Budget>> {
        let mut near = Vec::new();
        for budget in &self.all {
            let spent = amounts
                .iter()
                .find(|(name, _)| *name == budget.name)
                .map_or(0, |(_, spent)| *spent);
            if budget.cap.is_none_or(|cap| spent + reserved < nearly(cap)) {
                continue;
            }
            const RAISED: &str = "SELECT content FROM decisions
                WHERE agent_id = $1 AND sameness = $2 AND status = 'approved' ORDER BY id DESC
                LIMIT 1";
            let limit = match sql!(RAISED, budget.agent(self.asker.agent), budget.sameness())
                .column(conn)
                .await?
                .pop()
            {
                Some(Json(DecisionContent {
                    subject: DecisionSubject::Cap(then),
                    ..
                })) => then.spent + then.raise(),
                _ => budget.limit,
            };
            near.push(Budget {
                spent,
                limit,
                ..budget.clone()
            });
        }
        Ok(near)
    }
}

fn nearly(limit: i64) -> i64 {
    limit / 5 * 4
}

/// After a cap has changed, whatever was stopped looks again, and asks again if it must.
pub async fn reconsider(tx: &mut Tx, agent: Option<AgentId>, period: CapPeriod) -> Result<()> {
    const OPEN: &str = select_decisions!(
        "WHERE ($1 IS NULL OR agent_id = $1) AND status IN ('pending', 'hidden')
         AND sameness LIKE 'cap %'"
    );
    for mut decision in sql!(OPEN, agent).all::<Decision>(tx).await? {
        if matches!(&decision.content.subject, DecisionSubject::Cap(budget) if budget.period == period)
        {
            decision.withdraw(tx).await?;
        }
    }
    holds::wake_held(tx).await
}

impl Budget {
    /// On whose account it is asked about. The hub's purses and a fleet's are asked about once for
    /// all.
    fn agent(&self, payer: AgentId) -> AgentId {
        if self.holder.is_some()
            && !self.name.starts_with("fleet ")
            && !self.name.starts_with("member ")
        {
            payer
        } else {
            AgentId::ASSISTANT
        }
    }

    /// What an approval allows on top of what is spent.
    fn raise(&self) -> i64 {
        self.cap.filter(|cap| *cap > 0).unwrap_or(money::DOLLAR)
    }

    /// A cap that is set anew starts with no approvals.
    fn sameness(&self) -> String {
        format!("cap {} {:?}", self.name, self.cap)
    }

    fn amount(&self, amount: i64) -> Msg {
        match self.in_tokens {
            true => msg!("tokens", count = amount, shown = Arg::Amount(amount)),
            false => msg!("as-is", text = money::round_dollars(amount)),
        }
    }

    pub fn describe(&self) -> Msg {
        let holder = if self.name.starts_with(MEMBERS) {
            msg!("cap-members")
        } else {
            DecisionContent::scope(self.holder.as_deref())
        };
        msg!(
            "cap",
            period = self.period,
            holder = holder,
            limit = self.amount(self.limit)
        )
    }

    pub(super) fn heading(&self) -> Msg {
        msg!("cap-reached", cap = self.describe())
    }

    pub(super) fn effect(&self) -> Msg {
        msg!(
            "cap-effect",
            period = self.period,
            spent = self.amount(self.spent),
            more = self.amount(self.raise())
        )
    }
}
