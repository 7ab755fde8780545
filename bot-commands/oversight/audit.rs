//! `/audit`: the log, a page at a time.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    accounting::audit,
    attention::{MessageSubject, NewMessage},
    bot_commands::CommandContext,
    text,
};

/// Opens a page of the list.
#[derive(Serialize, Deserialize)]
pub struct AuditButton {
    #[serde(rename = "audit")]
    pub page: i64,
}

pub async fn press(ctx: &mut CommandContext<'_>, press: AuditButton) -> Result<()> {
    list(ctx, press.page).await
}

pub async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    ctx.chat.must_be_private()?;
    let (page, records) = audit::page(ctx.tx, ctx.chat.person.visible_person(), page).await?;
    let mut card = ctx.card(msg!("audit-list", total = page.total));
    for record in &records {
        let when = ctx.moment(record.created_at);
        let detail = text::line(&text::reveal_invisible(&record.detail), 160);
        card = card.paragraph(ctx.text(msg!(
            "audit-row",
            action = record.action(),
            detail = detail,
            when = when,
            source = record.source()
        )));
    }
    let card = card.row(page.buttons(|page| AuditButton { page }));
    // The log is for people, so a reply does not quote it to a model.
    ctx.show(NewMessage::about(card, MessageSubject::Secret))
        .await
}
