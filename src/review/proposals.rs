//! Accepting a proposal: one transaction, which applies only what the reviewer saw.

use anyhow::Result;

use super::{SeenCard, verdict};
use crate::{
    decisions::{Decision, DecisionStatus},
    knowledge::accept::AcceptPlan,
    store::{Tx, ids::ItemId},
    team::Reviewer,
};

/// The plan of a proposal that is still to be decided.
pub async fn open_plan(tx: &mut Tx, by: &Reviewer, entry: &Decision) -> Result<AcceptPlan> {
    entry.must_be_open_review()?;
    if !entry.content.is_proposal() {
        refuse!("web-stale-form");
    }
    AcceptPlan::of(tx, by.person(), entry.id).await
}

/// It is refused if the proposal, or any page that it touches, has changed since it was shown.
/// Sending the same choice again does nothing, and another choice is refused.
pub async fn accept(
    tx: &mut Tx,
    by: &Reviewer,
    entry: &mut Decision,
    seen: SeenCard,
    fingerprint: &str,
    chosen: &[ItemId],
) -> Result<()> {
    if entry.is_decided_so(DecisionStatus::Approved, by.person(), seen.revision)
        && entry.content.subject.was_taken_with(chosen)
    {
        return Ok(());
    }
    seen.check(entry, tx.now)?;
    let plan = open_plan(tx, by, entry).await?;
    if plan.fingerprint() != fingerprint {
        refuse!("decision-revised");
    }
    let taken = plan.apply(tx, by, entry, chosen).await?;
    entry.content.0.subject.take_part(chosen, taken);
    entry.approve(tx, by, false).await?;
    // Any agent can read it with `get_proposed_change`.
    let news = format!(
        "The person accepted {taken} of the {} changes of proposal {}.",
        plan.steps.len(),
        entry.id
    );
    verdict::note(tx, entry, &news).await
}
