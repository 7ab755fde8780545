//! The buttons under a trigger's receipts, reminders and notices.

use anyhow::Result;

use super::{CommandContext, webhook};
use crate::{
    attention::{MessageSubject, NewMessage},
    time::clock::MINUTE,
    triggers::{
        self, Schedule, Trigger, TriggerButton, TriggerForm, TriggerKind, TriggerState,
        phrase::Guess,
    },
};

pub async fn press(ctx: &mut CommandContext<'_>, press: TriggerButton) -> Result<()> {
    use TriggerButton::*;
    let mut trigger = Trigger::find(ctx.tx, ctx.chat.scope(), press.trigger()).await?;
    let undo = match press {
        Set {
            state: TriggerState::Off | TriggerState::Deleted,
            ..
        } => trigger.switch_back(),
        LessOften { .. } => Some(trigger.restorer()),
        _ => None,
    };
    match press {
        Done { .. } => return ctx.close(Some(msg!("reminder-done"))).await,
        Snooze { minutes, .. } => {
            let until = ctx.tx.now + MINUTE * minutes;
            let form = TriggerForm::new(&trigger.text, Schedule::Once(until));
            let mut again = Trigger::create(ctx.tx, &ctx.chat, TriggerKind::Reminder, form).await?;
            if let Some(excerpt) = trigger.excerpt {
                again.add_excerpt(ctx.tx, excerpt.0).await?;
            }
            let when = ctx.moment(until);
            return ctx.close(Some(msg!("reminder-snoozed", when = when))).await;
        }
        Raise { runs, .. } => {
            trigger.raise_limit(ctx.tx, runs).await?;
            return ctx.close(Some(msg!("trigger-raised", runs = runs))).await;
        }
        Useful { .. } => {
            trigger
                .praise(
                    ctx.tx,
                    ctx.pressed
                        .as_ref()
                        .map(|message| message.id)
                        .unwrap_or_default(),
                )
                .await?;
            let Some(mut card) = ctx.pressed.as_ref().map(|message| message.card.0.clone()) else {
                return Ok(());
            };
            card.buttons
                .iter_mut()
                .for_each(|row| row.retain(|button| button.action["trigger"] != "useful"));
            return ctx
                .show(NewMessage::about(
                    card.line(ctx.text(msg!("notice-useful"))),
                    MessageSubject::Trigger(trigger.id),
                ))
                .await;
        }
        Payload { call, .. } => {
            let payload = triggers::webhook::payload(ctx.tx, &trigger, call).await?;
            return ctx.send(payload).await;
        }
        Sign { id } => return webhook::offer_schemes(ctx, id).await,
        AskToRotate { id } => return webhook::ask_to_rotate(ctx, id).await,
        LessOften { slot, .. } => trigger.less_often(ctx.tx, slot).await?,
        Set { state, .. } => trigger.set_state(ctx.tx, state).await?,
        Edit { form, .. } => trigger.reshape(ctx.tx, *form).await?,
        Review { reviewed, .. } => {
            trigger.reviewed = reviewed;
            trigger.save(ctx.tx).await?;
        }
        Ring { .. } => {
            trigger.rings = true;
            trigger.save(ctx.tx).await?;
        }
    }
    // A notice keeps its text, and the receipt comes under it.
    if ctx.pressed.as_ref().is_some_and(|message| message.unasked) {
        ctx.close(None).await?;
    }
    confirm(ctx, &mut trigger, None, undo).await
}

pub async fn confirm(
    ctx: &mut CommandContext<'_>,
    trigger: &mut Trigger,
    guess: Option<Guess>,
    undo: Option<TriggerButton>,
) -> Result<()> {
    match trigger.confirm(ctx.tx, &ctx.chat, guess, undo).await? {
        Some(receipt) => ctx.show(receipt).await,
        None => ctx.close(None).await,
    }
}
