//! `/agents`: making agents, changing them, and the keys of those that run elsewhere.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
    deletion::{self, Doomed},
    policies, talk,
};
use crate::{
    attention::{About, Post, TalkButton},
    card,
    card::{Button, Card, Page},
    decisions::{Holder, Policy},
    fleet::views::View,
    ids::{AgentId, KeyId},
    locale,
    locale::Msg,
    team::{Agent, Field, Form},
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "agents", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Open { agent: AgentId },
    Keys { agent: AgentId, page: i64 },
    Create { name: String },
    Edit { agent: AgentId },
    Ask { agent: AgentId, field: Field },
    AskToRemove { agent: AgentId },
    Remove { agent: AgentId },
    MakeKey { name: String },
    AskToRevoke { agent: AgentId, key: KeyId },
    Revoke { agent: AgentId, key: KeyId },
}

/// A name opens that agent or offers to make it. A field and its value after the name change it.
pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let (name, rest) = text::first_word(typed);
    let (field, value) = text::first_word(rest);
    match (Agent::named(visit.tx, name).await?, Field::named(field)) {
        _ if name.is_empty() => list(visit, 1).await,
        (Some(agent), _) if rest.is_empty() => open(visit, agent.id).await,
        (Some(agent), Some(field)) if value.is_empty() => press(visit, Press::Ask { agent: agent.id, field }).await,
        (Some(agent), Some(field)) => edit(visit, agent.id, field, value).await,
        (Some(agent), None) => press(visit, Press::Edit { agent: agent.id }).await,
        (None, Some(_)) => refuse!("agent-unknown", name = name),
        (None, None) => {
            let name = Agent::checked_name(typed)?.to_owned();
            let ways = [
                visit.button(msg!("button-create-agent"), Press::Create { name: name.clone() }),
                visit.button(msg!("button-make-key"), Press::MakeKey { name: name.clone() }),
            ];
            visit.send(visit.card(msg!("agent-offer", name = name)).row(ways)).await
        }
    }
}

pub async fn edit(visit: &mut Visit<'_>, id: AgentId, field: Field, value: &str) -> Result<()> {
    let mut agent = Agent::load(visit.tx, id).await?;
    let before = agent.form();
    agent.edit(visit.tx, field, value).await?;
    save(visit, agent, before).await
}

pub async fn restore(visit: &mut Visit<'_>, form: Form) -> Result<()> {
    let mut agent = Agent::load(visit.tx, form.restored_agent).await?;
    let before = agent.form();
    agent.restore(form);
    save(visit, agent, before).await
}

pub async fn remove(visit: &mut Visit<'_>, id: AgentId) -> Result<()> {
    let agent = Agent::load(visit.tx, id).await?;
    save(visit, Agent { retired: true, ..agent.clone() }, agent.form()).await
}

async fn save(visit: &mut Visit<'_>, agent: Agent, before: Form) -> Result<()> {
    visit.chat.person.must_be_owner()?;
    agent.save(visit.tx, &visit.chat.actor()).await?;
    let receipt = agent.receipt(visit.tx, before, visit.chat.language()).await?;
    visit
        .show(
            receipt.row(
                (!agent.retired).then(|| visit.button(msg!("button-edit-agent"), Press::Edit { agent: agent.id })),
            ),
        )
        .await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    visit.must_be_owner_in_private()?;
    match press {
        Press::List { page } => list(visit, page).await,
        Press::Open { agent } => open(visit, agent).await,
        Press::Keys { agent, page } => show(visit, agent, page).await,
        Press::Create { name } => {
            let agent = Agent::create(visit.tx, &visit.chat.person, &name).await?;
            let before = Agent { retired: true, ..agent.clone() }.form();
            save(visit, agent, before).await
        }
        Press::Edit { agent } => {
            let whole = Agent::load(visit.tx, agent).await?;
            let card = Card::new(whole.sheet(visit.tx, visit.chat.language()).await?);
            let card = card.pairs(
                Field::of(&whole).into_iter().map(|field| visit.button(field.label(), Press::Ask { agent, field })),
            );
            let remove = (agent != AgentId::ASSISTANT)
                .then(|| visit.button(msg!("button-delete"), Press::AskToRemove { agent }));
            visit.show(card.row(remove.into_iter().chain([visit.back(Press::Open { agent })]))).await
        }
        Press::Ask { agent, field } => {
            awaited::ask(visit, Awaited::AgentField(agent, field), msg!("agent-ask", field = field)).await
        }
        Press::AskToRemove { agent } => {
            let Agent { name, external, .. } = Agent::load(visit.tx, agent).await?;
            let (question, back) = (msg!("agent-confirm-remove", name = &name), Press::Open { agent });
            // Undo brings an agent back, but not its keys.
            match external {
                true => deletion::ask(visit, Doomed::Agent(agent), &name, question, back).await,
                false => visit.confirm(question, (msg!("button-delete"), Press::Remove { agent }), back).await,
            }
        }
        Press::Remove { agent } => remove(visit, agent).await,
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
            let name = Agent::load(visit.tx, agent).await?.name;
            visit
                .confirm(
                    msg!("agent-confirm-revoke", name = name),
                    (msg!("button-revoke"), Press::Revoke { agent, key }),
                    Press::Open { agent },
                )
                .await
        }
        Press::Revoke { agent, key } => {
            Agent::load(visit.tx, agent).await?.revoke(visit.tx, &visit.chat.actor(), key).await?;
            open(visit, agent).await
        }
    }
}

