//! The third rejection for the same reason brings a proposal to change the rule.

use anyhow::Result;

use super::policies;
use crate::{
    decisions::{Asker, Change, Decision, Holder, Matter, Policy, Rule, Stance, Term},
    store::{Json, Tx},
    team::{Agent, Person},
    text,
};

const REJECTIONS: usize = 3;

pub(super) async fn learn(tx: &mut Tx, decision: &Decision, by: &Person) -> Result<()> {
    let (Some(reason), Some(action)) = (&decision.reason, decision.matter.action()) else { return Ok(()) };
    let same =
        "SELECT matter FROM decisions WHERE agent_id = $1 AND folded_reason = $2 AND operation IS NOT NULL LIMIT $3";
    let matters: Vec<Json<Matter>> =
        sql!(same, decision.agent_id, text::words(reason), REJECTIONS as i64 + 1).column(tx).await?;
    if matters.len() != REJECTIONS {
        return Ok(());
    }
    let agent = Agent::load(tx, decision.agent_id).await?;
    let policy = Policy::of(tx, Some(decision.agent_id)).await?;
    let is_one_call = matters.iter().all(|matter| matter.action().is_some_and(|other| other.label() == action.label()));
    // One call that keeps being rejected is forbidden. Otherwise the reason itself is the rule.
    let term = match is_one_call && !agent.external && action.target.len() <= 200 {
        true => {
            Term::Rule(Rule { stance: Stance::Forbid, tool: action.tool.clone(), target: Some(action.target.clone()) })
        }
        false => Term::Note(text::line(reason, 500)),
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
