//! A proposal's changes on its card, like a pull request's.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::{
    comparison::{ChangeEffect, Comparer, Comparison, ComparisonView},
    guard::SignedIn,
    markdown, verbatim,
};
use crate::{
    decisions::{Decision, DecisionStatus},
    knowledge::{
        ItemContent, MergeResolution, ProjectAccess, Proposal, StaleReason,
        accept::{AcceptPlan, PlannedChange},
    },
    store::{Conn, ids::ItemId},
    team::Person,
    wording::locale::Msg,
};

/// A proposal as one person may see it.
pub enum ProposalChanges {
    /// The person has no access to its project, and sees no changes.
    NoAccess,
    Visible(Box<ComparedPlan>),
}

/// A proposal's plan, with what each of its changes would do.
pub struct ComparedPlan {
    plan: AcceptPlan,
    /// One for each step of the plan, in order.
    comparisons: Vec<ComparedChange>,
    /// The changes that have a box to tick.
    offered: Vec<ItemId>,
    ticked: BTreeSet<ItemId>,
}

struct ComparedChange {
    proposed: Comparison,
    /// What others have done to the item of a stale change.
    meanwhile: Option<Comparison>,
}

/// A proposal as `changes.html` takes it.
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
    comparison: ComparisonView,
    is_ticked: bool,
    /// The ids of the changes that it brings along.
    needs: String,
    stale: Option<String>,
    meanwhile: Option<ComparisonView>,
    lost_from_review: String,
    lost_in_redoing: String,
    preview: Option<String>,
    exists: bool,
    can_edit: bool,
}

/// What every row of one card is drawn from.
struct ChangeRowContext<'a> {
    signed: &'a SignedIn,
    decision: &'a Decision,
    plan: &'a AcceptPlan,
    ids: BTreeSet<ItemId>,
    ticked: &'a BTreeSet<ItemId>,
    can_accept: bool,
}

impl ProposalChanges {
    pub async fn read(
        conn: &mut Conn,
        person: &Person,
        decision: &Decision,
    ) -> Result<ProposalChanges> {
        let proposal = Proposal::load(conn, decision.id).await?;
        let right = ProjectAccess::right_in(conn, person, proposal.project_id).await?;
        if right.is_none() {
            return Ok(ProposalChanges::NoAccess);
        }
        let mut plan = AcceptPlan::of(conn, person, decision.id).await?;
        // What has been decided is shown as it was then.
        if !decision.is_open() {
            plan.rewind(conn).await?;
        }
        let written = plan.after();
        let ticked = plan.ticked(conn).await?;
        let comparer = Comparer::new(&plan.access, &written);
        let mut comparisons = Vec::new();
        for step in &plan.steps {
            comparisons.push(compare(conn, &comparer, step, decision.is_open()).await?);
        }
        let offered = written.keys().copied().collect();
        Ok(ProposalChanges::Visible(Box::new(ComparedPlan {
            plan,
            comparisons,
            offered,
            ticked,
        })))
    }

    pub fn lay_out(self, signed: &SignedIn, decision: &Decision) -> ChangesView {
        match self {
            ProposalChanges::NoAccess => ChangesView {
                barred: Some(signed.say(msg!("web-kb-no-access"))),
                ..ChangesView::default()
            },
            ProposalChanges::Visible(compared) => compared.lay_out(signed, decision),
        }
    }
}

/// The item before and after a change. A stale change is shown against what the agent started from.
fn sides(step: &PlannedChange) -> (Option<&ItemContent>, &ItemContent) {
    match step.resolved.doc() {
        Some(after) => (step.before.as_ref(), after),
        None => (step.change.base.as_deref(), &*step.change.doc),
    }
}

async fn compare(
    conn: &mut Conn,
    comparer: &Comparer<'_>,
    step: &PlannedChange,
    is_open: bool,
) -> Result<ComparedChange> {
    let id = step.change.id;
    let (before, after) = sides(step);
    let proposed = if is_open && step.resolved.doc().is_some() {
        comparer.compare_planned(conn, id, before, after).await?
    } else {
        comparer.compare(conn, id, before, after).await?
    };
    let was_overtaken = matches!(
        step.resolved,
        MergeResolution::Stale(StaleReason::Overlap | StaleReason::Changed)
    );
    let meanwhile = match &step.before {
        Some(current) if was_overtaken => Some(comparer.compare(conn, id, before, current).await?),
        _ => None,
    };
    Ok(ComparedChange {
        proposed,
        meanwhile,
    })
}

