//! `/remind`, `/schedule <when> <what>`, the same in plain chat, and the buttons under what they make.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
};
use crate::{
    chat::turn::{self, Said},
    clock::MINUTE,
    locale,
    store::facts::Fact,
    triggers::{
        Kind, Schedule, State, Trigger, TriggerButton,
        phrase::{self, Asked, Doubt, Guess, Now, Request},
    },
};

/// Chooses one of two readings.
#[derive(Serialize, Deserialize)]
#[serde(tag = "reading", rename_all = "snake_case")]
pub enum Press {
    Choose { kind: Kind, text: String, schedule: Schedule },
}

fn now(visit: &Visit) -> Now {
    Now { moment: visit.tx.now, zone: visit.chat.person.zone }
}

/// False when the words are no such request. What the parser doubts goes to the model, if there is one.
pub async fn request(visit: &mut Visit<'_>, words: &str, asked: Asked) -> Result<bool> {
    let Some(request) = phrase::read(words, asked, now(visit)) else { return Ok(false) };
    if request.when.is_ok() || Fact::HasModel.get(visit.tx).await? != Some(true) {
        return settle(visit, request).await.map(|()| true);
    }
    let text = match asked {
        Asked::InChat => return Ok(false),
        Asked::As(Kind::Reminder) => format!("/remind {words}"),
        Asked::As(Kind::Run) => format!("/schedule {words}"),
    };
    turn::begin(visit.tx, &mut visit.chat, &Said { text, id: visit.message, ..Said::default() }).await.map(|()| true)
}

/// The answer to "When?". False when it is about something else.
pub async fn answer(visit: &mut Visit<'_>, kind: Kind, text: String, words: &str) -> Result<bool> {
    let Some(when) = phrase::read_when(words, now(visit)) else { return Ok(false) };
    settle(visit, Request { kind, text, when }).await.map(|()| true)
}

async fn settle(visit: &mut Visit<'_>, Request { kind, text, when }: Request) -> Result<()> {
    let doubt = match when {
        Ok((schedule, guess)) => return create(visit, kind, &text, schedule, guess).await,
        Err(doubt) => doubt,
    };
    let mut card = visit.card(doubt.question(visit.tx.now, &visit.chat.person));
    if let Doubt::Either(one, other) = &doubt {
        for schedule in [one.clone(), other.clone()] {
            let label = schedule.label(visit.tx.now, &visit.chat.person);
            card = card.row([visit.button(label, Press::Choose { kind, text: text.clone(), schedule })]);
        }
    }
    if matches!(doubt, Doubt::NoTime | Doubt::NoSuchDate | Doubt::WrongWeekday(_) | Doubt::Unclear) {
        awaited::expect(visit, Awaited::When { kind, text }).await?;
    }
    visit.send(card).await
}

pub async fn press(visit: &mut Visit<'_>, Press::Choose { kind, text, schedule }: Press) -> Result<()> {
    create(visit, kind, &text, schedule, None).await
}

async fn create(visit: &mut Visit<'_>, kind: Kind, text: &str, schedule: Schedule, guess: Option<Guess>) -> Result<()> {
    let trigger = Trigger::create(visit.tx, &visit.chat, kind, text, schedule).await?;
    let (now, person) = (visit.tx.now, &visit.chat.person);
    visit.chat.note(visit.tx, &format!("The hub set: {}", trigger.summary(now, person))).await?;
    let mut receipt = trigger.receipt(now, person, guess, None);
    if kind == Kind::Run && Fact::HasModel.get(visit.tx).await? != Some(true) {
        receipt.card = receipt.card.line(visit.text(msg!("trigger-needs-model")));
    }
    visit.show(receipt).await
}

pub async fn trigger_press(visit: &mut Visit<'_>, press: TriggerButton) -> Result<()> {
    use TriggerButton::*;
    let (Set { id, .. } | Edit { id, .. } | Ring { id } | Raise { id, .. } | Done { id } | Snooze { id, .. }) = press;
    let mut trigger = Trigger::find(visit.tx, visit.chat.scope(), id).await?;
    let undo = trigger.switch_back().filter(|_| matches!(press, Set { state: State::Off | State::Deleted, .. }));
    match press {
        Done { .. } => return visit.close(Some(msg!("reminder-done"))).await,
        Snooze { minutes, .. } => {
            let until = visit.tx.now + MINUTE * minutes;
            Trigger::create(visit.tx, &visit.chat, Kind::Reminder, &trigger.text, Schedule::Once(until)).await?;
            let when = locale::moment(until, visit.tx.now, visit.chat.person.zone);
            return visit.close(Some(msg!("reminder-snoozed", when = when))).await;
        }
        Raise { runs, .. } => {
            Trigger { daily_runs: runs, ..trigger }.save(visit.tx).await?;
            return visit.close(Some(msg!("trigger-raised", runs = runs))).await;
        }
        Set { state, .. } => trigger.set_state(visit.tx, state).await?,
        Edit { text, schedule, .. } => trigger.edit(visit.tx, Some(text), Some(schedule)).await?,
        Ring { .. } => {
            trigger.rings = true;
            trigger.save(visit.tx).await?;
        }
    }
    visit.show(trigger.receipt(visit.tx.now, &visit.chat.person, None, undo)).await
}
