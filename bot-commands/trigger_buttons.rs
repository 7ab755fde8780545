//! The buttons under a trigger's receipts, reminders and notices.

use anyhow::Result;

use super::{Visit, webhook};
use crate::{
    attention::{About, Post},
    clock::MINUTE,
    triggers::{self, Form, Kind, Schedule, State, Trigger, TriggerButton, phrase::Guess},
};

pub async fn press(visit: &mut Visit<'_>, press: TriggerButton) -> Result<()> {
    use TriggerButton::*;
    let mut trigger = Trigger::find(visit.tx, visit.chat.scope(), press.trigger()).await?;
    let undo = match press {
        Set { state: State::Off | State::Deleted, .. } => trigger.switch_back(),
        LessOften { .. } => Some(trigger.restorer()),
        _ => None,
    };
    match press {
        Done { .. } => return visit.close(Some(msg!("reminder-done"))).await,
        Snooze { minutes, .. } => {
            let until = visit.tx.now + MINUTE * minutes;
            let form = Form::new(&trigger.text, Schedule::Once(until));
            let mut again = Trigger::create(visit.tx, &visit.chat, Kind::Reminder, form).await?;
            if let Some(excerpt) = trigger.excerpt {
                again.add_excerpt(visit.tx, excerpt.0).await?;
            }
            let when = visit.moment(until);
            return visit.close(Some(msg!("reminder-snoozed", when = when))).await;
        }
        Raise { runs, .. } => {
            trigger.raise_limit(visit.tx, runs).await?;
            return visit.close(Some(msg!("trigger-raised", runs = runs))).await;
        }
        Useful { .. } => {
            trigger.praise(visit.tx, visit.pressed.as_ref().map(|message| message.id).unwrap_or_default()).await?;
            let Some(mut card) = visit.pressed.as_ref().map(|message| message.card.0.clone()) else { return Ok(()) };
            card.buttons.iter_mut().for_each(|row| row.retain(|button| button.action["trigger"] != "useful"));
            return visit
                .show(Post::about(card.line(visit.text(msg!("notice-useful"))), About::Trigger(trigger.id)))
                .await;
        }
        Payload { call, .. } => {
            let payload = triggers::webhook::payload(visit.tx, &trigger, call).await?;
            return visit.send(payload).await;
        }
        Sign { id } => return webhook::offer_schemes(visit, id).await,
        AskToRotate { id } => return webhook::ask_to_rotate(visit, id).await,
        LessOften { slot, .. } => trigger.less_often(visit.tx, slot).await?,
        Set { state, .. } => trigger.set_state(visit.tx, state).await?,
        Edit { form, .. } => trigger.reshape(visit.tx, *form).await?,
        Review { reviewed, .. } => {
            trigger.reviewed = reviewed;
            trigger.save(visit.tx).await?;
        }
        Ring { .. } => {
            trigger.rings = true;
            trigger.save(visit.tx).await?;
        }
    }
    // A notice keeps its text, and the receipt comes under it.
    if visit.pressed.as_ref().is_some_and(|message| message.unasked) {
        visit.close(None).await?;
    }
    confirm(visit, &mut trigger, None, undo).await
}

pub async fn confirm(
    visit: &mut Visit<'_>,
    trigger: &mut Trigger,
    guess: Option<Guess>,
    undo: Option<TriggerButton>,
) -> Result<()> {
    match trigger.confirm(visit.tx, &visit.chat, guess, undo).await? {
        Some(receipt) => visit.show(receipt).await,
        None => visit.close(None).await,
    }
}
