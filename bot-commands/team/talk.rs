//! `/talk`: which agent answers in this chat or topic.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::{ChatAddress, TalkButton},
    bot_commands::CommandContext,
    display::card::ListPage,
    store::{Job, ids::AgentId},
    team::Team,
};

/// Lists the agents to talk to, or gives one a topic of its own.
#[derive(Serialize, Deserialize)]
#[serde(tag = "talk", rename_all = "snake_case")]
pub enum TalkChoiceButton {
    List { page: i64 },
    Topic { agent: AgentId },
}

pub async fn command(ctx: &mut CommandContext<'_>, name: &str) -> Result<()> {
    if name.is_empty() {
        return list(ctx, 1).await;
    }
    let talk_to = Team::load(ctx.tx).await?.agent(name)?;
    switch(ctx, TalkButton { talk_to }).await
}

pub async fn switch(
    ctx: &mut CommandContext<'_>,
    TalkButton { talk_to }: TalkButton,
) -> Result<()> {
    let id = Team::load(ctx.tx).await?.agent_by_id(talk_to).id;
    let receipt = ctx.chat.talk_to(ctx.tx, id).await?;
    ctx.show(receipt).await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: TalkChoiceButton) -> Result<()> {
    match press {
        TalkChoiceButton::Topic { .. } if ctx.chat.place == ChatAddress::TERMINAL => {
            refuse!("topic-only-telegram")
        }
        TalkChoiceButton::Topic { agent } => ctx.tx.enqueue(Job::Topic(ctx.chat.id, agent)).await,
        TalkChoiceButton::List { page } => list(ctx, page).await,
    }
}

async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    let team = Team::load(ctx.tx).await?;
    let page = ListPage::of(page, team.agents.len() as i64);
    let mut card = ctx.card(msg!("talk-list", total = page.total));
    for agent in page.slice(&team.agents) {
        let here = ctx.button(agent.label(), TalkButton { talk_to: agent.id });
        let topic = TalkChoiceButton::Topic { agent: agent.id };
        card = card.row([
            here.current(agent.id == ctx.chat.agent_id),
            ctx.button(msg!("button-own-topic"), topic),
        ]);
    }
    let pages = page.buttons(|page| TalkChoiceButton::List { page });
    ctx.show(card.row(pages)).await
}
