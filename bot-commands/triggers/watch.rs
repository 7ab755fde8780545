//! `/watch <url> [condition] [how often]`, and the same in plain chat.

use anyhow::Result;

use super::schedules;
use crate::{
    bot_commands::CommandContext,
    triggers::{
        Schedule, TriggerKind,
        watch::{self, WatchRequest},
    },
};

pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    match typed {
        "" => schedules::list(ctx, Some(TriggerKind::Watch), 1).await,
        _ => create(ctx, WatchRequest::read(typed, None, ctx.now())?).await,
    }
}

/// Makes a watch if the words ask for one. Returns whether they did.
pub async fn request(ctx: &mut CommandContext<'_>, words: &str) -> Result<bool> {
    let Some(request) = WatchRequest::in_chat(words, ctx.now()) else {
        return Ok(false);
    };
    create(ctx, request).await?;
    Ok(true)
}

async fn create(
    ctx: &mut CommandContext<'_>,
    (watch, schedule): (WatchRequest, Option<Schedule>),
) -> Result<()> {
    let trigger = watch::create(ctx.tx, &ctx.chat, watch, schedule).await?;
    ctx.note_made(&trigger).await
}
