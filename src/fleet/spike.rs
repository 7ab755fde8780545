//! Tells once when spend becomes high, and not again until it has been usual.

use std::time::Duration;

use anyhow::Result;

use super::{
    shift::Shift,
    totals::{self, Period},
    views::{CostQuery, FleetView},
};
use crate::{
    accounting::money::{self, DOLLAR},
    attention::{Chat, Notice},
    security::secrets,
    store::{Db, facts::Fact, ids::AgentId},
    team::{Agent, NoticeTopic},
    time::clock::MINUTE,
};

pub const EVERY: Duration = MINUTE.saturating_mul(5);
/// With fewer, the usual is too unsure to interrupt anyone for.
const MIN_DAYS: usize = 4;

pub async fn look(db: &Db) -> Result<()> {
    let conn = &mut db.read();
    let today = totals::today(conn).await?;
    let days = totals::recent_days(conn, today).await?;
    let spenders = Period::Hours.since(today, conn.now).by_agent(conn).await?;
    let spent = spenders.values().map(|sums| sums.cost).sum();
    let usual = totals::usual(&days, today, |sums| sums.cost);
    let is_high = days.len() >= MIN_DAYS && totals::is_unusual(spent, usual, DOLLAR);
    if is_high == Fact::SpendIsHigh.get(conn).await?.unwrap_or(false) {
        return Ok(());
    }
    let mut tx = db.begin().await?;
    Fact::SpendIsHigh.set(&mut tx, is_high).await?;
    if let Some((id, most)) = spenders
        .into_iter()
        .max_by_key(|(_, sums)| sums.cost)
        .filter(|_| is_high)
        && let Some(person) = Shift::answering_for(&mut tx, None).await?
    {
        let name = Agent::load(&mut tx, AgentId(id)).await?.label();
        let language = person.language;
        let [spent, usual, most] = [spent, usual.unwrap_or(0), most.cost].map(money::dollars);
        let costs = FleetView::Costs(CostQuery {
            period: Period::Hours,
            ..CostQuery::default()
        });
        let card = language.card(msg!(
            "spend-spike",
            spent = spent,
            usual = usual,
            name = name,
            most = most
        ));
        let card = card.row([language.button(msg!("button-open"), costs)]);
        let chat = Chat::home(&mut tx, person).await?;
        Notice {
            sameness: Some(secrets::token()),
            ..Notice::new(NoticeTopic::Agent, card)
        }
        .raise(&mut tx, &chat)
        .await?;
    }
    tx.commit().await
}
