//! Reading the queue. An owner sees everyone's decisions, and a member their own.

use anyhow::Result;
use serde::Serialize;

use super::{Decision, search};
use crate::{
    display::card::ListPage,
    store::{Conn, Sql, Tx, ids::AgentId},
    team::Person,
    time::clock::{DAY, Timestamp},
};

text_enum! {
    /// The lists that the queue is shown as.
    #[derive(Default)]
    pub enum QueueView { #[default] Waiting, Snoozed, Hidden, Messages, Decided, All }
}

/// How many decisions a person has in each list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, sqlx::FromRow)]
pub struct DecisionCounts {
    pub waiting: i64,
    /// The waiting decisions that are T3 or overdue.
    pub pressing: i64,
    /// The waiting decisions that are older than a day.
    pub old: i64,
    pub snoozed: i64,
    pub hidden: i64,
    pub messages: i64,
    /// Differs after any change to any decision.
    pub changed: i64,
}

pub async fn counts(conn: &mut Conn, person: &Person) -> Result<DecisionCounts> {
    let select = sql!(
        "SELECT count(*) AS waiting,
            count(CASE WHEN tier = 't3' OR overdue THEN 1 END) AS pressing,
            count(CASE WHEN created_at < $2 THEN 1 END) AS old,
            (SELECT count(*) FROM decisions WHERE status = 'pending' AND snoozed_until > 0
            AND ($1 IS NULL OR person_id = $1)) AS snoozed,
            (SELECT count(*) FROM decisions WHERE status = 'hidden'
            AND ($1 IS NULL OR person_id = $1)) AS hidden,
            (SELECT count(*) FROM decisions WHERE status = 'delivered'
            AND ($1 IS NULL OR person_id = $1)) AS messages,
            (SELECT coalesce(max(changed), 0) FROM decisions) AS changed
         FROM decisions WHERE status = 'pending' AND snoozed_until IS NULL
         AND ($1 IS NULL OR person_id = $1)",
        person.visible_person(),
        conn.now - DAY
    );
    select.one(conn).await
}

impl QueueView {
    /// What people have decided, oldest first.
    pub async fn decided_since(
        conn: &mut Conn,
        since: Timestamp,
        limit: i64,
    ) -> Result<Vec<Decision>> {
        sql!(
            select_decisions!(
                "WHERE decided_at >= $1 AND decided_by IS NOT NULL ORDER BY decided_at LIMIT $2"
            ),
            since,
            limit
        )
        .readable(conn)
        .await
    }

    /// What waits comes by risk, cost and deadline, and the rest newest first.
    pub async fn page(
        self,
        conn: &mut Conn,
        person: &Person,
        query: &str,
        page: i64,
    ) -> Result<(ListPage, Vec<Decision>)> {
        let (condition, order) = match self {
            QueueView::Waiting => (
                "status = 'pending' AND snoozed_until IS NULL",
                "tier DESC, place, id",
            ),
            QueueView::Snoozed => (
                "status = 'pending' AND snoozed_until > 0",
                "snoozed_until, id",
            ),
            QueueView::Hidden => ("status = 'hidden'", "id DESC"),
            QueueView::Messages => ("status = 'delivered'", "id DESC"),
            QueueView::Decided => ("decided_at IS NOT NULL", "decided_at DESC, id DESC"),
            QueueView::All => ("TRUE", "decided_at IS NOT NULL, id DESC"),
        };
        let patterns: Vec<String> = query.split_whitespace().map(search::word_pattern).collect();
        let mut filter = format!("WHERE {condition} AND ($1 IS NULL OR person_id = $1)");
        for number in 2..patterns.len() + 2 {
            filter += &format!(r" AND searched LIKE ${number} ESCAPE '\'");
        }
        let filtered = |text: String| {
            let mut params = params![person.visible_person()];
            params.extend(patterns.iter().flat_map(|pattern| params![*pattern]));
            Sql {
                text: text.into(),
                params,
            }
        };
        let count = filtered(format!("SELECT count(*) FROM decisions {filter}"));
        let page = ListPage::of(page, count.value(conn).await?);

        let limit = patterns.len() + 2;
        let offset = patterns.len() + 3;
        let mut rows = filtered(format!(
            "{}{filter} ORDER BY {order} LIMIT ${limit} OFFSET ${offset}",
            select_decisions!("")
        ));
        rows.params.extend(params![ListPage::SIZE, page.offset()]);
        Ok((page, rows.readable(conn).await?))
    }
}

/// An external agent's pending decisions, oldest first.
pub async fn active_of(conn: &mut Conn, agent: AgentId) -> Result<Vec<Decision>> {
    let all: Vec<Decision> = sql!(
        select_decisions!("WHERE agent_id = $1 AND status = 'pending' ORDER BY id"),
        agent
    )
    .readable(conn)
    .await?;
    Ok(all.into_iter().filter(Decision::is_external).collect())
}

/// The reasons that a person has given most, lately. Those given to this agent come first.
pub async fn rejection_reasons(
    conn: &mut Conn,
    person: &Person,
    agent: AgentId,
) -> Result<Vec<String>> {
    const SELECT: &str = "SELECT max(reason) FROM decisions
        WHERE decided_at > $3 AND decided_by = $1 AND status = 'rejected' GROUP BY folded_reason
        ORDER BY count(CASE WHEN agent_id = $2 THEN 1 END) DESC, count(*) DESC, max(id) DESC
        LIMIT 4";
    sql!(SELECT, person.id, agent, conn.now - DAY * 90)
        .column(conn)
        .await
}

/// How many decisions a person has approved and rejected since a moment.
pub async fn count_verdicts(
    conn: &mut Conn,
    person: &Person,
    since: Timestamp,
) -> Result<(i64, i64)> {
    const SELECT: &str = "SELECT count(CASE WHEN status = 'approved' THEN 1 END),
        count(CASE WHEN status = 'rejected' THEN 1 END)
        FROM decisions WHERE decided_at > $2 AND decided_by = $1";
    sql!(SELECT, person.id, since).one(conn).await
}

/// A message leaves the queue's page after a week, unless a person has brought it back.
/// Decisions that an earlier release stored get their words.
pub async fn expire(tx: &mut Tx) -> Result<()> {
    const HIDE: &str = "UPDATE decisions SET status = 'hidden' WHERE status = 'delivered'
        AND created_at < $1 AND last_handling IS NULL";
    sql!(HIDE, tx.now - DAY * 7).run(tx).await?;
    search::index_batch(tx).await
}
