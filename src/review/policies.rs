//! Changing a policy. A stricter one applies at once, and a looser one is itself a decision.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    accounting::audit::Actor,
    attention::Chat,
    decisions::{
        Asker, DecisionContent, DecisionSubject, NewDecision, Policy, PolicyChange, PolicyOwner,
        PolicySetting, caps,
    },
    display::card::Card,
    store::{Tx, ids::AgentId},
    team::{Agent, Fleet, holds, sessions},
    text,
    wording::locale::Language,
};

#[derive(Serialize, Deserialize)]
pub struct PolicySettingButton {
    pub policy_of: PolicyOwner,
    pub change: PolicyChange,
}

pub enum PolicyChangeOutcome {
    /// With the change that would undo it.
    Applied(PolicyChange),
    /// The entry has announced itself.
    Asked,
}

pub async fn change(
    tx: &mut Tx,
    chat: &Chat,
    holder: PolicyOwner,
    change: PolicyChange,
) -> Result<PolicyChangeOutcome> {
    chat.person.must_be_owner()?;
    let agent = Agent::maybe(tx, holder.agent()).await?;
    let policy = Policy::held_by(tx, holder).await?;
    policy.must_take(&change)?;
    if agent.is_some_and(|agent| agent.external)
        && matches!(&change, PolicyChange::Set(setting) if setting.is_only_for_own_agents())
    {
        refuse!("term-not-external");
    } else if !policy.is_loosened_by(&change) {
        apply(tx, &chat.actor(), holder, &change).await?;
        return Ok(PolicyChangeOutcome::Applied(policy.undoing(&change)));
    }
    let request = request(holder, holder.name(tx).await?, change, None);
    ask(tx, chat, request)
        .await
        .map(|()| PolicyChangeOutcome::Asked)
}

/// Of a change that has been applied.
pub async fn receipt(
    tx: &mut Tx,
    holder: PolicyOwner,
    change: &PolicyChange,
    undo: PolicyChange,
    language: Language,
) -> Result<Card> {
    let scope = DecisionContent::scope(holder.name(tx).await?.as_deref());
    let undo = (undo != *change).then(|| {
        language.button(
            msg!("button-undo"),
            PolicySettingButton {
                policy_of: holder,
                change: undo,
            },
        )
    });
    Ok(language
        .receipt(msg!(
            "policy-receipt",
            scope = scope,
            change = change.describe()
        ))
        .row(undo))
}

/// A fleet's terms go with being in it, so where it has any this is a decision.
pub async fn change_members(
    tx: &mut Tx,
    chat: &Chat,
    fleet: Fleet,
    agents: Vec<(AgentId, String)>,
    joins: bool,
) -> Result<()> {
    if agents.is_empty()
        || Policy::held_by(tx, PolicyOwner::Fleet(fleet.id))
            .await?
            .own
            .is_empty()
    {
        return admit(tx, &chat.actor(), &fleet, &agents, joins).await;
    }
    let sameness = format!(
        "members {}",
        text::digest(&json!([fleet.id, agents, joins]).to_string())
    );
    ask(
        tx,
        chat,
        NewDecision::new(
            DecisionContent::new(DecisionSubject::Members {
                fleet,
                agents,
                joins,
            }),
            sameness,
        ),
    )
    .await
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

async fn ask(tx: &mut Tx, chat: &Chat, request: NewDecision) -> Result<()> {
    let asker = Asker {
        actor: chat.actor(),
        ..Asker::in_chat(AgentId::ASSISTANT, chat)
    };
    let entry = request.raise(tx, &asker).await?;
    // A repeat notifies nobody, but this person has just asked.
    if entry.count > 1 {
        chat.send(tx, entry.post(chat.language())).await?;
    }
    Ok(())
}

pub(super) fn request(
    holder: PolicyOwner,
    name: Option<String>,
    change: PolicyChange,
    rejections: Option<String>,
) -> NewDecision {
    let sameness = format!(
        "policy {}",
        text::digest(&json!([holder, change]).to_string())
    );
    NewDecision::new(
        DecisionContent::new(DecisionSubject::Policy {
            holder,
            name,
            change,
            rejections,
        }),
        sameness,
    )
}

pub(super) async fn apply(
    tx: &mut Tx,
    by: &Actor,
    holder: PolicyOwner,
    change: &PolicyChange,
) -> Result<()> {
    let name = holder.name(tx).await?;
    Policy::held_by(tx, holder)
        .await?
        .amend(
            tx,
            by,
            change,
            &DecisionContent::scope(name.as_deref()).to_string(),
        )
        .await?;
    match (change, change.setting()) {
        (PolicyChange::Set(PolicySetting::HostOnly(true)), _) => {
            sessions::keep_only_hosts(tx).await
        }
        (_, PolicySetting::Cap(period, _)) => caps::reconsider(tx, holder.agent(), *period).await,
        _ => Ok(()),
    }
}