impl ComparedPlan {
    fn lay_out(self, signed: &SignedIn, decision: &Decision) -> ChangesView {
        let plan = &self.plan;
        let may_edit = plan.access.may_edit();
        let is_reverted = plan.proposal.reverted;
        let is_read_only = decision.is_open() && !may_edit;
        let context = ChangeRowContext {
            signed,
            decision,
            plan,
            ids: plan.steps.iter().map(|step| step.change.id).collect(),
            ticked: &self.ticked,
            can_accept: decision.is_open()
                && may_edit
                && decision.may_be_decided_by(signed.person()),
        };
        let steps = plan.steps.iter().zip(self.comparisons);
        ChangesView {
            rows: steps
                .map(|(step, compared)| context.row(step, compared))
                .collect(),
            fingerprint: plan.fingerprint(),
            offered: listed(self.offered.iter()),
            ticked: self.ticked.len(),
            can_accept: context.can_accept,
            barred: is_read_only.then(|| signed.say(msg!("web-kb-read-only"))),
            is_reverted,
            can_revert: decision.status == DecisionStatus::Approved && !is_reverted && may_edit,
        }
    }
}

impl ChangeRowContext<'_> {
    fn row(&self, step: &PlannedChange, compared: ComparedChange) -> ChangeRow {
        let signed = self.signed;
        let change = &step.change;
        let (before, after) = sides(step);
        let ComparedChange {
            mut proposed,
            meanwhile,
        } = compared;
        proposed.facts.extend(self.facts(step));
        if step.adds_secret() {
            proposed.warnings.push(msg!("web-kb-secret"));
        }
        let can_edit = self.can_accept && step.is_editable();
        let stale = match step.resolved {
            MergeResolution::Stale(why) => {
                let why = msg!("kb-stale", why = why);
                Some(msg!("web-kb-stale", why = why, can_edit = can_edit))
            }
            _ => None,
        };
        let has_new_text = before.is_none_or(|before| before.content != after.content)
            && !after.content.is_empty();
        let has_preview = has_new_text && proposed.effect != ChangeEffect::Deleted;
        ChangeRow {
            comparison: proposed.lay_out(signed),
            is_ticked: self.ticked.contains(&change.id),
            needs: listed(step.needs.iter()),
            stale: stale.map(|stale| signed.say(stale)),
            meanwhile: meanwhile.map(|meanwhile| meanwhile.lay_out(signed)),
            lost_from_review: verbatim::reveal(&change.traces.lost_from_review(after).join("\n")),
            lost_in_redoing: verbatim::reveal(&change.traces.lost_in_redoing(after).join("\n")),
            preview: has_preview
                .then(|| markdown::preview(&signed.hub, change.id, &after.content, &self.ids)),
            exists: step.before.is_some() || change.applied.is_some(),
            can_edit,
        }
    }

    /// Where a change stands in the review.
    fn facts(&self, step: &PlannedChange) -> Vec<Msg> {
        let mut facts = Vec::new();
        let needed = step.needs.iter().filter_map(|id| self.plan.step(*id));
        let titles: Vec<&str> = needed
            .map(|other| other.change.doc.title.as_str())
            .collect();
        if !titles.is_empty() && self.decision.is_open() {
            facts.push(msg!("web-kb-needs", titles = titles.join(", ")));
        }
        if matches!(step.resolved, MergeResolution::Merged(_)) {
            facts.push(msg!("web-kb-merged"));
        }
        if step.change.edited {
            facts.push(msg!("web-kb-edited"));
        }
        if self.decision.status == DecisionStatus::Approved && step.change.applied.is_none() {
            facts.push(msg!("web-kb-left-out"));
        }
        facts
    }
}

fn listed<'a>(ids: impl Iterator<Item = &'a ItemId>) -> String {
    ids.map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
