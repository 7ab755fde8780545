//! Money caps. Spending is added up in purses: a task's, and a day's and a month's for the hub, its members,
//! each fleet and each agent.

use anyhow::Result;
use chrono::{Datelike, Days, Months, NaiveTime};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::{Asker, Decision, Matter, Period, Policy, Request, Subject};
use crate::{
    attention::{Chat, Notice, once},
    clock::{DAY, Moment},
    ids::AgentId,
    locale::{Arg, Msg},
    money,
    store::{Conn, Json, Tx},
    team::{Agent, Person, Topic, holds},
    zone,
};

/// For a task on a model whose price is unknown.
const MOST_TOKENS: i64 = 2_000_000;

/// Begins the name of the purse that all members share. It holds three quarters of the hub's, and each one's own a half.
const MEMBERS: &str = "members";

#[derive(Clone)]
pub struct Payer {
    pub asker: Asker,
    /// The name of the purse that a task shares with its subtasks, and the task's title.
    pub task: Option<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Purse {
    name: String,
    pub period: Period,
    /// The task's title or the agent's name. `None` is the hub.
    holder: Option<String>,
    in_tokens: bool,
    cap: Option<i64>,
    /// The cap, or what an approval has raised it to.
    limit: i64,
    spent: i64,
    /// When its period ends.
    pub until: Option<Moment>,
}

pub enum Standing {
    Clear,
    /// Calls in flight may use up what is left.
    Close,
    Spent(Purse),
}

/// Every purse that a payer pays from today. One with no cap is kept too, so that a cap set later counts what came before.
pub struct Purses {
    asker: Asker,
    all: Vec<Purse>,
    /// The hub's.
    pub zone: Tz,
}

impl Payer {
    pub async fn purses(&self, conn: &mut Conn) -> Result<Purses> {
        let agent = Agent::load(conn, self.asker.agent).await?;
        let policy = Policy::of(conn, Some(self.asker.agent)).await?;
        let zone = crate::ledger::zone(conn).await?;
        let member = sql!("SELECT name FROM people WHERE id = $1 AND role <> 'owner'", self.asker.person);
        let member: Option<String> = if agent.external { None } else { member.column(conn).await?.pop() };
        let today = conn.now.local(zone).date_naive();
        let periods = [
            (Period::Day, today.to_string(), today + Days::new(1)),
            (Period::Month, today.format("%Y-%m").to_string(), today - Days::new(today.day0().into()) + Months::new(1)),
        ];

        let purse = |name: String, period, holder: Option<&String>, cap: Option<i64>, until| Purse {
            name,
            period,
            holder: holder.cloned(),
            in_tokens: false,
            cap,
            limit: cap.unwrap_or(i64::MAX),
            spent: 0,
            until,
        };
        let mut purses = Vec::new();
        for (period, name, end) in periods {
            let until = Some(zone::instant(end.and_time(NaiveTime::MIN), zone));
            purses.extend(
                (!agent.external).then(|| purse(format!("hub {name}"), period, None, policy.hubs().cap(period), until)),
            );
            if let Some(member) = &member {
                let share = |quarters: i64| policy.hubs().cap(period).map(|cap| cap / 4 * quarters);
                purses.push(purse(
                    format!("member {} {name}", self.asker.person),
                    period,
                    Some(member),
                    share(2),
                    until,
                ));
                purses.push(purse(format!("{MEMBERS} {name}"), period, None, share(3), until));
            }
            purses.extend(policy.of_fleets().map(|(fleet, policy)| {
                purse(format!("fleet {} {name}", fleet.id), period, Some(&fleet.name), policy.cap(period), until)
            }));
            purses.push(purse(
                format!("agent {} {name}", agent.id),
                period,
                Some(&agent.name),
                policy.cap(period),
                until,
            ));
        }
        if let Some((name, title)) = &self.task {
            let cap = policy.cap(Period::Task);
            purses.push(purse(name.clone(), Period::Task, Some(title), cap, None));
            let tokens = purse(format!("tokens of {name}"), Period::Task, Some(title), cap.map(|_| MOST_TOKENS), None);
            purses.push(Purse { in_tokens: true, ..tokens });
        }
        Ok(Purses { asker: self.asker.clone(), all: purses, zone })
    }

    pub async fn standing(&self, conn: &mut Conn, reserved: i64) -> Result<Standing> {
        self.purses(conn).await?.standing(conn, reserved).await
    }

    pub async fn spend(&self, tx: &mut Tx, cost: Option<i64>, tokens: i64) -> Result<()> {
        self.purses(tx).await?.spend(tx, cost, tokens).await
    }

    /// Raises the one review of a cap. Once that is rejected, the rest of the day or month is quiet.
    pub async fn ask_for_more(&self, tx: &mut Tx, purse: &Purse) -> Result<()> {
        let request = Request {
            content: purse.limit.to_string(),
            ..Request::new(Matter::new(Subject::Cap(purse.clone())), purse.sameness())
        };
        if purse.period == Period::Task {
            return request.raise(tx, &self.asker).await.map(drop);
        }
        let asked = "SELECT count(*) FROM decisions WHERE agent_id = $1 AND sameness = $2 AND content = $3 AND status IN ('pending', 'hidden', 'rejected')";
        let agent = purse.agent(self.asker.agent);
        if sql!(asked, agent, request.sameness, request.content).value::<i64>(tx).await? == 0 {
            request.raise(tx, &Asker::hub(agent, self.asker.person)).await?;
        }
        Ok(())
    }
}

impl Purses {
    /// False once their day is over.
    pub fn are_open_at(&self, now: Moment) -> bool {
        self.all.iter().all(|purse| purse.until.is_none_or(|until| now < until))
    }

