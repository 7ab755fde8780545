//! Reading the queue. An owner sees everyone's entries, and a member their own.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::{Decision, DecisionKind, DecisionSubject};
use crate::{
    display::{card::ListPage, rich::RichText},
    store::{Conn, Sql, Tx, ids::AgentId},
    team::Person,
    text,
    time::clock::{DAY, Timestamp},
    wording::locale::Language,
};

/// How many entries have their words brought up to date at a time.
const INDEXING_BATCH: i64 = 1_000;

text_enum! { #[derive(Default)] pub enum QueueView { #[default] Waiting, Snoozed, Hidden, Messages, Decided, All } }

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, sqlx::FromRow)]
pub struct DecisionCounts {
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

pub async fn counts(conn: &mut Conn, person: &Person) -> Result<DecisionCounts> {
    let select = sql!(
        "SELECT count(*) AS waiting, count(CASE
         WHEN tier = 't3' OR overdue THEN 1 END) AS pressing, count(CASE
         WHEN created_at < $2 THEN 1 END) AS old,
            (SELECT count(*) FROM decisions WHERE status = 'pending' AND snoozed_until > 0
            AND ($1 IS NULL OR person_id = $1)) AS snoozed,
            (SELECT count(*) FROM decisions WHERE status = 'hidden'
            AND ($1 IS NULL OR person_id = $1)) AS hidden,
            (SELECT count(*) FROM decisions WHERE status = 'delivered'
            AND ($1 IS NULL OR person_id = $1)) AS messages,
            (SELECT coalesce(max(changed), 0) FROM decisions) AS changed
         FROM decisions WHERE status = 'pending' AND snoozed_until IS NULL
         AND ($1 IS NULL OR person_id = $1)",
        person.sees_only(),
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
        search: &str,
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
        let patterns: Vec<String> = search.split_whitespace().map(word_pattern).collect();
        let mut filter = format!("WHERE {condition} AND ($1 IS NULL OR person_id = $1)");
        for number in 2..patterns.len() + 2 {
            filter += &format!(r" AND searched LIKE ${number} ESCAPE '\'");
        }
        let filtered = |text: String| {
            let mut params = params![person.sees_only()];
            params.extend(patterns.iter().flat_map(|pattern| params![*pattern]));
            Sql {
                text: text.into(),
                params,
            }
        };
        let page = ListPage::of(
            page,
            filtered(format!("SELECT count(*) FROM decisions {filter}"))
                .value(conn)
                .await?,
        );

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

/// A word is found anywhere, and `#21` only as the whole number.
fn word_pattern(word: &str) -> String {
    if pattern!(r"^#[0-9]+$").is_match(word) {
        format!("%{word} %")
    } else {
        text::like(word)
    }
}

impl Decision {
    /// The words that the filter finds it by: what its row and its card say, in either language.
    pub(super) fn searched(&self) -> String {
        let content = &self.content;
        let mut parts = vec![
            format!("#{}", self.id),
            self.agent.clone(),
            content.title.clone(),
            content.body.clone(),
        ];
        if matches!(content.subject, DecisionSubject::Call { .. }) {
            // A call's reason is stored with its punctuation escaped.
            parts.push(RichText::from_markdown(&content.body).text);
        }
        parts.extend(self.task_id.map(|task| format!("#{task}")));
        parts.extend(content.action().map(|action| action.label()));
        parts.extend(
            [content.exact(), self.reason.clone(), self.answer.clone()]
                .into_iter()
                .flatten(),
        );

        let mut messages = vec![content.heading()];
        messages.extend(content.effect());
        messages.extend(content.is_proposal().then(|| msg!("web-proposal")));
        messages.extend(
            (self.kind != DecisionKind::Review).then(|| msg!("web-kind", kind = self.kind)),
        );
        messages.extend(if self.decided_at.is_some() {
            vec![self.verdict()]
        } else {
            self.summary()
        });
        for message in messages {
            parts.extend([Language::En, Language::Ru].map(|language| message.plain(language)));
        }

        let folded = text::fold(&parts.join(" "));
        let mut seen = HashSet::new();
        let words = folded
            .split(|c: char| c.is_whitespace() || c == '\0')
            .filter(|word| seen.insert(*word));
        words.flat_map(|word| [word, " "]).collect()
    }
}

/// An external agent's pending entries, oldest first.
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
pub async fn reasons(conn: &mut Conn, person: &Person, agent: AgentId) -> Result<Vec<String>> {
    const SELECT: &str = "SELECT max(reason) FROM decisions
        WHERE decided_at > $3 AND decided_by = $1 AND status = 'rejected' GROUP BY folded_reason
        ORDER BY count(CASE WHEN agent_id = $2 THEN 1 END) DESC, count(*) DESC, max(id) DESC
        LIMIT 4";
    sql!(SELECT, person.id, agent, conn.now - DAY * 90)
        .column(conn)
        .await
}

/// How many entries a person has approved and rejected since a moment.
pub async fn made(conn: &mut Conn, person: &Person, since: Timestamp) -> Result<(i64, i64)> {
    const SELECT: &str = "SELECT count(CASE WHEN status = 'approved' THEN 1 END), count(CASE
         WHEN status = 'rejected' THEN 1 END)
        FROM decisions WHERE decided_at > $2 AND decided_by = $1";
    sql!(SELECT, person.id, since).one(conn).await
}

/// A message leaves the queue's page after a week, unless a person has brought it back.
/// Entries that an earlier release stored get their words.
pub async fn expire(tx: &mut Tx) -> Result<()> {
    const HIDE: &str = "UPDATE decisions SET status = 'hidden' WHERE status = 'delivered'
        AND created_at < $1 AND last_handling IS NULL";
    sql!(HIDE, tx.now - DAY * 7).run(tx).await?;

    const SELECT: &str = select_decisions!("WHERE needs_indexing ORDER BY id DESC LIMIT $1");
    for entry in sql!(SELECT, INDEXING_BATCH).all::<Decision>(tx).await? {
        const UPDATE: &str =
            "UPDATE decisions SET searched = $2, needs_indexing = FALSE WHERE id = $1";
        sql!(UPDATE, entry.id, entry.searched()).run(tx).await?;
    }
    Ok(())
}
