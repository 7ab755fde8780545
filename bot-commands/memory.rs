//! `/memory`: list, add and delete facts.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    card::{Button, Page},
    chat::{
        inputs::Cause,
        memory::{Memory, MemoryButton},
    },
    ids::{MemoryId, PersonId},
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "memory", rename_all = "snake_case")]
pub enum Press {
    List { person: PersonId, page: i64 },
    AskToForget { fact: MemoryId, page: i64 },
}

pub async fn command(visit: &mut Visit<'_>, fact: &str) -> Result<()> {
    if fact.is_empty() {
        return list(visit, visit.chat.person.id, 1).await;
    }
    let memory = Memory::add(visit.tx, &visit.chat, fact).await?;
    visit.cause = Some(Cause::Memory(memory.id));
    visit.send(memory.receipt(true, visit.language())).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::List { person, page } => list(visit, person, page).await,
        Press::AskToForget { fact, page } => {
            let memory = Memory::find(visit.tx, &visit.chat, fact).await?;
            let delete = (msg!("button-delete"), MemoryButton::Forget { fact });
            let back = Press::List { person: memory.person_id, page };
            visit.confirm(msg!("memory-confirm", text = &memory.text), delete, back).await
        }
    }
}

pub async fn receipt_press(visit: &mut Visit<'_>, press: MemoryButton) -> Result<()> {
    let (MemoryButton::Forget { fact } | MemoryButton::Restore { fact }) = press;
    let kept = matches!(press, MemoryButton::Restore { .. });
    let memory = Memory::find(visit.tx, &visit.chat, fact).await?;
    memory.set_kept(visit.tx, kept).await?;
    visit.show(memory.receipt(kept, visit.language())).await
}

async fn list(visit: &mut Visit<'_>, person: PersonId, page: i64) -> Result<()> {
    visit.chat.must_be_private()?;
    if person != visit.chat.person.id {
        visit.chat.person.must_be_owner()?;
    }
    let facts = Memory::all_of(visit.tx, person).await?;
    let page = Page::of(page, facts.len() as i64);
    let mut card = visit.card(msg!("memory-list", total = page.total));
    let mut buttons = Vec::new();
    for (number, memory) in (page.offset() + 1..).zip(page.slice(&facts)) {
        card = card.line(visit.text(msg!("numbered", number = number, text = text::line(&memory.text, 300))));
        buttons.push(Button::new(format!("🗑 {number}"), Press::AskToForget { fact: memory.id, page: page.number }));
    }
    visit.show(card.grid(buttons).row(page.buttons(|page| Press::List { person, page }))).await
}
