//! The runs that the web view's header counts.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    bot_commands::CommandContext,
    display::card::{Button, Card},
    store::ids::TaskId,
    work::{TaskButton, list},
};

/// Opens a page of the list.
#[derive(Serialize, Deserialize)]
pub struct ActiveRunsButton {
    #[serde(rename = "going")]
    pub page: i64,
}

pub async fn press(ctx: &mut CommandContext<'_>, press: ActiveRunsButton) -> Result<()> {
    list(ctx, press.page).await
}

pub async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    ctx.chat.must_be_private()?;
    let (page, runs) = list::going(ctx.tx, &ctx.chat.person, page).await?;
    let heading = Card::new(format!(
        "**{}**",
        ctx.text(msg!("web-going", count = page.total))
    ));
    let card = runs.iter().fold(heading, |card, (agent, title, _)| {
        card.line(ctx.text(msg!("going-row", name = agent, title = title)))
    });
    let open = |task: TaskId| Button::new(format!("#{task}"), TaskButton::Open { task });
    ctx.show(
        card.grid(runs.iter().filter_map(|(.., task)| task.map(open)))
            .row(page.buttons(|page| ActiveRunsButton { page })),
    )
    .await
}
