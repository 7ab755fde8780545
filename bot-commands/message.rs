//! A person's message: the hub handles what it can read by itself, and the rest becomes a turn.

use anyhow::Result;

use super::{
    Quote, Visit,
    awaited::{self, Awaited},
    edits::{self, Rest},
    forwards, menu, remind, reply, watch,
};
use crate::{
    chat::{inputs::Received, turn::Said},
    triggers::{
        Excerpt,
        phrase::{self, Asked},
    },
};

pub async fn take(visit: &mut Visit<'_>, mut said: Said, quote: Option<Quote>) -> Result<()> {
    said.text = visit.hub.config.secrets.scrub(said.text.trim_start_matches('\u{feff}').trim());
    visit.message = said.id;
    visit.sent_at = said.sent_at.unwrap_or(visit.tx.now);
    visit.is_edit = said.is_edit;
    visit.is_reply = quote.is_some();
    visit.files = said.files(visit.tx, visit.chat.id).await?;

    let rest = if said.is_edit { edits::correct(visit, &mut said).await? } else { Rest::Anew };
    match rest {
        Rest::Nothing => {}
        Rest::ForModel => begin_turn(visit, &mut said, quote).await?,
        Rest::Anew => {
            visit.cause = None;
            let awaited = awaited::take(visit).await?;
            if !handle_unaided(visit, &said, quote.as_ref(), awaited).await? {
                begin_turn(visit, &mut said, quote).await?;
            }
        }
    }
    Received::record(visit.tx, visit.chat.id, &said, visit.cause).await
}

/// False when it takes the model.
async fn handle_unaided(
    visit: &mut Visit<'_>,
    said: &Said,
    quote: Option<&Quote>,
    awaited: Option<Awaited>,
) -> Result<bool> {
    // A forward is someone else's words: never a command, a reminder or an answer.
    if said.forwarded_from.is_some() {
        return forwards::follow_comment(visit, said, awaited).await;
    }
    if let Some((name, rest)) = menu::split(&said.text) {
        menu::run(visit, name, rest).await?;
        return forwards::pass_quote(visit, quote).await.map(|()| true);
    }
    if reply::steer(visit, quote, &said.text).await? {
        return Ok(true);
    }
    if !visit.files.is_empty() {
        return Ok(false);
    }
    if awaited::answer(visit, awaited, &said.text).await? || watch::request(visit, &said.text).await? {
        return Ok(true);
    }
    let Some(quote) = quote else { return remind::request(visit, &said.text, Asked::InChat).await };
    // The model can put the hub's own message in a few words. After anyone else's it would have to ask for approval.
    let has_model = visit.has_model().await?;
    let is_quotable = (said.quotes_outside || !has_model) && !reply::is_private(quote);
    if is_quotable && let Some(when) = phrase::read_pointing(&said.text, Asked::InChat, visit.now()) {
        let words = visit.hub.config.secrets.scrub(&quote.text);
        return remind::create_about(visit, when, Excerpt::new(None, &words, said.id)).await.map(|()| true);
    }
    Ok(!has_model && remind::request(visit, &said.text, Asked::InChat).await?)
}

async fn begin_turn(visit: &mut Visit<'_>, said: &mut Said, quote: Option<Quote>) -> Result<()> {
    if let Some(quote) = quote {
        said.quotes_outside |= reply::is_outside(visit, &quote).await?;
        said.quoted = Some(reply::context(visit, quote).await?);
    }
    visit.begin_turn(said).await
}
