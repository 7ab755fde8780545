//! `/audit`: the log, a page at a time.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::CommandContext;
use crate::{
    accounting::audit,
    attention::{MessageSubject, NewMessage},
    text,
};

#[derive(Serialize, Deserialize)]
pub struct AuditButton {
    pub audit: i64,
}

pub async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    ctx.chat.must_be_private()?;
    let (page, records) = audit::page(ctx.tx, ctx.chat.person.sees_only(), page).await?;
    let mut card = ctx.card(msg!("audit-list", total = page.total));
    for record in &records {
        let when = ctx.moment(record.created_at);
        let detail = text::line(&text::unhidden(&record.detail), 160);
        card = card.paragraph(ctx.text(msg!(
            "audit-row",
            deed = record.action(),
            detail = detail,
            when = when,
            source = record.source()
        )));
    }
    // The log is for people, so a reply does not quote it to a model.
    ctx.show(NewMessage::about(
        card.row(page.buttons(|audit| AuditButton { audit })),
        MessageSubject::Secret,
    ))
    .await
}
