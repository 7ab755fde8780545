//! The links that would lead nowhere once a set of items is written: a proposal's, a revert's or an
//! old version's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{ItemContent, ProjectAccess, links, outline};
use crate::store::{Conn, ids::ItemId};

/// Ids are looked up this many at a time.
const BATCH: usize = 500;

/// The links between items as they would be afterwards.
pub struct LinkCheck<'a> {
    access: &'a ProjectAccess,
    after: &'a BTreeMap<ItemId, ItemContent>,
    /// What each item of `after` links to. One that goes to the bin links to nothing.
    targets: BTreeMap<ItemId, BTreeSet<ItemId>>,
}

impl<'a> LinkCheck<'a> {
    pub fn new(
        access: &'a ProjectAccess,
        after: &'a BTreeMap<ItemId, ItemContent>,
    ) -> LinkCheck<'a> {
        let live = after.iter().filter(|(_, doc)| !doc.deleted);
        let targets = live
            .map(|(id, doc)| (*id, links::targets(&doc.content)))
            .collect();
        LinkCheck {
            access,
            after,
            targets,
        }
    }

    /// The titles of the items that would be left linking to this one.
    pub async fn linking_to(&self, conn: &mut Conn, id: ItemId) -> Result<Vec<String>> {
        let accepted = outline::linking_to(conn, self.access, id).await?;
        let untouched = accepted
            .into_iter()
            .filter(|from| !self.after.contains_key(&from.id));
        let written = self
            .targets
            .iter()
            .filter(|(_, targets)| targets.contains(&id));
        let written = written.map(|(from, _)| self.after[from].title.clone());
        Ok(untouched.map(|from| from.title).chain(written).collect())
    }

    /// The titles of the items that this one links to, and that go to the bin.
    pub fn binned_targets(&self, id: ItemId) -> Vec<String> {
        let targets = self.targets.get(&id).into_iter().flatten();
        let binned = targets
            .filter_map(|target| self.after.get(target))
            .filter(|doc| doc.deleted);
        binned.map(|doc| doc.title.clone()).collect()
    }

    /// The ids that this item begins to link to, and that name nothing in the project.
    pub async fn missing_targets(
        &self,
        conn: &mut Conn,
        id: ItemId,
        before: Option<&ItemContent>,
    ) -> Result<Vec<ItemId>> {
        let old = before
            .filter(|doc| !doc.deleted)
            .map(|doc| links::targets(&doc.content))
            .unwrap_or_default();
        let targets = self.targets.get(&id).into_iter().flatten().copied();
        let added: Vec<ItemId> = targets
            .filter(|target| !old.contains(target) && !self.after.contains_key(target))
            .collect();
        let mut missing = Vec::new();
        for batch in added.chunks(BATCH) {
            let select = sql!(
                "SELECT id FROM items WHERE project_id + 0 = $1 AND NOT deleted
                 AND id IN ({rows})",
                self.access.project.id
            );
            let found: Vec<ItemId> = select
                .with_rows(batch.iter().map(|id| params![*id]))
                .column(conn)
                .await?;
            missing.extend(batch.iter().filter(|id| !found.contains(id)));
        }
        Ok(missing)
    }
}
