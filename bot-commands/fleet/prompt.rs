//! The questions that the fleet's commands and buttons ask, to be answered by the next message.

use anyhow::Result;

pub(super) use crate::bot_commands::pending_prompt::FleetPrompt;

use crate::{
    bot_commands::{
        CommandContext,
        pending_prompt::{self, PendingPrompt},
    },
    wording::locale::Msg,
};

pub(super) async fn ask(
    ctx: &mut CommandContext<'_>,
    prompt: FleetPrompt,
    words: Msg,
) -> Result<()> {
    ctx.must_be_owner_in_private()?;
    pending_prompt::ask(ctx, PendingPrompt::Fleet(prompt), words).await
}
