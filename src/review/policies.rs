//! Changing a policy. A stricter one applies at once, and a looser one is itself a decision.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    attention::Chat,
    audit::Actor,
    card::Card,
    decisions::{Asker, Change, Holder, Matter, Policy, Request, Subject, Term, caps},
    ids::AgentId,
    locale::Language,
    store::Tx,
    team::{Agent, Fleet, holds, sessions},
    text,
};

#[derive(Serialize, Deserialize)]
pub struct TermButton {
    pub policy_of: Holder,
    pub change: Change,
}

pub enum Changed {
    /// With the change that would undo it.
    Applied(Change),
    /// The entry has announced itself.
    Asked,
}

pub async fn change(tx: &mut Tx, chat: &Chat, holder: Holder, change: Change) -> Result<Changed> {
    chat.person.must_be_owner()?;
    let agent = Agent::maybe(tx, holder.agent()).await?;
    let policy = Policy::held_by(tx, holder).await?;
    policy.must_take(&change)?;
    if agent.is_some_and(|agent| agent.external)
        && matches!(&change, Change::Set(term) if term.is_only_for_own_agents())
    {
        refuse!("term-not-external");
    } else if !policy.is_loosened_by(&change) {
        apply(tx, &chat.actor(), holder, &change).await?;
        return Ok(Changed::Applied(policy.undoing(&change)));
    }
    let request = request(holder, holder.name(tx).await?, change, None);
    ask(tx, chat, request).await.map(|()| Changed::Asked)
}

/// Of a change that has been applied.
pub async fn receipt(tx: &mut Tx, holder: Holder, change: &Change, undo: Change, language: Language) -> Result<Card> {
    let scope = Matter::scope(holder.name(tx).await?.as_deref());
    let undo =
        (undo != *change).then(|| language.button(msg!("button-undo"), TermButton { policy_of: holder, change: undo }));
    Ok(language.receipt(msg!("policy-receipt", scope = scope, change = change.describe())).row(undo))
}

/// A fleet's terms go with being in it, so where it has any this is a decision.
pub async fn change_members(
    tx: &mut Tx,
    chat: &Chat,
    fleet: Fleet,
    agents: Vec<(AgentId, String)>,
    joins: bool,
) -> Result<()> {
    if agents.is_empty() || Policy::held_by(tx, Holder::Fleet(fleet.id)).await?.own.is_empty() {
        return admit(tx, &chat.actor(), &fleet, &agents, joins).await;
    }
    let sameness = format!("members {}", text::digest(&json!([fleet.id, agents, joins]).to_string()));
    ask(tx, chat, Request::new(Matter::new(Subject::Members { fleet, agents, joins }), sameness)).await
}

pub(super) async fn admit(
    tx: &mut Tx,
    by: &Actor,
    fleet: &Fleet,
    agents: &[(AgentId, String)],
    joins: bool,
) -> Result<()> {
    for (agent, _) in agents {
        fleet.admit(tx, by, *agent, joins).await?;
    }
    holds::wake_held(tx).await
}

async fn ask(tx: &mut Tx, chat: &Chat, request: Request) -> Result<()> {
    let asker = Asker { actor: chat.actor(), ..Asker::in_chat(AgentId::ASSISTANT, chat) };
    let entry = request.raise(tx, &asker).await?;
    // A repeat notifies nobody, but this person has just asked.
    if entry.count > 1 {
        chat.send(tx, entry.post(chat.language())).await?;
    }
    Ok(())
}

pub(super) fn request(holder: Holder, name: Option<String>, change: Change, rejections: Option<String>) -> Request {
    let sameness = format!("policy {}", text::digest(&json!([holder, change]).to_string()));
    Request::new(Matter::new(Subject::Policy { holder, name, change, rejections }), sameness)
}

pub(super) async fn apply(tx: &mut Tx, by: &Actor, holder: Holder, change: &Change) -> Result<()> {
    let name = holder.name(tx).await?;
    Policy::held_by(tx, holder).await?.amend(tx, by, change, &Matter::scope(name.as_deref()).to_string()).await?;
    match (change, change.term()) {
        (Change::Set(Term::HostOnly(true)), _) => sessions::keep_only_hosts(tx).await,
        (_, Term::Cap(period, _)) => caps::reconsider(tx, holder.agent(), *period).await,
        _ => Ok(()),
    }
}
