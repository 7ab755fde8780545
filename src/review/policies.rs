//! Changing a policy. A stricter one applies at once, and a looser one is itself a decision.

use anyhow::Result;
use serde_json::json;

use crate::{
    attention::Chat,
    audit::Actor,
    decisions::{Asker, Change, Matter, Period, Policy, Request, Subject, Term, caps},
    ids::AgentId,
    store::Tx,
    team::{Agent, sessions},
    text,
};

pub enum Changed {
    /// With the change that would undo it.
    Applied(Change),
    /// The entry has announced itself.
    Asked,
}

pub async fn change(tx: &mut Tx, chat: &Chat, agent: Option<&Agent>, change: Change) -> Result<Changed> {
    chat.person.must_be_owner()?;
    let id = agent.map(|agent| agent.id);
    let policy = Policy::of(tx, id).await?;
    policy.must_take(&change)?;
    if agent.is_some_and(|agent| agent.external)
        && matches!(change, Change::Set(Term::Cap(Period::Task, _) | Term::Trust(_)))
    {
        refuse!("term-not-external");
    } else if !policy.is_loosened_by(&change) {
        apply(tx, &chat.actor(), id, &change).await?;
        return Ok(Changed::Applied(policy.undoing(&change)));
    }
    let asker = Asker {
        actor: chat.actor(),
        chat: Some(chat.id),
        is_unattended: false,
        ..Asker::hub(AgentId::ASSISTANT, chat.person.id)
    };
    let entry = request(agent, change, None).raise(tx, &asker).await?;
    // A repeat notifies nobody, but this person has just asked.
    if entry.count > 1 {
        chat.send(tx, entry.post(chat.language())).await?;
    }
    Ok(Changed::Asked)
}

pub(super) fn request(agent: Option<&Agent>, change: Change, rejections: Option<String>) -> Request {
    let agent = agent.map(|agent| (agent.id, agent.name.clone()));
    let sameness = format!("policy {}", text::digest(&json!([agent, change]).to_string()));
    Request::new(Matter::new(Subject::Policy { agent, change, rejections }), sameness)
}

pub(super) async fn apply(tx: &mut Tx, by: &Actor, agent: Option<AgentId>, change: &Change) -> Result<()> {
    let name = Agent::maybe(tx, agent).await?.map(|agent| agent.name);
    Policy::of(tx, agent).await?.amend(tx, by, change, &Matter::scope(name.as_deref()).to_string()).await?;
    match (change, change.term()) {
        (Change::Set(Term::HostOnly(true)), _) => sessions::keep_only_hosts(tx).await,
        (_, Term::Cap(period, _)) => caps::reconsider(tx, agent, *period).await,
        _ => Ok(()),
    }
}
