//! A proposal's changes on its card, like a pull request's.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::{
    comparison::{ChangeEffect, Comparer, Comparison},
    guard::SignedIn,
    markdown, verbatim,
};
use crate::{
    decisions::{Decision, DecisionStatus},
    knowledge::{
        MergeResolution, ProjectAccess, Proposal, StaleReason,
        accept::{AcceptPlan, PlannedChange},
    },
    store::{Conn, ids::ItemId},
    wording::locale::Msg,
};

/// A proposal as one person sees it. Someone with no access to its project sees no changes.
#[derive(Default, Serialize)]
pub struct ChangesView {
    rows: Vec<ChangeRow>,
    pub fingerprint: String,
    /// The ids of the changes that have a box to tick, and how many are ticked.
    offered: String,
    ticked: usize,
    can_accept: bool,
    /// Why this person cannot accept it.
    barred: Option<String>,
    pub is_reverted: bool,
    can_revert: bool,
}

/// One change.
#[derive(Serialize)]
struct ChangeRow {
    #[serde(flatten)]
    comparison: Comparison,
    is_ticked: bool,
    /// The ids of the changes that it brings along.
    needs: String,
    stale: Option<String>,
    /// What others have done to the item of a stale change.
    meanwhile: Option<Comparison>,
    lost_from_review: String,
    lost_in_redoing: String,
    preview: Option<String>,
    exists: bool,
    can_edit: bool,
}

/// What every row of one card is drawn from.
struct ChangeRowContext<'a> {
    signed: &'a SignedIn,
    entry: &'a Decision,
    plan: &'a AcceptPlan,
    comparer: Comparer<'a>,
    ids: BTreeSet<ItemId>,
    ticked: BTreeSet<ItemId>,
    can_accept: bool,
}

pub async fn of(conn: &mut Conn, signed: &SignedIn, entry: &Decision) -> Result<ChangesView> {
    let proposal = Proposal::load(conn, entry.id).await?;
    if ProjectAccess::right_in(conn, signed.person(), proposal.project_id)
        .await?
        .is_none()
    {
        return Ok(ChangesView {
            barred: Some(signed.say(msg!("web-kb-no-access"))),
            ..ChangesView::default()
        });
    }
    let mut plan = AcceptPlan::of(conn, signed.person(), entry.id).await?;
    // What has been decided is shown as it was then.
    if !entry.is_open() {
        plan.rewind(conn).await?;
    }
    let may_edit = plan.access.may_edit();
    let written = plan.after();
    let card = ChangeRowContext {
        signed,
        entry,
        plan: &plan,
        comparer: Comparer::new(signed, &plan.access, &written),
        ids: plan.steps.iter().map(|step| step.change.id).collect(),
        ticked: plan.ticked(conn).await?,
        can_accept: entry.is_open() && may_edit && entry.may_be_decided_by(signed.person()),
    };
    let mut rows = Vec::new();
    for step in &plan.steps {
        rows.push(card.row(conn, step).await?);
    }
    Ok(ChangesView {
        rows,
        fingerprint: plan.fingerprint(),
        offered: listed(written.keys()),
        ticked: card.ticked.len(),
        can_accept: card.can_accept,
        barred: (entry.is_open() && !may_edit).then(|| signed.say(msg!("web-kb-read-only"))),
        is_reverted: proposal.reverted,
        can_revert: entry.status == DecisionStatus::Approved && !proposal.reverted && may_edit,
    })
}

impl ChangeRowContext<'_> {
    async fn row(&self, conn: &mut Conn, step: &PlannedChange) -> Result<ChangeRow> {
        let change = &step.change;
        // A stale change is shown against what the agent started from.
        let (before, after) = match step.resolved.doc() {
            Some(after) => (step.before.as_ref(), after),
            None => (change.base.as_deref(), &*change.doc),
        };
        let mut comparison = match self.entry.is_open() && step.resolved.doc().is_some() {
            true => {
                self.comparer
                    .foresee(conn, change.id, before, after)
                    .await?
            }
            false => {
                self.comparer
                    .compare(conn, change.id, before, after)
                    .await?
            }
        };
        comparison.facts.extend(
            self.facts(step)
                .into_iter()
                .map(|fact| self.signed.say(fact)),
        );
        if step.adds_secret() {
            comparison
                .warnings
                .push(self.signed.say(msg!("web-kb-secret")));
        }

        let mut stale = None;
        let mut meanwhile = None;
        if let MergeResolution::Stale(why) = step.resolved {
            let can_edit = self.can_accept && step.is_editable();
            stale = Some(self.signed.say(msg!(
                "web-kb-stale",
                why = msg!("kb-stale", why = why),
                can_edit = can_edit
            )));
            if let Some(current) = step
                .before
                .as_ref()
                .filter(|_| matches!(why, StaleReason::Overlap | StaleReason::Changed))
            {
                meanwhile = Some(
                    self.comparer
                        .compare(conn, change.id, before, current)
                        .await?,
                );
            }
        }

        let has_new_text = before.is_none_or(|before| before.content != after.content)
            && !after.content.is_empty();
        let has_preview = has_new_text && comparison.effect != ChangeEffect::Deleted;
        Ok(ChangeRow {
            comparison,
            is_ticked: self.ticked.contains(&change.id),
            needs: listed(step.needs.iter()),
            stale,
            meanwhile,
            lost_from_review: verbatim::reveal(&change.traces.lost_from_review(after).join("\n")),
            lost_in_redoing: verbatim::reveal(&change.traces.lost_in_redoing(after).join("\n")),
            preview: has_preview
                .then(|| markdown::preview(&self.signed.hub, change.id, &after.content, &self.ids)),
            exists: step.before.is_some() || change.applied.is_some(),
            can_edit: self.can_accept && step.is_editable(),
        })
    }

    /// Where a change stands in the review.
    fn facts(&self, step: &PlannedChange) -> Vec<Msg> {
        let mut facts = Vec::new();
        let needed = step.needs.iter().filter_map(|id| self.plan.step(*id));
        let titles: Vec<&str> = needed
            .map(|other| other.change.doc.title.as_str())
            .collect();
        if !titles.is_empty() && self.entry.is_open() {
            facts.push(msg!("web-kb-needs", titles = titles.join(", ")));
        }
        if matches!(step.resolved, MergeResolution::Merged(_)) {
            facts.push(msg!("web-kb-merged"));
        }
        if step.change.edited {
            facts.push(msg!("web-kb-edited"));
        }
        if self.entry.status == DecisionStatus::Approved && step.change.applied.is_none() {
            facts.push(msg!("web-kb-left-out"));
        }
        facts
    }
}

fn listed<'a>(ids: impl Iterator<Item = &'a ItemId>) -> String {
    ids.map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
