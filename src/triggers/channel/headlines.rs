//! The headlines that a channel has collected, and their ranks.

use anyhow::Result;

use crate::{
    display::card::ListPage,
    store::{
        Conn, Tx,
        ids::{TaskId, TriggerId},
    },
    text,
};

/// The most headlines that one collection takes.
pub(super) const MAX_NEW: usize = 60;

#[derive(sqlx::FromRow)]
pub struct Headline {
    pub title: String,
    pub url: String,
}

/// The headlines that the editor kept: the latest collection first, and each in its rank.
pub async fn headlines(
    conn: &mut Conn,
    channel: TriggerId,
    page: i64,
) -> Result<(ListPage, Vec<Headline>)> {
    let count = sql!(
        "SELECT count(rank) FROM headlines WHERE trigger_id = $1",
        channel
    );
    let page = ListPage::of(page, count.value(conn).await?);
    const ROWS: &str = "SELECT * FROM headlines WHERE trigger_id = $1 AND rank IS NOT NULL
        ORDER BY task_id DESC, rank LIMIT $2 OFFSET $3";
    let rows = sql!(ROWS, channel, ListPage::SIZE, page.offset());
    Ok((page, rows.all(conn).await?))
}

/// Keeps these of a collection's headlines, in this order, and drops the rest. Returns those kept.
pub async fn rank(tx: &mut Tx, collection: TaskId, numbers: &[i64]) -> Result<Vec<Headline>> {
    sql!(
        "UPDATE headlines SET rank = NULL WHERE task_id = $1",
        collection
    )
    .run(tx)
    .await?;
    let mut kept = Vec::new();
    for (rank, number) in (1i64..).zip(numbers).take(MAX_NEW * 2) {
        const UPDATE: &str = "UPDATE headlines SET rank = $3 WHERE task_id = $1 AND number = $2
            AND rank IS NULL RETURNING title, url";
        kept.extend(sql!(UPDATE, collection, *number, rank).optional(tx).await?);
    }
    if kept.is_empty() && !numbers.is_empty() {
        refuse!(
            "tool-arguments",
            cause = "none of these is the number of a headline"
        );
    }
    Ok(kept)
}

impl Headline {
    pub fn markdown(&self) -> String {
        format!("• {}", text::link(&self.title, &self.url))
    }
}
