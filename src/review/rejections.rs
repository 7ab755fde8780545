//! The third rejection for the same reason brings a proposal to change the rule.

use anyhow::Result;

use super::policies;
use crate::{
    decisions::{Action, Asker, Change, Decision, Holder, Matter, Policy, Rule, Stance, Subject, Term},
    store::{Json, Tx},
    team::{Agent, Person},
    text,
};

const REJECTIONS: usize = 3;

/// Whether it is the agent's own doing, which a rule could change.
fn teaches(matter: &Matter) -> bool {
    matter.action().is_some() || matches!(matter.subject, Subject::Work | Subject::Proposal { .. })
}

pub(super) async fn learn(tx: &mut Tx, decision: &Decision, by: &Person) -> Result<()> {
    let Some(reason) = decision.reason.as_ref().filter(|_| teaches(&decision.matter)) else { return Ok(()) };
    let same = "SELECT matter FROM decisions WHERE agent_id = $1 AND folded_reason = $2 ORDER BY id DESC LIMIT 100";
    let mut matters: Vec<Json<Matter>> = sql!(same, decision.agent_id, text::words(reason)).column(tx).await?;
    matters.retain(|matter| teaches(matter));
    if matters.len() != REJECTIONS {
        return Ok(());
    }
    let agent = Agent::load(tx, decision.agent_id).await?;
    let policy = Policy::of(tx, Some(decision.agent_id)).await?;
    let is_one_call = |action: &Action| {
        matters.iter().all(|matter| matter.action().is_some_and(|other| other.label() == action.label()))
    };
    // One call that keeps being rejected is forbidden. Otherwise the reason itself is the rule.
    let term = match decision.matter.action() {
        Some(action) if is_one_call(action) && !agent.external && action.target.len() <= 200 => {
            Term::Rule(Rule { stance: Stance::Forbid, tool: action.tool.clone(), target: Some(action.target.clone()) })
        }
        _ => Term::Note(text::line(reason, 500)),
    };
    if !policy.own.contains(&term) {
        let request = policies::request(
            Holder::Agent(agent.id),
            Some(agent.name.clone()),
            Change::Set(term),
            Some(reason.clone()),
        );
        request.raise(tx, &Asker::hub(agent.id, by.id)).await?;
    }
    Ok(())
}
