//! Reviewing a proposal: what each change would do now, what it depends on, and applying some or
//! all.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    Byline, Item, ItemContent, MergeResolution, ProjectAccess, Proposal, ProposedChange,
    StaleReason, draft, links, tree,
};
use crate::{
    decisions::Decision,
    store::{
        Conn, Tx,
        ids::{DecisionId, ItemId},
    },
    team::{Person, Reviewer},
    text,
};

/// What accepting a proposal would do now, change by change.
pub struct AcceptPlan {
    pub access: ProjectAccess,
    pub proposal: Proposal,
    pub steps: Vec<PlannedChange>,
}

/// One change of a proposal, put against the item as it is now.
pub struct PlannedChange {
    pub change: ProposedChange,
    /// The item as it is now.
    pub before: Option<ItemContent>,
    pub resolved: MergeResolution,
    /// The other changes without which this one would leave a dead link or a broken tree.
    pub needs: BTreeSet<ItemId>,
}

impl AcceptPlan {
    pub async fn of(conn: &mut Conn, person: &Person, id: DecisionId) -> Result<AcceptPlan> {
        let proposal = Proposal::load(conn, id).await?;
        let access = ProjectAccess::of(conn, person, proposal.project_id).await?;
        let mut steps = Vec::new();
        for change in proposal.changes(conn).await? {
            let (current, resolved) = change.resolve(conn, &access).await?;
            steps.push(PlannedChange {
                change,
                before: current.map(|item| item.doc.0),
                resolved,
                needs: BTreeSet::new(),
            });
        }
        let mut plan = AcceptPlan {
            access,
            proposal,
            steps,
        };
        // A change that is found to be stale may make others so.
        while let Some(index) = plan.find_needs(conn).await? {
            plan.steps[index].resolved = MergeResolution::Stale(StaleReason::Tree);
        }
        Ok(plan)
    }

    /// Works out what each change needs of the others. It stops at the first change that would
    /// break the tree, and returns that one's index.
    async fn find_needs(&mut self, conn: &mut Conn) -> Result<Option<usize>> {
        let after = self.after();
        let moved = self.ids_where(PlannedChange::moves);
        let created = self.ids_where(|step| step.before.is_none() && step.is_acceptable());
        let mut unlinking = self.unlinking_changes();
        for (index, step) in self.steps.iter_mut().enumerate() {
            if !step.is_acceptable() {
                continue;
            }
            let id = step.change.id;
            let in_tree = tree::needs(conn, &self.access, &after, id, step.before.as_ref()).await?;
            let Some(in_tree) = in_tree else {
                return Ok(Some(index));
            };
            let doc = &after[&id];
            let mut needs = &links::targets(&doc.content) & &created;
            needs.extend(in_tree.into_iter().filter(|other| moved.contains(other)));
            if doc.deleted {
                needs.extend(unlinking.remove(&id).unwrap_or_default());
            }
            needs.remove(&id);
            step.needs = needs;
        }
        Ok(None)
    }

    /// The items of the changes that pass the test.
    pub(super) fn ids_where(&self, test: impl Fn(&PlannedChange) -> bool) -> BTreeSet<ItemId> {
        let passing = self.steps.iter().filter(|step| test(step));
        passing.map(|step| step.change.id).collect()
    }

    /// For each item, the changes that stop linking to it.
    fn unlinking_changes(&self) -> BTreeMap<ItemId, Vec<ItemId>> {
        let mut changes: BTreeMap<ItemId, Vec<ItemId>> = BTreeMap::new();
        for step in &self.steps {
            for target in step.unlinked() {
                changes.entry(target).or_default().push(step.change.id);
            }
        }
        changes
    }

    /// The items as they would be with every change accepted that can be.
    pub fn after(&self) -> BTreeMap<ItemId, ItemContent> {
        self.steps
            .iter()
            .filter_map(|step| Some((step.change.id, step.resolved.doc()?.clone())))
            .collect()
    }

    pub fn step(&self, id: ItemId) -> Option<&PlannedChange> {
        self.steps.iter().find(|step| step.change.id == id)
    }

    /// Puts each change against the item as it was when the proposal was decided.
    pub async fn rewind(&mut self, conn: &mut Conn) -> Result<()> {
        for step in &mut self.steps {
            let change = &step.change;
            let made = match change.applied {
                Some(version) => {
                    step.before = Item::as_of(conn, change.id, version - 1).await?;
                    Item::as_of(conn, change.id, version).await?
                }
                None => {
                    step.before = change.base.as_deref().cloned();
                    None
                }
            };
            step.resolved = MergeResolution::Clean(made.unwrap_or(change.doc.0.clone()));
        }
        Ok(())
    }

