//! `/new` and `/stop`.

use anyhow::Result;

use crate::{bot_commands::CommandContext, chat::turn};

pub async fn new(ctx: &mut CommandContext<'_>) -> Result<()> {
    turn::start_afresh(ctx.tx, &ctx.chat).await?;
    ctx.say(msg!("conversation-new")).await
}

pub async fn stop(ctx: &mut CommandContext<'_>) -> Result<()> {
    let stopped = turn::stop(ctx.tx, &ctx.chat).await?;
    ctx.say(msg!("conversation-stopped", stopped = stopped))
        .await
}
