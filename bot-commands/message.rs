//! A person's message: the hub handles what it can read by itself, and the rest becomes a turn.

use anyhow::Result;

use super::{
    CommandContext, Quote,
    edits::{self, EditRemainder},
    forwards, menu,
    pending_prompt::{self, PendingPrompt},
    remind, reply, watch,
};
use crate::{
    chat::{inputs::HandledInput, turn::UserMessage},
    triggers::{
        Excerpt,
        phrase::{self, RequestSource},
    },
};

pub async fn take(
    ctx: &mut CommandContext<'_>,
    mut said: UserMessage,
    quote: Option<Quote>,
) -> Result<()> {
    said.text = ctx
        .hub
        .config
        .secrets
        .scrub(said.text.trim_start_matches('\u{feff}').trim());
    ctx.message = said.id;
    ctx.sent_at = said.sent_at.unwrap_or(ctx.tx.now);
    ctx.is_edit = said.is_edit;
    ctx.is_reply = quote.is_some();
    ctx.files = said.files(ctx.tx, ctx.chat.id).await?;

    let rest = if said.is_edit {
        edits::correct(ctx, &mut said).await?
    } else {
        EditRemainder::Anew
    };
    match rest {
        EditRemainder::Nothing => {}
        EditRemainder::ForModel => begin_turn(ctx, &mut said, quote).await?,
        EditRemainder::Anew => {
            ctx.cause = None;
            let pending_prompt = pending_prompt::take(ctx).await?;
            if !handle_unaided(ctx, &said, quote.as_ref(), pending_prompt).await? {
                begin_turn(ctx, &mut said, quote).await?;
            }
        }
    }
    HandledInput::record(ctx.tx, ctx.chat.id, &said, ctx.cause).await
}

/// False when it takes the model.
async fn handle_unaided(
    ctx: &mut CommandContext<'_>,
    said: &UserMessage,
    quote: Option<&Quote>,
    pending_prompt: Option<PendingPrompt>,
) -> Result<bool> {
    // A forward is someone else's words: never a command, a reminder or an answer.
    if said.forwarded_from.is_some() {
        return forwards::follow_comment(ctx, said, pending_prompt).await;
    }
    if let Some((name, rest)) = menu::split(&said.text) {
        menu::run(ctx, name, rest).await?;
        return forwards::pass_quote(ctx, quote).await.map(|()| true);
    }
    if reply::steer(ctx, quote, &said.text).await? {
        return Ok(true);
    }
    if !ctx.files.is_empty() {
        return Ok(false);
    }
    if pending_prompt::answer(ctx, pending_prompt, &said.text).await?
        || watch::request(ctx, &said.text).await?
    {
        return Ok(true);
    }
    let Some(quote) = quote else {
        return remind::request(ctx, &said.text, RequestSource::InChat).await;
    };
    // The model can put the hub's own message in a few words. After anyone else's it would have to
    // ask for approval.
    let has_model = ctx.has_model().await?;
    let is_quotable = (said.quotes_outside || !has_model) && !reply::is_private(quote);
    if is_quotable
        && let Some(when) = phrase::read_pointing(&said.text, RequestSource::InChat, ctx.now())
    {
        let words = ctx.hub.config.secrets.scrub(&quote.text);
        return remind::create_about(ctx, when, Excerpt::new(None, &words, said.id))
            .await
            .map(|()| true);
    }
    Ok(!has_model && remind::request(ctx, &said.text, RequestSource::InChat).await?)
}

async fn begin_turn(
    ctx: &mut CommandContext<'_>,
    said: &mut UserMessage,
    quote: Option<Quote>,
) -> Result<()> {
    if let Some(quote) = quote {
        said.quotes_outside |= reply::is_outside(ctx, &quote).await?;
        said.quoted = Some(reply::context(ctx, quote).await?);
    }
    ctx.begin_turn(said).await
}