    /// `reserved` is the estimated cost of the hub's other calls in flight.
    pub async fn standing(&self, conn: &mut Conn, reserved: i64) -> Result<Standing> {
        let names = self.all.iter().map(|purse| params![purse.name]);
        let amounts =
            sql!("SELECT purse, amount FROM spending WHERE purse IN ({rows})").with_rows(names).all(conn).await?;
        let mut standing = Standing::Clear;
        for purse in self.near_their_caps(conn, amounts, reserved).await? {
            if purse.spent >= purse.limit {
                return Ok(Standing::Spent(purse));
            } else if purse.period != Period::Task && purse.spent + reserved >= purse.limit {
                standing = Standing::Close;
            }
        }
        Ok(standing)
    }

    /// Adds what a call cost, or its tokens if that is unknown, and warns once at 80% of a cap.
    pub async fn spend(&self, tx: &mut Tx, cost: Option<i64>, tokens: i64) -> Result<()> {
        let amount = |purse: &Purse| if purse.in_tokens { cost.is_none().then_some(tokens) } else { cost };
        let rows: Vec<_> = self.all.iter().filter_map(|purse| Some(params![purse.name, amount(purse)?])).collect();
        if rows.is_empty() {
            return Ok(());
        }
        let add = "INSERT INTO spending (purse, amount) {rows}
            ON CONFLICT (purse) DO UPDATE SET amount = spending.amount + excluded.amount RETURNING purse, amount";
        let amounts = sql!(add).with_rows(rows).all(tx).await?;
        for purse in self.near_their_caps(tx, amounts, 0).await? {
            let is_near = (nearly(purse.limit)..purse.limit).contains(&purse.spent);
            if is_near && once::first_time(tx, &format!("near {} {}", purse.name, purse.limit), DAY * 31).await? {
                let person = Person::load(tx, self.asker.person).await?;
                let owner = Person::owners(tx).await?.into_iter().next().filter(|_| purse.holder.is_none());
                let chat = Chat::home(tx, owner.unwrap_or(person)).await?;
                let warning = msg!("cap-near", cap = purse.describe(), spent = purse.amount(purse.spent));
                Notice::new(Topic::Spending, chat.language().card(warning)).raise(tx, &chat).await?;
            }
        }
        Ok(())
    }

    /// Each with what is spent and its true limit. An approval only raises a cap, so it matters to no other purse.
    async fn near_their_caps(&self, conn: &mut Conn, amounts: Vec<(String, i64)>, reserved: i64) -> Result<Vec<Purse>> {
        let mut near = Vec::new();
        for purse in &self.all {
            let spent = amounts.iter().find(|(name, _)| *name == purse.name).map_or(0, |(_, spent)| *spent);
            if purse.cap.is_none_or(|cap| spent + reserved < nearly(cap)) {
                continue;
            }
            let raised = "SELECT matter FROM decisions WHERE agent_id = $1 AND sameness = $2 AND status = 'approved' ORDER BY id DESC LIMIT 1";
            let limit = match sql!(raised, purse.agent(self.asker.agent), purse.sameness()).column(conn).await?.pop() {
                Some(Json(Matter { subject: Subject::Cap(then), .. })) => then.spent + then.raise(),
                _ => purse.limit,
            };
            near.push(Purse { spent, limit, ..purse.clone() });
        }
        Ok(near)
    }
}

fn nearly(limit: i64) -> i64 {
    limit / 5 * 4
}

/// After a cap has changed, whatever was stopped looks again, and asks again if it must.
pub async fn reconsider(tx: &mut Tx, agent: Option<AgentId>, period: Period) -> Result<()> {
    let open = select_decisions!(
        "WHERE ($1 IS NULL OR agent_id = $1) AND status IN ('pending', 'hidden') AND sameness LIKE 'cap %'"
    );
    for mut decision in sql!(open, agent).all::<Decision>(tx).await? {
        if matches!(&decision.matter.subject, Subject::Cap(purse) if purse.period == period) {
            decision.withdraw(tx).await?;
        }
    }
    holds::wake_held(tx).await
}

impl Purse {
    /// On whose account it is asked about. The hub's purses and a fleet's are asked about once for all.
    fn agent(&self, payer: AgentId) -> AgentId {
        if self.holder.is_some() && !self.name.starts_with("fleet ") && !self.name.starts_with("member ") {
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
        let holder =
            if self.name.starts_with(MEMBERS) { msg!("cap-members") } else { Matter::scope(self.holder.as_deref()) };
        msg!("cap", period = self.period, holder = holder, limit = self.amount(self.limit))
    }

    pub(super) fn heading(&self) -> Msg {
        msg!("cap-reached", cap = self.describe())
    }

    pub(super) fn effect(&self) -> Msg {
        msg!("cap-effect", period = self.period, spent = self.amount(self.spent), more = self.amount(self.raise()))
    }
}
