//! `/remind`, `/schedule <when> <what>`, the same in plain chat.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
    forwards,
};
use crate::{
    chat::turn::Said,
    triggers::{
        Excerpt, Form, Kind, Schedule, Trigger,
        phrase::{self, Asked, Doubt, Guess, Request},
    },
};

/// Chooses one of two readings.
#[derive(Serialize, Deserialize)]
#[serde(tag = "reading", rename_all = "snake_case")]
pub enum Press {
    Choose { kind: Kind, text: String, schedule: Schedule },
}

/// `/remind` alone says how, and takes the next message as the rest.
pub async fn command(visit: &mut Visit<'_>, words: &str) -> Result<()> {
    if words.is_empty() {
        awaited::expect(visit, Awaited::Reminder).await?;
        return visit.say(msg!("remind-help")).await;
    }
    request(visit, words, Asked::As(Kind::Reminder)).await.map(drop)
}

/// False when the words are no such request. What the parser doubts goes to the model, if there is one.
pub async fn request(visit: &mut Visit<'_>, words: &str, asked: Asked) -> Result<bool> {
    let Some(request) = phrase::read(words, asked, visit.now()) else { return Ok(false) };
    let pointing = phrase::read_pointing(words, asked, visit.now());
    if let Some(when) = pointing.clone()
        && let Some(excerpt) = forwards::excerpt_of(&forwards::take_preceding(visit, true).await?)
    {
        return create_about(visit, when, excerpt).await.map(|()| true);
    }
    // With no forward, only the model knows what "this" is.
    if request.when.is_ok() && pointing.is_none() || !visit.has_model().await? {
        return settle(visit, request).await.map(|()| true);
    } else if !matches!(request.when, Err(Doubt::NotOne)) {
        awaited::expect(visit, Awaited::Doubted { words: words.into(), kind: request.kind }).await?;
    }
    let text = match asked {
        Asked::InChat => return Ok(false),
        Asked::As(Kind::Reminder) => format!("/remind {words}"),
        Asked::As(_) => format!("/schedule {words}"),
    };
    visit.begin_turn(&Said { text, id: visit.message, ..Said::default() }).await.map(|()| true)
}

/// Reads a request with no help from the model. False when it has no time in it and need not have.
pub async fn unaided(visit: &mut Visit<'_>, words: &str, kind: Kind, insists: bool) -> Result<bool> {
    let request = phrase::read(words, Asked::As(kind), visit.now());
    let Some(request) = request.filter(|request| insists || !matches!(request.when, Err(Doubt::NoTime))) else {
        return Ok(false);
    };
    settle(visit, request).await.map(|()| true)
}

/// The answer to "When?" or "Which?". False when it is about something else.
pub async fn answer(
    visit: &mut Visit<'_>,
    kind: Kind,
    text: String,
    choices: Vec<Schedule>,
    words: &str,
) -> Result<bool> {
    let (now, Some(when)) = (visit.now(), phrase::read_when(words, visit.now())) else { return Ok(false) };
    // A time alone picks the reading that has it, on that reading's day.
    let time = phrase::read_times(words).and_then(|times| times.first().copied());
    let time_of = |schedule: &Schedule| schedule.next(now.moment, now.zone).map(|slot| slot.local(now.zone).time());
    let chosen = choices.into_iter().find(|choice| when.is_ok() && time.is_some() && time_of(choice) == time);
    settle(visit, Request { kind, text, when: chosen.map_or(when, |schedule| Ok((schedule, None))) })
        .await
        .map(|()| true)
}

async fn settle(visit: &mut Visit<'_>, Request { kind, text, when }: Request) -> Result<()> {
    let doubt = match when {
        Ok((Schedule::Once(at), _)) if at <= visit.tx.now => {
            awaited::expect(visit, Awaited::When { kind, text, choices: Vec::new() }).await?;
            return visit.say(msg!("schedule-past", when = visit.moment(at))).await;
        }
        Ok((schedule, guess)) => return create(visit, kind, &text, schedule, guess).await,
        Err(doubt) => doubt,
    };
    let mut card = visit.card(doubt.question(visit.tx.now, &visit.chat.person));
    let choices = if let Doubt::Either(one, other) = &doubt { vec![one.clone(), other.clone()] } else { Vec::new() };
    for schedule in choices.clone() {
        let label = schedule.label(visit.tx.now, &visit.chat.person);
        card = card.row([visit.button(label, Press::Choose { kind, text: text.clone(), schedule })]);
    }
    if !matches!(doubt, Doubt::NoText | Doubt::Stray(_) | Doubt::NotOne) {
        awaited::expect(visit, Awaited::When { kind, text, choices }).await?;
    }
    visit.send(card).await
}

pub async fn press(visit: &mut Visit<'_>, Press::Choose { kind, text, schedule }: Press) -> Result<()> {
    create(visit, kind, &text, schedule, None).await
}

async fn create(visit: &mut Visit<'_>, kind: Kind, text: &str, schedule: Schedule, guess: Option<Guess>) -> Result<()> {
    let mut trigger = Trigger::create(visit.tx, &visit.chat, kind, Form::new(text, schedule)).await?;
    if kind == Kind::Reminder
        && let Some(excerpt) = forwards::excerpt_of(&forwards::take_preceding(visit, false).await?)
    {
        trigger.add_excerpt(visit.tx, excerpt).await?;
    }
    confirm(visit, trigger, guess).await
}

/// A reminder of someone else's words.
pub async fn create_about(
    visit: &mut Visit<'_>,
    (schedule, guess): (Schedule, Option<Guess>),
    excerpt: Excerpt,
) -> Result<()> {
    let form = Form::new(&msg!("reminder-of-message").plain(visit.language()), schedule);
    let mut trigger = Trigger::create(visit.tx, &visit.chat, Kind::Reminder, form).await?;
    trigger.add_excerpt(visit.tx, excerpt).await?;
    confirm(visit, trigger, guess).await
}

async fn confirm(visit: &mut Visit<'_>, mut trigger: Trigger, guess: Option<Guess>) -> Result<()> {
    visit.note_made(&trigger).await?;
    let Some(mut receipt) = trigger.confirm(visit.tx, &visit.chat, guess, None).await? else { return Ok(()) };
    if trigger.kind == Kind::Run && !visit.has_model().await? {
        receipt.card = receipt.card.line(visit.text(msg!("trigger-needs-model")));
    }
    visit.show(receipt).await
}
