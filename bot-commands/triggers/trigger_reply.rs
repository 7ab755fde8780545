//! Plain orders in reply to a trigger's message. The hub reads them itself: a turn would have the
//! outside text of the message in front of it, and so would have to ask before changing anything.

use anyhow::Result;

use super::{trigger_buttons, trigger_card};
use crate::{
    bot_commands::{CommandContext, keywords::says_only},
    store::ids::TriggerId,
    text,
    triggers::{Trigger, TriggerState, kind::ReplyOrders, phrase},
};

const PAUSING: &str =
    "pause|stop|disable|пауза|паузу|стоп|хватит|приостанови|останови|выключи|отключи";
const RESUMING: &str = "resume|unpause|enable|возобнови|включи";

/// Takes a reply to a trigger's message as an order. Returns false if it is for the assistant.
pub async fn steer(ctx: &mut CommandContext<'_>, id: TriggerId, words: &str) -> Result<bool> {
    let mut trigger = Trigger::load(ctx.tx, id).await?;
    let is_theirs = trigger.chat_id == ctx.chat.id
        && matches!(trigger.state, TriggerState::On | TriggerState::Off);
    if !is_theirs || !ctx.files.is_empty() {
        return Ok(false);
    }
    let folded = text::fold(words);
    let lead = pattern!(
        r"^(?:(?:make|set|change|check) (?:it|this|that)(?: to)?|(?:сделай|поставь|проверяй)(?: на)?)\s+"
    );
    let order = lead.replace(folded.trim_end_matches(['.', '!']), "");
    let is_own_edit = match trigger.kind.rules().reply_orders {
        ReplyOrders::None => return Ok(false),
        ReplyOrders::Usual => false,
        ReplyOrders::UsualAnd(is_edit) => is_edit(&order),
    };
    let is_schedule =
        matches!(phrase::read_when(&order, ctx.now()), Some(Ok((when, _))) if when.repeats());
    if is_own_edit || (is_schedule && trigger.has_slots()) {
        trigger_card::edit(ctx, id, &order).await?;
        return Ok(true);
    }
    let state = match pattern!(r"^turn (?:(?:it|this) )?(on|off)$").captures(&order) {
        Some(found) if &found[1] == "on" => TriggerState::On,
        Some(_) => TriggerState::Off,
        None if says_only(PAUSING, &order) => TriggerState::Off,
        None if says_only(RESUMING, &order) => TriggerState::On,
        None => return Ok(false),
    };
    let undo = trigger.undo_state_button();
    trigger.set_state(ctx.tx, state).await?;
    ctx.note_set(&trigger).await?;
    trigger_buttons::confirm(ctx, &mut trigger, None, undo).await?;
    Ok(true)
}