    /// A digest that differs when anything that the reviewer is shown does.
    pub fn fingerprint(&self) -> String {
        let shown: Vec<_> = self
            .steps
            .iter()
            .map(|step| (step.change.id, &step.before, step.resolved.doc()))
            .collect();
        text::digest(&json!(shown).to_string())[..24].into()
    }

    /// The chosen changes with all that they depend on.
    fn with_dependencies(&self, chosen: &[ItemId]) -> Result<BTreeSet<ItemId>> {
        let mut taken = BTreeSet::new();
        let mut next = chosen.to_vec();
        while let Some(id) = next.pop() {
            let step = self
                .step(id)
                .filter(|step| step.is_acceptable())
                .ok_or(msg!("kb-cannot-accept"))?;
            let is_new = taken.insert(id);
            if is_new {
                next.extend(&step.needs);
            }
        }
        if taken.is_empty() {
            refuse!("kb-none-chosen");
        }
        Ok(taken)
    }

    /// Writes the chosen changes, and returns how many that came to. The rest are left out for
    /// good.
    pub async fn apply(
        &self,
        tx: &mut Tx,
        by: &Reviewer,
        entry: &Decision,
        chosen: &[ItemId],
    ) -> Result<usize> {
        let taken = self.with_dependencies(chosen)?;
        let name = format!("{}, {}", entry.agent, by.person().name);
        let byline = Byline {
            name: &name,
            proposal: Some(entry.id),
        };
        let readers = [self.proposal.conversation.as_str(), &self.proposal.reader];
        let steps: Vec<&PlannedChange> = self
            .steps
            .iter()
            .filter(|step| taken.contains(&step.change.id))
            .collect();
        // A deletion is never brought along: it has to be ticked itself.
        if let Some(step) = steps
            .iter()
            .find(|step| step.change.doc.deleted && !chosen.contains(&step.change.id))
        {
            refuse!("kb-needs-deletion", title = &step.change.doc.title);
        }
        for step in steps {
            let change = &step.change;
            let doc = step.resolved.doc().context("a stale change is not taken")?;
            let version = Item::write(tx, &self.access, change.id, doc, byline).await?;
            let applied = ProposedChange {
                applied: Some(version),
                ..change.clone()
            };
            applied.save(tx, entry.id).await?;
            // An agent knows the new text only if it knew the old one, and nobody else has added to
            // it.
            if change.edited || doc.content != change.doc.content {
                continue;
            }
            match step.before {
                None => draft::mark_read(tx, readers, change.id, version).await?,
                Some(_) => draft::advance_read(tx, readers, change.id, version).await?,
            }
        }
        Ok(taken.len())
    }
}

impl PlannedChange {
    /// Whether it is not stale.
    pub(super) fn is_acceptable(&self) -> bool {
        self.resolved.doc().is_some()
    }

    /// Whether it brings an item into the tree, takes one out, or gives one another parent.
    fn moves(&self) -> bool {
        self.resolved.doc().is_some_and(|doc| {
            self.before
                .as_ref()
                .is_none_or(|before| before.parent != doc.parent || doc.deleted)
        })
    }

    /// The items that it stops linking to.
    fn unlinked(&self) -> BTreeSet<ItemId> {
        let Some((before, after)) = self.before.as_ref().zip(self.resolved.doc()) else {
            return BTreeSet::new();
        };
        let remaining = if after.deleted { "" } else { &after.content };
        &links::targets(&before.content) - &links::targets(remaining)
    }

    /// Whether it adds something that looks like a real password or key, and not a reference to a
    /// password manager.
    pub fn adds_secret(&self) -> bool {
        let secrets = pattern!(
            r#"(?i)-----BEGIN [A-Z ]*PRIVATE KEY|\b(sk|pk|rk)[-_](live|test|ant|proj)?[-_]?[a-z0-9_-]{20,}|\b(gh[pousr]_|github_pat_|xox[bpas]-|glpat-|AKIA|AIza)[a-z0-9_-]{14,}|\b[0-9]{8,10}:[a-z0-9_-]{35}|://[^\s/:@]+:[^\s/@$<{]{4,}@|(password|passwd|secret|token|api[ _-]?key|пароль|токен)[*"]*\s*(:|=|—|\bis\b)[\s*`"']*(?<value>[^\s`"']{6,})"#
        );
        let is_real = |value: &str| {
            !value.contains("://")
                && !value.starts_with(['$', '<', '{', '['])
                && value
                    .trim_end_matches(['.', ','])
                    .contains(|c: char| !c.is_alphabetic())
                && !value.contains("1Password")
        };
        let before = self.before.as_ref().map_or("", |doc| &doc.content);
        let after = self.resolved.doc().map_or("", |doc| &doc.content);
        secrets.captures_iter(after).any(|found| {
            found
                .name("value")
                .is_none_or(|value| is_real(value.as_str()))
                && !before.contains(&found[0])
        })
    }
}
