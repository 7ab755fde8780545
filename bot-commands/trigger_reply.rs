//! Plain orders in reply to a trigger's message. The hub reads them itself: a turn would have the outside text of the
//! message in front of it, and so would have to ask before changing anything.

use anyhow::Result;

use super::{Visit, reply::says_only, trigger_buttons, trigger_card};
use crate::{
    ids::TriggerId,
    text,
    triggers::{Kind, State, Trigger, phrase},
};

const PAUSING: &str = "pause|stop|disable|пауза|паузу|стоп|хватит|приостанови|останови|выключи|отключи";
const RESUMING: &str = "resume|unpause|enable|возобнови|включи";

/// False when the words are the assistant's to deal with.
pub async fn steer(visit: &mut Visit<'_>, id: TriggerId, words: &str) -> Result<bool> {
    let mut trigger = Trigger::load(visit.tx, id).await?;
    let is_theirs = trigger.chat_id == visit.chat.id && matches!(trigger.state, State::On | State::Off);
    if !is_theirs || trigger.kind == Kind::Reminder || !visit.files.is_empty() {
        return Ok(false);
    }
    let said = text::fold(words);
    let lead =
        pattern!(r"^(?:(?:make|set|change|check) (?:it|this|that)(?: to)?|(?:сделай|поставь|проверяй)(?: на)?)\s+");
    let order = lead.replace(said.trim_end_matches(['.', '!']), "");
    let is_limit = pattern!(r"^(?:below|above|under|over|ниже|выше|дешевле|дороже) \p{Sc}?[0-9][0-9 .,]*\p{Sc}?$");
    let is_schedule = matches!(phrase::read_when(&order, visit.now()), Some(Ok((when, _))) if when.repeats());
    if trigger.kind == Kind::Watch && is_limit.is_match(&order) || trigger.kind != Kind::Webhook && is_schedule {
        return trigger_card::edit(visit, id, &order).await.map(|()| true);
    }
    let state = match pattern!(r"^turn (?:(?:it|this) )?(on|off)$").captures(&order) {
        Some(found) if &found[1] == "on" => State::On,
        Some(_) => State::Off,
        None if says_only(PAUSING, &order) => State::Off,
        None if says_only(RESUMING, &order) => State::On,
        None => return Ok(false),
    };
    let undo = trigger.switch_back();
    trigger.set_state(visit.tx, state).await?;
    visit.note_set(&trigger).await?;
    trigger_buttons::confirm(visit, &mut trigger, None, undo).await.map(|()| true)
}
