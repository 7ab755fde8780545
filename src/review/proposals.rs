//! Accepting a proposal: one transaction, which applies only what the reviewer saw.

use anyhow::Result;

use super::{Seen, verdict};
use crate::{decisions::Decision, ids::ItemId, knowledge::accept::Plan, store::Tx, team::Reviewer};

/// The plan, if neither the proposal nor any page that it touches has changed since it was shown.
pub async fn as_seen(tx: &mut Tx, by: &Reviewer, entry: &mut Decision, seen: Seen, fingerprint: &str) -> Result<Plan> {
    seen.check(entry, tx.now)?;
    if !entry.matter.is_proposal() {
        refuse!("web-stale-form");
    }
    let plan = Plan::of(tx, by.person(), entry.id).await?;
    if plan.fingerprint() != fingerprint {
        refuse!("decision-revised");
    }
    Ok(plan)
}

pub async fn accept(
    tx: &mut Tx,
    by: &Reviewer,
    entry: &mut Decision,
    seen: Seen,
    fingerprint: &str,
    chosen: &[ItemId],
) -> Result<()> {
    let plan = as_seen(tx, by, entry, seen, fingerprint).await?;
    let taken = plan.apply(tx, by, entry, chosen).await?;
    entry.matter.0.subject.take_part(taken);
    entry.approve(tx, by, false).await?;
    // Any agent can read it with `get_proposed_change`.
    let news = format!("The person accepted {taken} of the {} changes of proposal {}.", plan.steps.len(), entry.id);
    verdict::note(tx, entry, &news).await
}
