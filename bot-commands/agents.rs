//! `/agents`: external agents and their keys.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, policies};
use crate::{
    attention::{About, Post},
    card,
    card::{Button, Card, Page},
    ids::{AgentId, KeyId},
    locale,
    team::Agent,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "agents", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Open { agent: AgentId },
    MakeKey { name: String },
    AskToRevoke { agent: AgentId, key: KeyId },
    Revoke { agent: AgentId, key: KeyId },
}

pub async fn command(visit: &mut Visit<'_>, name: &str) -> Result<()> {
    let press = match Agent::named(visit.tx, name).await? {
        Some(agent) => Press::Open { agent: agent.id },
        None if name.is_empty() => Press::List { page: 1 },
        None => {
            visit.must_be_owner_in_private()?;
            let make =
                visit.button(msg!("button-make-key"), Press::MakeKey { name: Agent::checked_name(name)?.into() });
            return visit.send(visit.card(msg!("agent-offer", name = name)).row([make])).await;
        }
    };
    self::press(visit, press).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    visit.must_be_owner_in_private()?;
    match press {
        Press::List { page } => list(visit, page).await,
        Press::Open { agent } => open(visit, agent).await,
        Press::MakeKey { name } => {
            let (agent, key) = Agent::make_key(visit.tx, &visit.chat.actor(), &name).await?;
            open(visit, agent.id).await?;
            let example = format!(
                r#"curl {} -H 'X-API-Key: {key}' -d '{{"type": "review", "title": "Deploy?"}}'"#,
                visit.hub.link("api/agent/inbox")
            );
            let card = visit
                .card(msg!("agent-key", name = agent.name))
                .line(card::verbatim(&key))
                .line(card::verbatim(&example));
            visit.send(Post::about(card, About::Once)).await
        }
        Press::AskToRevoke { agent, key } => {
            let buttons = [
                visit.button(msg!("button-revoke"), Press::Revoke { agent, key }),
                visit.button(msg!("button-back"), Press::Open { agent }),
            ];
            let name = Agent::load(visit.tx, agent).await?.name;
            visit.show(visit.card(msg!("agent-confirm-revoke", name = name)).row(buttons)).await
        }
        Press::Revoke { agent, key } => {
            Agent::load(visit.tx, agent).await?.revoke(visit.tx, &visit.chat.actor(), key).await?;
            open(visit, agent).await
        }
    }
}

fn row(visit: &Visit<'_>, agent: &Agent) -> String {
    let seen = match agent.seen_at {
        _ if !agent.external => msg!("agent-own"),
        _ if agent.project_id.is_some() => msg!("as-is", text = "MCP"),
        Some(at) => msg!("agent-seen", span = locale::span(visit.tx.now.since(at))),
        None => msg!("agent-unseen"),
    };
    visit.text(msg!("agent-row", name = &agent.name, seen = seen))
}

async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    let (page, agents) = Agent::list(visit.tx, page).await?;
    let card = agents
        .iter()
        .fold(visit.card(msg!("agents-list", total = page.total)), |card, agent| card.line(row(visit, agent)));
    let open = |agent: &Agent| Button::new(&agent.name, Press::Open { agent: agent.id });
    let card = agents
        .chunks(2)
        .fold(card.paragraph(visit.text(msg!("agents-hint"))), |card, pair| card.row(pair.iter().map(open)));
    visit.show(card.row(page.buttons(|page| Press::List { page }))).await
}

async fn open(visit: &mut Visit<'_>, id: AgentId) -> Result<()> {
    let agent = Agent::load(visit.tx, id).await?;
    let mut card = Card::new(row(visit, &agent));
    for key in agent.keys(visit.tx).await?.iter().rev().take(Page::SIZE as usize) {
        let made = locale::moment(key.created_at, visit.tx.now, visit.chat.person.zone);
        card = card.line(visit.text(msg!("agent-key-row", ending = &key.ending, made = made)));
        card = card.row([visit
            .button(msg!("button-revoke-key", ending = &key.ending), Press::AskToRevoke { agent: id, key: key.id })]);
    }
    let make = (agent.external && agent.project_id.is_none())
        .then(|| visit.button(msg!("button-make-key"), Press::MakeKey { name: agent.name.clone() }));
    let policy = visit.button(msg!("button-policy"), policies::Press::Show { agent: Some(id), page: 1 });
    visit
        .show(
            card.row(make.into_iter().chain([policy]))
                .row([visit.button(msg!("button-back"), Press::List { page: 1 })]),
        )
        .await
}
