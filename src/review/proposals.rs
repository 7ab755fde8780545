//! Accepting a proposal: one transaction, which applies only what the reviewer saw.

use anyhow::{Context, Result};

use super::{SeenCard, effects};
use crate::{
    decisions::{Decision, DecisionStatus, DecisionSubject, ProposalSubject},
    knowledge::accept::AcceptPlan,
    store::{Tx, ids::ItemId},
    team::Reviewer,
};

/// The plan of a proposal that is still to be decided.
pub async fn open_plan(tx: &mut Tx, by: &Reviewer, decision: &Decision) -> Result<AcceptPlan> {
    decision.must_be_open_review()?;
    if !decision.content.is_proposal() {
        refuse!("web-stale-form");
    }
    AcceptPlan::of(tx, by.person(), decision.id).await
}

/// Applies the chosen changes, unless the proposal or its pages have changed since it was shown.
/// Sending the same choice again does nothing, and another choice is refused.
pub async fn accept(
    tx: &mut Tx,
    by: &Reviewer,
    decision: &mut Decision,
    seen: SeenCard,
    fingerprint: &str,
    chosen: &[ItemId],
) -> Result<()> {
    let proposal = decision.content.subject.as_proposal().cloned();
    let is_same_choice = proposal
        .as_ref()
        .is_some_and(|proposal| proposal.chosen == chosen);
    if is_same_choice
        && decision.is_decided_so(DecisionStatus::Approved, by.person(), seen.revision)
    {
        return Ok(());
    }
    seen.check(decision, tx.now)?;
    let plan = open_plan(tx, by, decision).await?;
    let proposal = proposal.context("a plan is of a proposal")?;
    if plan.fingerprint() != fingerprint {
        refuse!("decision-revised");
    }
    let taken = plan.apply(tx, by, decision, chosen).await?;
    decision.content.0.subject = DecisionSubject::Proposal(ProposalSubject {
        taken: Some(taken),
        chosen: chosen.to_vec(),
        ..proposal
    });
    decision.approve(tx, by, false).await?;
    // Any agent can read it with `get_proposed_change`.
    let news = format!(
        "The person accepted {taken} of the {} changes of proposal {}.",
        plan.steps.len(),
        decision.id
    );
    effects::tell_asking_chat(tx, decision, &news).await
}
