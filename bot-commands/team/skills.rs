//! `/skills`: what the agents know how to do.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    bot_commands::{
        CommandContext,
        deletion::{self, DeleteTarget},
    },
    display::card::{self, Button, Card, ListPage},
    store::ids::TaskId,
    team::{Skill, SkillCatalog, Team},
    text,
    work::Task,
};

/// Lists, opens or forgets skills, or learns one from a task.
#[derive(Serialize, Deserialize)]
#[serde(tag = "skills", rename_all = "snake_case")]
pub enum SkillButton {
    List { page: i64 },
    Open { name: String },
    AskToForget { name: String },
    Learn { task: TaskId },
}

pub async fn command(ctx: &mut CommandContext<'_>, name: &str) -> Result<()> {
    let button = match name {
        "" => SkillButton::List { page: 1 },
        name => SkillButton::Open { name: name.into() },
    };
    press(ctx, button).await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: SkillButton) -> Result<()> {
    let catalog = SkillCatalog::read(&ctx.hub.config.home, &Team::load(ctx.tx).await?);
    match press {
        SkillButton::List { page } => list(ctx, &catalog, page).await,
        SkillButton::Open { name } => open(ctx, catalog.find(&name)?).await,
        SkillButton::AskToForget { name } => {
            let question = msg!("skill-confirm", name = &name);
            let back = SkillButton::Open { name: name.clone() };
            deletion::ask(ctx, DeleteTarget::Skill, &name, question, back).await
        }
        SkillButton::Learn { task } => {
            let task = Task::find(ctx.tx, ctx.chat.scope(), task).await?;
            task.learn_from(ctx.tx, &ctx.chat).await?;
            Ok(())
        }
    }
}

async fn open(ctx: &mut CommandContext<'_>, skill: &Skill) -> Result<()> {
    let whole = Skill {
        body: skill.open(ctx.tx).await?,
        ..skill.clone()
    };
    let file = ctx.hub.config.secrets.scrub(&whole.as_file());
    let card = Card::new(card::verbatim(&text::clip(&file, 3_500)));
    let mut buttons = Vec::new();
    if skill.folder.is_none() && ctx.chat.person.is_owner() {
        let name = skill.name.clone();
        buttons.push(ctx.button(msg!("button-delete"), SkillButton::AskToForget { name }));
    }
    buttons.push(ctx.back(SkillButton::List { page: 1 }));
    ctx.show(card.row(buttons)).await
}

pub async fn forget(ctx: &mut CommandContext<'_>, name: &str) -> Result<()> {
    Skill::forget(ctx.tx, &ctx.chat.actor(), name).await?;
    ctx.show(ctx.receipt(msg!("skill-forgotten", name = name)))
        .await
}

async fn list(ctx: &mut CommandContext<'_>, catalog: &SkillCatalog, page: i64) -> Result<()> {
    let page = ListPage::of(page, catalog.skills.len() as i64);
    let mut card = ctx.card(msg!("skills-list", total = page.total));
    let mut buttons = Vec::new();
    for skill in page.slice(&catalog.skills) {
        let name = &skill.name;
        let description = text::line(&skill.description, 140);
        card = card.line(ctx.text(msg!("skill-row", name = name, description = description)));
        buttons.push(Button::new(name, SkillButton::Open { name: name.clone() }));
    }
    for (name, why) in catalog.broken.iter().take(ListPage::SIZE as usize) {
        card = card.paragraph(ctx.text(msg!("skill-broken", name = name, why = why.clone())));
    }
    let card = card.paragraph(ctx.text(msg!("skills-hint"))).pairs(buttons);
    ctx.show(card.row(page.buttons(|page| SkillButton::List { page })))
        .await
}
