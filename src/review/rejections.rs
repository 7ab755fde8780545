//! The third rejection for the same reason brings a proposal to change the rule.

use anyhow::Result;

use super::policies;
use crate::{
    decisions::{
        Action, Asker, Decision, DecisionContent, DecisionSubject, Policy, PolicyChange,
        PolicyOwner, PolicyRule, PolicySetting, Stance,
    },
    store::{Json, Tx},
    team::{Agent, Person},
    text,
};

const REJECTIONS: usize = 3;

/// Whether it is the agent's own doing, which a rule could change.
fn teaches(content: &DecisionContent) -> bool {
    content.action().is_some()
        || matches!(
            content.subject,
            DecisionSubject::Work | DecisionSubject::Proposal { .. }
        )
}

pub(super) async fn learn(tx: &mut Tx, decision: &Decision, by: &Person) -> Result<()> {
    let Some(reason) = decision
        .reason
        .as_ref()
        .filter(|_| teaches(&decision.content))
    else {
        return Ok(());
    };
    const SAME: &str = "SELECT content FROM decisions WHERE agent_id = $1 AND folded_reason = $2
        ORDER BY id DESC LIMIT 100";
    let mut contents: Vec<Json<DecisionContent>> =
        sql!(SAME, decision.agent_id, text::words(reason))
            .column(tx)
            .await?;
    contents.retain(|content| teaches(content));
    if contents.len() != REJECTIONS {
        return Ok(());
    }
    let agent = Agent::load(tx, decision.agent_id).await?;
    let policy = Policy::of(tx, Some(decision.agent_id)).await?;
    let is_one_call = |action: &Action| {
        contents.iter().all(|content| {
            content
                .action()
                .is_some_and(|other| other.label() == action.label())
        })
    };
    // One call that keeps being rejected is forbidden. Otherwise the reason itself is the rule.
    let setting = match decision.content.action() {
        Some(action) if is_one_call(action) && !agent.external && action.target.len() <= 200 => {
            PolicySetting::Rule(PolicyRule {
                stance: Stance::Forbid,
                tool: action.tool.clone(),
                target: Some(action.target.clone()),
            })
        }
        _ => PolicySetting::Note(text::line(reason, 500)),
    };
    if !policy.own.contains(&setting) {
        let request = policies::request(
            PolicyOwner::Agent(agent.id),
            Some(agent.name.clone()),
            PolicyChange::Set(setting),
            Some(reason.clone()),
        );
        request.raise(tx, &Asker::hub(agent.id, by.id)).await?;
    }
    Ok(())
}
