//! `/skills`: what the agents know how to do.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    deletion::{self, Doomed},
};
use crate::{
    card,
    card::{Button, Card, Page},
    ids::TaskId,
    locale::Msg,
    team::{Shelf, Skill, Team},
    text,
    work::Task,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "skills", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Open { name: String },
    AskToForget { name: String },
    Learn { task: TaskId },
}

pub async fn command(visit: &mut Visit<'_>, name: &str) -> Result<()> {
    press(visit, if name.is_empty() { Press::List { page: 1 } } else { Press::Open { name: name.into() } }).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    let shelf = Shelf::read(&visit.hub.config.home, &Team::load(visit.tx).await?);
    match press {
        Press::List { page } => list(visit, &shelf, page).await,
        Press::Open { name } => {
            let skill = shelf.find(&name)?;
            let whole = Skill { body: skill.open(visit.tx).await?, ..skill.clone() }.as_file();
            let forget = (skill.folder.is_none() && visit.chat.person.is_owner())
                .then(|| visit.button(msg!("button-delete"), Press::AskToForget { name: skill.name.clone() }));
            let card = Card::new(card::verbatim(&text::clip(&visit.hub.config.secrets.scrub(&whole), 3_500)));
            visit.show(card.row(forget.into_iter().chain([visit.back(Press::List { page: 1 })]))).await
        }
        Press::AskToForget { name } => {
            deletion::ask(
                visit,
                Doomed::Skill,
                &name,
                msg!("skill-confirm", name = &name),
                Press::Open { name: name.clone() },
            )
            .await
        }
        Press::Learn { task } => {
            Task::find(visit.tx, visit.chat.scope(), task).await?.learn_from(visit.tx, &visit.chat).await.map(drop)
        }
    }
}

pub async fn forget(visit: &mut Visit<'_>, name: &str) -> Result<()> {
    Skill::forget(visit.tx, &visit.chat.actor(), name).await?;
    visit.show(visit.receipt(msg!("skill-forgotten", name = name))).await
}

async fn list(visit: &mut Visit<'_>, shelf: &Shelf, page: i64) -> Result<()> {
    let page = Page::of(page, shelf.skills.len() as i64);
    let row = |skill: &Skill| {
        visit.text(msg!("skill-row", name = &skill.name, description = text::line(&skill.description, 140)))
    };
    let card = page
        .slice(&shelf.skills)
        .iter()
        .fold(visit.card(msg!("skills-list", total = page.total)), |card, skill| card.line(row(skill)));
    let broken = |card: Card, (name, why): &(String, Msg)| {
        card.paragraph(visit.text(msg!("skill-broken", name = name, why = why.clone())))
    };
    let card =
        shelf.broken.iter().take(Page::SIZE as usize).fold(card, broken).paragraph(visit.text(msg!("skills-hint")));
    let card = card.pairs(
        page.slice(&shelf.skills)
            .iter()
            .map(|skill| Button::new(&skill.name, Press::Open { name: skill.name.clone() })),
    );
    visit.show(card.row(page.buttons(|page| Press::List { page }))).await
}
