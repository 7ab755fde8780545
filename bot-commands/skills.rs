//! `/skills`: what the agents know how to do.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext,
    deletion::{self, DeleteTarget},
};
use crate::{
    display::{
        card,
        card::{Button, Card, ListPage},
    },
    store::ids::TaskId,
    team::{Skill, SkillCatalog, Team},
    text,
    wording::locale::Msg,
    work::Task,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "skills", rename_all = "snake_case")]
pub enum SkillButton {
    List { page: i64 },
    Open { name: String },
    AskToForget { name: String },
    Learn { task: TaskId },
}

pub async fn command(ctx: &mut CommandContext<'_>, name: &str) -> Result<()> {
    press(
        ctx,
        if name.is_empty() {
            SkillButton::List { page: 1 }
        } else {
            SkillButton::Open { name: name.into() }
        },
    )
    .await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: SkillButton) -> Result<()> {
    let catalog = SkillCatalog::read(&ctx.hub.config.home, &Team::load(ctx.tx).await?);
    match press {
        SkillButton::List { page } => list(ctx, &catalog, page).await,
        SkillButton::Open { name } => {
            let skill = catalog.find(&name)?;
            let whole = Skill {
                body: skill.open(ctx.tx).await?,
                ..skill.clone()
            }
            .as_file();
            let forget = (skill.folder.is_none() && ctx.chat.person.is_owner()).then(|| {
                ctx.button(
                    msg!("button-delete"),
                    SkillButton::AskToForget {
                        name: skill.name.clone(),
                    },
                )
            });
            let card = Card::new(card::verbatim(&text::clip(
                &ctx.hub.config.secrets.scrub(&whole),
                3_500,
            )));
            ctx.show(
                card.row(
                    forget
                        .into_iter()
                        .chain([ctx.back(SkillButton::List { page: 1 })]),
                ),
            )
            .await
        }
        SkillButton::AskToForget { name } => {
            deletion::ask(
                ctx,
                DeleteTarget::Skill,
                &name,
                msg!("skill-confirm", name = &name),
                SkillButton::Open { name: name.clone() },
            )
            .await
        }
        SkillButton::Learn { task } => Task::find(ctx.tx, ctx.chat.scope(), task)
            .await?
            .learn_from(ctx.tx, &ctx.chat)
            .await
            .map(drop),
    }
}

pub async fn forget(ctx: &mut CommandContext<'_>, name: &str) -> Result<()> {
    Skill::forget(ctx.tx, &ctx.chat.actor(), name).await?;
    ctx.show(ctx.receipt(msg!("skill-forgotten", name = name)))
        .await
}

async fn list(ctx: &mut CommandContext<'_>, catalog: &SkillCatalog, page: i64) -> Result<()> {
    let page = ListPage::of(page, catalog.skills.len() as i64);
    let row = |skill: &Skill| {
        ctx.text(msg!(
            "skill-row",
            name = &skill.name,
            description = text::line(&skill.description, 140)
        ))
    };
    let card = page.slice(&catalog.skills).iter().fold(
        ctx.card(msg!("skills-list", total = page.total)),
        |card, skill| card.line(row(skill)),
    );
    let broken = |card: Card, (name, why): &(String, Msg)| {
        card.paragraph(ctx.text(msg!("skill-broken", name = name, why = why.clone())))
    };
    let card = catalog
        .broken
        .iter()
        .take(ListPage::SIZE as usize)
        .fold(card, broken)
        .paragraph(ctx.text(msg!("skills-hint")));
    let card = card.pairs(page.slice(&catalog.skills).iter().map(|skill| {
        Button::new(
            &skill.name,
            SkillButton::Open {
                name: skill.name.clone(),
            },
        )
    }));
    ctx.show(card.row(page.buttons(|page| SkillButton::List { page })))
        .await
}
