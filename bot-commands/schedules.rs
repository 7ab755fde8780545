//! `/schedule` alone: the list of reminders and schedules, and the card of each.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    attention::{About, Post},
    card::Button,
    ids::TriggerId,
    team::Person,
    text,
    triggers::{State, Trigger},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "schedules", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Open { id: TriggerId, page: i64 },
    AskToDelete { id: TriggerId, page: i64 },
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    let (id, page) = match press {
        Press::List { page } => return list(visit, page).await,
        Press::Open { id, page } | Press::AskToDelete { id, page } => (id, page),
    };
    let (trigger, language) = (Trigger::find(visit.tx, visit.chat.scope(), id).await?, visit.language());
    let card = if let Press::AskToDelete { .. } = press {
        let delete = trigger.switch(language, msg!("button-delete"), State::Deleted);
        let back = visit.button(msg!("button-back"), Press::Open { id, page });
        visit.card(msg!("trigger-confirm", text = text::line(&trigger.text, 200))).row([delete, back])
    } else {
        let switch = match trigger.state {
            State::On => trigger.switch(language, msg!("button-turn-off"), State::Off),
            _ => trigger.switch(language, msg!("button-turn-on"), State::On),
        };
        let delete = visit.button(msg!("button-delete"), Press::AskToDelete { id, page });
        let back = visit.button(msg!("button-back"), Press::List { page });
        crate::card::Card::new(row(visit, &trigger, 3_500).await?).row([switch, delete]).row([back])
    };
    visit.show(Post::about(card, About::Trigger(id))).await
}

/// Someone else's trigger carries their name. Its times are in the reader's zone.
pub async fn row(visit: &mut Visit<'_>, trigger: &Trigger, longest: usize) -> Result<String> {
    let meaning = trigger.meaning(visit.tx.now, &visit.chat.person);
    let row = visit.text(msg!(
        "trigger-row",
        kind = trigger.kind,
        text = text::line(&trigger.text, longest),
        meaning = meaning
    ));
    if trigger.person_id == visit.chat.person.id {
        return Ok(row);
    }
    Ok(format!("{row} · {}", text::escape(&Person::load(visit.tx, trigger.person_id).await?.name)))
}

pub async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    let (page, triggers) = Trigger::list(visit.tx, visit.chat.scope(), page).await?;
    let mut card = visit.card(msg!("trigger-list", total = page.total));
    let mut buttons = Vec::new();
    for (number, trigger) in (page.offset() + 1..).zip(&triggers) {
        card = card.paragraph(format!("{number}\\. {}", row(visit, trigger, 80).await?));
        buttons.push(Button::new(number.to_string(), Press::Open { id: trigger.id, page: page.number }));
    }
    visit.show(card.grid(buttons).row(page.buttons(|page| Press::List { page }))).await
}
