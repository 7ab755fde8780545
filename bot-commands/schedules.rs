//! The list of triggers: all of them under `/schedule`, and those of one kind under `/watch` and `/channels`.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, channels, trigger_card};
use crate::{
    card::Button,
    team::Person,
    text,
    triggers::{Kind, Source, Trigger},
};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "schedules", rename_all = "snake_case")]
pub enum Press {
    List { kind: Option<Kind>, page: i64 },
}

pub async fn press(visit: &mut Visit<'_>, Press::List { kind, page }: Press) -> Result<()> {
    list(visit, kind, page).await
}

/// Someone else's trigger carries their name. Its times are in the reader's zone.
pub async fn row(visit: &mut Visit<'_>, trigger: &Trigger, longest: usize) -> Result<String> {
    let mut name = if trigger.text.is_empty() {
        trigger.name(visit.language())
    } else {
        text::line(&trigger.text_with_gist(), longest)
    };
    if let Source::Page(watch) = &*trigger.source {
        name = format!("{name} · {}", text::line(&watch.describe(visit.language()).plain(visit.language()), longest));
    }
    let row = visit.text(msg!(
        "trigger-row",
        kind = trigger.kind,
        text = name,
        meaning = trigger.meaning(visit.tx.now, &visit.chat.person)
    ));
    if trigger.person_id == visit.chat.person.id {
        return Ok(row);
    }
    Ok(format!("{row} · {}", text::escape(&Person::load(visit.tx, trigger.person_id).await?.name)))
}

pub async fn list(visit: &mut Visit<'_>, kind: Option<Kind>, page: i64) -> Result<()> {
    let (page, triggers) = Trigger::list(visit.tx, &visit.chat, kind, page).await?;
    let (heading, help) = match kind {
        Some(Kind::Watch) => (msg!("watch-list", total = page.total), msg!("watch-help")),
        Some(Kind::Channel) => (msg!("channel-list", total = page.total), msg!("channel-help")),
        _ => (msg!("trigger-list", total = page.total), msg!("trigger-help")),
    };
    let mut card = visit.card(heading);
    let mut buttons = Vec::new();
    let back = Press::List { kind, page: page.number };
    for (number, trigger) in (page.offset() + 1..).zip(&triggers) {
        card = card.paragraph(format!("{number}\\. {}", row(visit, trigger, 80).await?));
        buttons.push(match kind {
            Some(Kind::Channel) => Button::new(number.to_string(), channels::Press::Read { id: trigger.id, page: 1 }),
            _ => Button::new(number.to_string(), trigger_card::Press { back, ..trigger_card::Press::open(trigger.id) }),
        });
    }
    if triggers.iter().all(|trigger| trigger.kind == Kind::Review) {
        card = card.paragraph(visit.text(help));
    }
    visit.show(card.grid(buttons).row(page.buttons(|page| Press::List { kind, page }))).await
}
