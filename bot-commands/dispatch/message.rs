//! A person's message: the hub handles what it can read by itself, and the rest becomes a turn.

use anyhow::Result;

use super::{
    comments,
    edits::{self, EditRemainder},
    menu, reply, routes,
};
use crate::{
    bot_commands::{
        CommandContext, Quote,
        pending_prompt::{self, PendingPrompt},
        triggers::{remind, watch},
    },
    chat::{inputs::HandledInput, turn::UserMessage},
    triggers::{
        Excerpt,
        phrase::{self, RequestSource},
    },
};

pub async fn take(
    ctx: &mut CommandContext<'_>,
    mut message: UserMessage,
    quote: Option<Quote>,
) -> Result<()> {
    let typed = message.text.trim_start_matches('\u{feff}').trim();
    message.text = ctx.hub.config.secrets.scrub(typed);
    ctx.message = message.id;
    ctx.sent_at = message.sent_at.unwrap_or(ctx.tx.now);
    ctx.is_edit = message.is_edit;
    ctx.is_reply = quote.is_some();
    ctx.files = message.files(ctx.tx, ctx.chat.id).await?;

    let rest = if message.is_edit {
        edits::correct(ctx, &mut message).await?
    } else {
        EditRemainder::Anew
    };
    match rest {
        EditRemainder::Nothing => {}
        EditRemainder::ForModel => begin_turn(ctx, &mut message, quote).await?,
        EditRemainder::Anew => {
            ctx.cause = None;
            let pending_prompt = pending_prompt::take(ctx).await?;
            let is_handled = handle_unaided(ctx, &message, quote.as_ref(), pending_prompt).await?;
            if !is_handled {
                begin_turn(ctx, &mut message, quote).await?;
            }
        }
    }
    HandledInput::record(ctx.tx, ctx.chat.id, &message, ctx.cause).await
}

/// Offers the message to each reader in turn, until one takes it. False when it needs the model.
async fn handle_unaided(
    ctx: &mut CommandContext<'_>,
    message: &UserMessage,
    quote: Option<&Quote>,
    pending_prompt: Option<PendingPrompt>,
) -> Result<bool> {
    // A forward is someone else's words: never a command, a reminder or an answer.
    if message.forwarded_from.is_some() {
        return comments::follow_comment(ctx, message, pending_prompt).await;
    }
    if let Some((name, rest)) = menu::split(&message.text) {
        routes::run_command(ctx, name, rest).await?;
        comments::pass_quote(ctx, quote).await?;
        return Ok(true);
    }
    if reply::steer(ctx, quote, &message.text).await? {
        return Ok(true);
    }
    if !ctx.files.is_empty() {
        return Ok(false);
    }
    if let Some(prompt) = pending_prompt {
        let is_answer = routes::answer(ctx, prompt, &message.text).await?;
        if is_answer {
            return Ok(true);
        }
    }
    if watch::request(ctx, &message.text).await? {
        return Ok(true);
    }
    let Some(quote) = quote else {
        return remind::request(ctx, &message.text, RequestSource::InChat).await;
    };
    // The model can put the hub's own message in a few words. After anyone else's it would have to
    // ask for approval.
    let has_model = ctx.has_model().await?;
    let is_quotable = (message.quotes_outside || !has_model) && !quote.is_private();
    if is_quotable
        && let Some(when) = phrase::read_pointing(&message.text, RequestSource::InChat, ctx.now())
    {
        let words = ctx.hub.config.secrets.scrub(&quote.text);
        remind::create_about(ctx, when, Excerpt::new(None, &words, message.id)).await?;
        return Ok(true);
    }
    if has_model {
        return Ok(false);
    }
    remind::request(ctx, &message.text, RequestSource::InChat).await
}

async fn begin_turn(
    ctx: &mut CommandContext<'_>,
    message: &mut UserMessage,
    quote: Option<Quote>,
) -> Result<()> {
    if let Some(quote) = quote {
        message.quotes_outside |= quote.has_outside_text(ctx).await?;
        message.quoted = Some(quote.for_model(ctx).await?);
    }
    ctx.begin_turn(message).await
}