fn whereabouts(visit: &Visit<'_>, agent: &Agent) -> Msg {
    match agent.seen_at {
        _ if !agent.external => msg!("agent-own"),
        _ if agent.project_id.is_some() => msg!("as-is", text = "MCP"),
        Some(at) => msg!("agent-seen", span = locale::span(visit.tx.now.since(at))),
        None => msg!("agent-unseen"),
    }
}

async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    let (page, agents) = Agent::list(visit.tx, page).await?;
    let row = |agent: &Agent| {
        let about = if agent.profile.role.is_empty() {
            whereabouts(visit, agent)
        } else {
            msg!("as-is", text = text::line(&agent.profile.role, 60))
        };
        visit.text(msg!("agent-row", name = agent.label(), seen = about))
    };
    let card =
        agents.iter().fold(visit.card(msg!("agents-list", total = page.total)), |card, agent| card.line(row(agent)));
    let card = card
        .paragraph(visit.text(msg!("agents-hint")))
        .pairs(agents.iter().map(|agent| Button::new(&agent.name, Press::Open { agent: agent.id })));
    visit.show(card.row(page.buttons(|page| Press::List { page }))).await
}

async fn open(visit: &mut Visit<'_>, id: AgentId) -> Result<()> {
    show(visit, id, 1).await
}

/// Its card, with this page of its keys.
async fn show(visit: &mut Visit<'_>, id: AgentId, page: i64) -> Result<()> {
    let agent = Agent::load(visit.tx, id).await?;
    let autonomy = crate::decisions::Term::Autonomy(Policy::of(visit.tx, Some(id)).await?.autonomy()).describe();
    let mut card = Card::new(agent.sheet(visit.tx, visit.chat.language()).await?).line(visit.text(autonomy));
    if agent.external {
        card = card.line(visit.text(whereabouts(visit, &agent)));
    } else {
        card = card.row([
            visit.button(msg!("button-talk"), TalkButton { talk_to: id }),
            visit.button(msg!("button-own-topic"), talk::Press::Topic { agent: id }),
        ]);
    }
    let keys: Vec<_> = agent.keys(visit.tx).await?.into_iter().rev().collect();
    let page = Page::of(page, keys.len() as i64);
    if page.total > 1 {
        card = card.line(visit.text(msg!("agent-keys", total = page.total)));
    }
    for key in page.slice(&keys) {
        let made = visit.moment(key.created_at);
        card = card.line(visit.text(msg!("agent-key-row", ending = &key.ending, made = made)));
        card = card.row([visit
            .button(msg!("button-revoke-key", ending = &key.ending), Press::AskToRevoke { agent: id, key: key.id })]);
    }
    card = card.row(page.buttons(|page| Press::Keys { agent: id, page }));
    let make = (agent.external && agent.project_id.is_none())
        .then(|| visit.button(msg!("button-make-key"), Press::MakeKey { name: agent.name.clone() }));
    let changes = [
        visit.button(msg!("button-edit-agent"), Press::Edit { agent: id }),
        visit.button(msg!("button-policy"), policies::Press::Show { holder: Holder::Agent(id), page: 1 }),
    ];
    visit
        .show(
            card.row(make.into_iter().chain(changes)).row(
                agent
                    .project_id
                    .is_none()
                    .then(|| visit.button(msg!("button-agent-state"), View::Agent { agent: id }))
                    .into_iter()
                    .chain([visit.back(Press::List { page: 1 })]),
            ),
        )
        .await
}
