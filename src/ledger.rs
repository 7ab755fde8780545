//! Running sums of what was spent and done. They are written with the call or the run that they count, so they
//! reconcile with those, and a view reads days instead of steps.

use anyhow::Result;
use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;

use crate::{
    clock::Moment,
    ids::{AgentId, ComputerId},
    store::{Conn, Tx},
};

const HOUR_MS: i64 = 3_600_000;

/// What the sums are kept apart by.
pub struct Account<'a> {
    pub agent: AgentId,
    pub computer: ComputerId,
    /// A task's kind, `chat`, or `external`.
    pub kind: &'a str,
    pub model: &'a str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Sums {
    pub calls: i64,
    pub cost: i64,
    pub tokens: i64,
    /// The calls whose price is unknown, and their tokens.
    pub unpriced: i64,
    pub unpriced_tokens: i64,
    pub done: i64,
    pub failed: i64,
}

impl Sums {
    pub fn of_call(cost: Option<i64>, tokens: i64) -> Sums {
        let unpriced = i64::from(cost.is_none());
        Sums {
            calls: 1,
            cost: cost.unwrap_or(0),
            tokens,
            unpriced,
            unpriced_tokens: unpriced * tokens,
            ..Sums::default()
        }
    }
}

impl std::iter::Sum for Sums {
    fn sum<I: Iterator<Item = Sums>>(all: I) -> Sums {
        all.fold(Sums::default(), |one, other| Sums {
            calls: one.calls + other.calls,
            cost: one.cost + other.cost,
            tokens: one.tokens + other.tokens,
            unpriced: one.unpriced + other.unpriced,
            unpriced_tokens: one.unpriced_tokens + other.unpriced_tokens,
            done: one.done + other.done,
            failed: one.failed + other.failed,
        })
    }
}

/// The first owner's day is the hub's.
pub async fn zone(conn: &mut Conn) -> Result<Tz> {
    let first: Vec<String> =
        sql!("SELECT zone FROM people WHERE role = 'owner' AND NOT removed ORDER BY id LIMIT 1").column(conn).await?;
    Ok(first.first().and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC))
}

pub fn day(date: NaiveDate) -> i64 {
    date.num_days_from_ce().into()
}

pub fn date(day: i64) -> NaiveDate {
    NaiveDate::from_num_days_from_ce_opt(day as i32).unwrap_or_default()
}

pub fn hour(at: Moment) -> i64 {
    at.0.div_euclid(HOUR_MS)
}

/// "The last 24 hours" are this hour and the 23 before it.
pub fn day_ago(now: Moment) -> Moment {
    Moment((hour(now) - 23) * HOUR_MS)
}

pub async fn add(tx: &mut Tx, at: Moment, to: Account<'_>, sums: Sums) -> Result<()> {
    let zone = zone(tx).await?;
    add_in(tx, zone, at, to, sums).await
}

/// For a caller who knows the hub's [`zone`].
pub async fn add_in(tx: &mut Tx, zone: Tz, at: Moment, to: Account<'_>, sums: Sums) -> Result<()> {
    let day = day(at.local(zone).date_naive());
    let upsert = "INSERT INTO ledger VALUES (FALSE, $1, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13), (TRUE, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
        ON CONFLICT (hourly, slot, agent_id, computer_id, kind, model) DO UPDATE SET calls = ledger.calls + $7, cost = ledger.cost + $8,
            tokens = ledger.tokens + $9, unpriced = ledger.unpriced + $10, unpriced_tokens = ledger.unpriced_tokens + $11,
            done = ledger.done + $12, failed = ledger.failed + $13";
    let Sums { calls, cost, tokens, unpriced, unpriced_tokens, done, failed } = sums;
    sql!(
        upsert,
        day,
        hour(at),
        to.agent,
        to.computer,
        to.kind,
        to.model,
        calls,
        cost,
        tokens,
        unpriced,
        unpriced_tokens,
        done,
        failed
    )
    .run(tx)
    .await
    .map(drop)
}

pub async fn ever(conn: &mut Conn) -> Result<Sums> {
    let select = "SELECT CAST(sum(calls) AS BIGINT) AS calls, CAST(sum(cost) AS BIGINT) AS cost,
            CAST(sum(tokens) AS BIGINT) AS tokens, CAST(sum(unpriced) AS BIGINT) AS unpriced,
            CAST(sum(unpriced_tokens) AS BIGINT) AS unpriced_tokens, CAST(sum(done) AS BIGINT) AS done,
            CAST(sum(failed) AS BIGINT) AS failed
        FROM ledger WHERE hourly = FALSE GROUP BY hourly";
    Ok(sql!(select).optional(conn).await?.unwrap_or_default())
}

pub async fn expire(tx: &mut Tx) -> Result<()> {
    sql!("DELETE FROM ledger WHERE hourly = TRUE AND slot < $1", hour(tx.now) - 48).run(tx).await.map(drop)
}
