//! A trigger's card, from which it is run, tested, edited, discussed and deleted.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
    channels, schedules, trigger_buttons, webhook,
};
use crate::{
    attention::{About, Post},
    card::Card,
    ids::TriggerId,
    text,
    triggers::{Form, Kind, Purpose, Source, State, Trigger, TriggerButton, history},
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Press {
    pub manage: Act,
    pub id: TriggerId,
    /// The list that the card was opened from.
    pub back: schedules::Press,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Open,
    Run(Purpose),
    Edit,
    History(i64),
    Discuss,
    AskToDelete,
}

impl Press {
    pub fn open(id: TriggerId) -> Press {
        Press { manage: Act::Open, id, back: schedules::Press::List { kind: None, page: 1 } }
    }
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    let mut trigger = Trigger::find(visit.tx, visit.chat.scope(), press.id).await?;
    let language = visit.language();
    let name = trigger.name(language);
    let to = |manage| Press { manage, ..press };
    let back = visit.back(to(Act::Open));
    let card = match press.manage {
        Act::Open => card(visit, &trigger, press).await?,
        Act::Run(purpose) => {
            trigger.run_now(visit.tx, &visit.chat, purpose).await?;
            card(visit, &trigger, press).await?.paragraph(visit.text(msg!("trigger-started")))
        }
        Act::Edit => {
            awaited::expect(visit, Awaited::TriggerEdit(trigger.id)).await?;
            visit.card(msg!("trigger-edit", kind = trigger.kind, name = name)).row([back])
        }
        Act::History(page) => {
            let (page, entries) = history::list(visit.tx, trigger.id, page).await?;
            let heading = visit.card(msg!("history-heading", name = name, total = page.total));
            let card = entries.iter().fold(heading, |card, entry| {
                card.line(visit.text(entry.describe(visit.tx.now, visit.chat.person.zone)))
            });
            card.row(page.buttons(|page| to(Act::History(page)))).row([back])
        }
        Act::Discuss => {
            // Its history may quote outside text, so that is left for the assistant to look up.
            let summary = trigger.summary(visit.tx.now, &visit.chat.person);
            visit.chat.note(visit.tx, &format!("The person wants to discuss {summary}")).await?;
            visit.pressed = None;
            visit.card(msg!("trigger-discuss", name = name))
        }
        Act::AskToDelete => visit
            .card(msg!("trigger-confirm", text = name))
            .row([trigger.switch(language, msg!("button-delete"), State::Deleted), back]),
    };
    visit.show(Post::about(card, About::Trigger(trigger.id))).await
}

async fn card(visit: &mut Visit<'_>, trigger: &Trigger, press: Press) -> Result<Card> {
    let (language, id) = (visit.language(), trigger.id);
    let mut card = Card::new(schedules::row(visit, trigger, 3_500).await?);
    let (addresses, skipped) = match &*trigger.source {
        Source::Page(watch) => (std::slice::from_ref(&watch.url), 1),
        Source::Feeds(sources) => (&sources[..], 0),
        Source::None => (&[][..], 0),
    };
    card = trigger
        .details(visit.tx.now, language)
        .into_iter()
        .skip(skipped)
        .fold(card, |card, line| card.line(visit.text(line)));
    card = addresses.iter().fold(card, |card, url| card.line(text::escape(url.as_str())));

    let button = |label, manage| visit.button(label, Press { manage, ..press });
    let switch = match trigger.state {
        State::On => trigger.switch(language, msg!("button-turn-off"), State::Off),
        _ => trigger.switch(language, msg!("button-turn-on"), State::On),
    };
    let run = (trigger.kind != Kind::Webhook).then(|| button(msg!("button-run-now"), Act::Run(Purpose::Now)));
    let own = match trigger.kind {
        Kind::Run => Some(visit.button(
            msg!("button-review-results", reviewed = trigger.reviewed),
            TriggerButton::Review { id, reviewed: !trigger.reviewed },
        )),
        Kind::Watch => Some(button(msg!("button-test"), Act::Run(Purpose::Test))),
        Kind::Channel => Some(visit.button(msg!("button-read"), channels::Press::Read { id, page: 1 })),
        Kind::Webhook => Some(visit.button(msg!("button-address"), webhook::Press::Address { id })),
        _ => None,
    };
    let form = Box::new(Form { muffled: false, ..trigger.form() });
    Ok(card
        .row([switch].into_iter().chain(run).chain(own))
        .row(trigger.muffled.then(|| visit.button(msg!("button-unmuffle"), TriggerButton::Edit { id, form })))
        .row([
            button(msg!("button-edit"), Act::Edit),
            button(msg!("button-history"), Act::History(1)),
            button(msg!("button-discuss"), Act::Discuss),
        ])
        .row([button(msg!("button-delete"), Act::AskToDelete), visit.back(press.back)]))
}

/// The words that follow a press of Edit.
pub async fn edit(visit: &mut Visit<'_>, id: TriggerId, words: &str) -> Result<()> {
    let mut trigger = Trigger::find(visit.tx, visit.chat.scope(), id).await?;
    let undo = trigger.restorer();
    let guess = trigger.edit(visit.tx, words).await?;
    trigger_buttons::confirm(visit, &mut trigger, guess, Some(undo)).await
}
