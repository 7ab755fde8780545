//! Reading the queue. An owner sees everyone's entries, and a member their own.

use anyhow::Result;
use serde::Serialize;

use super::Decision;
use crate::{
    card::Page,
    clock::{DAY, Moment},
    ids::AgentId,
    store::{Conn, Tx},
    team::Person,
    text,
};

text_enum! { #[derive(Default)] pub enum View { #[default] Waiting, Snoozed, Hidden, Messages, Decided } }

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, sqlx::FromRow)]
pub struct Counts {
    pub waiting: i64,
    /// Of those, the ones that are T3 or overdue, and the ones older than a day.
    pub pressing: i64,
    pub old: i64,
    pub snoozed: i64,
    pub hidden: i64,
    pub messages: i64,
    /// Differs after any change to any entry.
    pub changed: i64,
}

pub async fn counts(conn: &mut Conn, person: &Person) -> Result<Counts> {
    let select = sql!(
        "SELECT count(*) AS waiting, count(CASE WHEN tier = 't3' OR overdue THEN 1 END) AS pressing, count(CASE WHEN created_at < $2 THEN 1 END) AS old,
            (SELECT count(*) FROM decisions WHERE status = 'pending' AND snoozed_until > 0 AND ($1 IS NULL OR person_id = $1)) AS snoozed,
            (SELECT count(*) FROM decisions WHERE status = 'hidden' AND ($1 IS NULL OR person_id = $1)) AS hidden,
            (SELECT count(*) FROM decisions WHERE status = 'delivered' AND ($1 IS NULL OR person_id = $1)) AS messages,
            (SELECT coalesce(max(changed), 0) FROM decisions) AS changed
         FROM decisions WHERE status = 'pending' AND snoozed_until IS NULL AND ($1 IS NULL OR person_id = $1)",
        person.sees_only(), conn.now - DAY
    );
    select.one(conn).await
}

impl View {
    /// What people have decided, oldest first.
    pub async fn decided_since(conn: &mut Conn, since: Moment, limit: i64) -> Result<Vec<Decision>> {
        sql!(
            select_decisions!("WHERE decided_at >= $1 AND decided_by IS NOT NULL ORDER BY decided_at LIMIT $2"),
            since,
            limit
        )
        .all(conn)
        .await
    }

    /// What waits comes by risk, cost and deadline, and the rest newest first.
    pub async fn page(
        self,
        conn: &mut Conn,
        person: &Person,
        search: &str,
        page: i64,
    ) -> Result<(Page, Vec<Decision>)> {
        macro_rules! view {
            ($condition:literal, $order:literal) => {
                view!(@ concat!("WHERE ", $condition, r" AND ($1 IS NULL OR person_id = $1) AND ($2 IS NULL OR searched LIKE $2 ESCAPE '\')"), $order)
            };
            (@ $filter:expr, $order:literal) => {
                (concat!("SELECT count(*) FROM decisions ", $filter), select_decisions!($filter, " ORDER BY ", $order, " LIMIT $3 OFFSET $4"))
            };
        }
        let (count, rows) = match self {
            View::Waiting => view!("status = 'pending' AND snoozed_until IS NULL", "tier DESC, place, id"),
            View::Snoozed => view!("status = 'pending' AND snoozed_until > 0", "snoozed_until, id"),
            View::Hidden => view!("status = 'hidden'", "id DESC"),
            View::Messages => view!("status = 'delivered'", "id DESC"),
            View::Decided => view!("decided_at IS NOT NULL", "decided_at DESC, id DESC"),
        };
        let pattern = (!search.trim().is_empty()).then(|| text::like(search));
        let page = Page::of(page, sql!(count, person.sees_only(), pattern).value(conn).await?);
        Ok((page, sql!(rows, person.sees_only(), pattern, Page::SIZE, page.offset()).all(conn).await?))
    }
}

/// An external agent's pending entries, oldest first.
pub async fn active_of(conn: &mut Conn, agent: AgentId) -> Result<Vec<Decision>> {
    let all: Vec<Decision> =
        sql!(select_decisions!("WHERE agent_id = $1 AND status = 'pending' ORDER BY id"), agent).all(conn).await?;
    Ok(all.into_iter().filter(Decision::is_external).collect())
}

/// The reasons that a person has given most, lately. Those given to this agent come first.
pub async fn reasons(conn: &mut Conn, person: &Person, agent: AgentId) -> Result<Vec<String>> {
    let select = "SELECT max(reason) FROM decisions WHERE decided_at > $3 AND decided_by = $1 AND status = 'rejected' GROUP BY folded_reason
        ORDER BY count(CASE WHEN agent_id = $2 THEN 1 END) DESC, count(*) DESC, max(id) DESC LIMIT 4";
    sql!(select, person.id, agent, conn.now - DAY * 90).column(conn).await
}

/// How many entries a person has approved and rejected since a moment.
pub async fn made(conn: &mut Conn, person: &Person, since: Moment) -> Result<(i64, i64)> {
    let select =
        "SELECT count(CASE WHEN status = 'approved' THEN 1 END), count(CASE WHEN status = 'rejected' THEN 1 END)
        FROM decisions WHERE decided_at > $2 AND decided_by = $1";
    sql!(select, person.id, since).one(conn).await
}

/// A message leaves the queue's page after a week.
pub async fn expire(tx: &mut Tx) -> Result<()> {
    sql!("UPDATE decisions SET status = 'hidden' WHERE status = 'delivered' AND created_at < $1", tx.now - DAY * 7)
        .run(tx)
        .await
        .map(drop)
}
