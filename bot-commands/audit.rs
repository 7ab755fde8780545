//! `/audit`: the log, a page at a time.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    attention::{About, Post},
    audit, text,
};

#[derive(Serialize, Deserialize)]
pub struct Press {
    pub audit: i64,
}

pub async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    visit.chat.must_be_private()?;
    let (page, records) = audit::page(visit.tx, visit.chat.person.sees_only(), page).await?;
    let mut card = visit.card(msg!("audit-list", total = page.total));
    for record in &records {
        let when = visit.moment(record.created_at);
        let detail = text::line(&text::unhidden(&record.detail), 160);
        card = card.paragraph(visit.text(msg!(
            "audit-row",
            deed = record.deed(),
            detail = detail,
            when = when,
            source = record.source()
        )));
    }
    // The log is for people, so a reply does not quote it to a model.
    visit.show(Post::about(card.row(page.buttons(|audit| Press { audit })), About::Secret)).await
}
