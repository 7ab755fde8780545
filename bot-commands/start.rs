//! `/start`: what to try, and a check of the time zone.

use anyhow::Result;

use super::{
    Visit,
    awaited::{self, Awaited},
    settings,
};
use crate::{
    attention::Place,
    ids::DecisionId,
    preferences::{Name, Setting},
    text, zone,
};

/// The web view's links into the chat come as words after `/start`.
pub async fn command(visit: &mut Visit<'_>, word: &str) -> Result<()> {
    match word.split_once('_').unwrap_or((word, "")) {
        ("login", card) => super::login::link(visit, card).await,
        ("question", id) => super::decisions::show(visit, DecisionId(id.parse().unwrap_or(0))).await,
        ("trouble", _) => super::fleet::show(visit, crate::fleet::views::View::trouble()).await,
        ("going", _) if visit.chat.person.is_owner() => super::fleet::command(visit, "runs", "going").await,
        ("going", _) => super::going::list(visit, 1).await,
        _ => greet(visit).await,
    }
}

async fn greet(visit: &mut Visit<'_>) -> Result<()> {
    let mut card = visit.card(msg!("start"));
    if !visit.has_model().await? {
        card = card.paragraph(visit.text(msg!("failure-no-model")));
    }
    if !visit.chat.place.is_group() {
        let is_in_telegram = visit.chat.place != Place::TERMINAL;
        if is_in_telegram && visit.chat.person.is_owner() && crate::config::is_loopback(&visit.hub.address()) {
            card = card.paragraph(visit.text(msg!("reach-only-here")));
        }
        let zone = Setting::Timezone(visit.chat.person.zone).describe(visit.tx.now);
        let confirm = visit.button(msg!("button-zone-right"), settings::Press::KeepZone);
        card = card.paragraph(visit.text(msg!("start-zone", zone = zone))).row([confirm]);
        awaited::expect(visit, Awaited::Zone).await?;
    }
    visit.send(card).await
}

/// False when the words are not about the zone.
pub async fn answer(visit: &mut Visit<'_>, words: &str) -> Result<bool> {
    let (first, rest) = text::first_word(words);
    let first = text::fold(first.trim_end_matches([',', '.', '!']));
    let denies = text::is("no|nope|нет", &first);
    let zone = match zone::parse(if denies { rest } else { words }) {
        Some(zone) => zone,
        None if rest.is_empty() && text::is("yes|yep|right|correct|ok|да|верно|ага", &first) => {
            visit.chat.person.zone
        }
        None if denies || words.split_whitespace().count() <= 2 && !visit.has_model().await? => {
            awaited::expect(visit, Awaited::Zone).await?;
            return visit.say(Name::Timezone.hint()).await.map(|()| true);
        }
        None => return Ok(false),
    };
    settings::set(visit, Setting::Timezone(zone)).await.map(|()| true)
}
