//! `/talk`: which agent answers in this chat or topic.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    attention::{Place, TalkButton},
    card::Page,
    ids::AgentId,
    store::Job,
    team::Team,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "talk", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Topic { agent: AgentId },
}

pub async fn command(visit: &mut Visit<'_>, name: &str) -> Result<()> {
    if name.is_empty() {
        return press(visit, Press::List { page: 1 }).await;
    }
    let talk_to = Team::load(visit.tx).await?.agent(name)?;
    switch(visit, TalkButton { talk_to }).await
}

pub async fn switch(visit: &mut Visit<'_>, TalkButton { talk_to }: TalkButton) -> Result<()> {
    let id = Team::load(visit.tx).await?.member(talk_to).id;
    let receipt = visit.chat.talk_to(visit.tx, id).await?;
    visit.show(receipt).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::Topic { .. } if visit.chat.place == Place::TERMINAL => refuse!("topic-only-telegram"),
        Press::Topic { agent } => visit.tx.enqueue(Job::Topic(visit.chat.id, agent)).await,
        Press::List { page } => {
            let team = Team::load(visit.tx).await?;
            let page = Page::of(page, team.agents.len() as i64);
            let card = page.slice(&team.agents).iter().fold(
                visit.card(msg!("talk-list", total = page.total)),
                |card, agent| {
                    let here = visit
                        .button(agent.label(), TalkButton { talk_to: agent.id })
                        .current(agent.id == visit.chat.agent_id);
                    card.row([here, visit.button(msg!("button-own-topic"), Press::Topic { agent: agent.id })])
                },
            );
            visit.show(card.row(page.buttons(|page| Press::List { page }))).await
        }
    }
}
