//! Taking back an accepted proposal, all of it or none. Later edits that do not overlap it are
//! kept.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Byline, Item, ItemContent, MergeResolution, ProjectAccess, Proposal, tree};
use crate::{
    accounting::audit::{Actor, AuditAction},
    store::{
        Conn, Tx,
        ids::{DecisionId, ItemId},
    },
    team::Person,
    text,
    wording::locale::Msg,
};

/// What reverting a proposal would do now.
pub struct Reversal {
    pub access: ProjectAccess,
    pub proposal: Proposal,
    /// The items that it would write, as they are and as they would be.
    pub before: BTreeMap<ItemId, ItemContent>,
    pub after: BTreeMap<ItemId, ItemContent>,
    /// The titles of the items whose later changes stand in its way.
    obstacles: Vec<String>,
}

impl Reversal {
    pub async fn of(conn: &mut Conn, person: &Person, id: DecisionId) -> Result<Reversal> {
        let proposal = Proposal::load(conn, id).await?;
        let access = ProjectAccess::of(conn, person, proposal.project_id).await?;
        access.must_edit()?;
        let changes = proposal.changes(conn).await?;
        let applied: Vec<(ItemId, i64)> = changes
            .iter()
            .filter_map(|change| Some((change.id, change.applied?)))
            .collect();
        if applied.is_empty() {
            refuse!("kb-not-accepted");
        }
        let mut reversal = Reversal {
            access,
            proposal,
            before: BTreeMap::new(),
            after: BTreeMap::new(),
            obstacles: Vec::new(),
        };
        if reversal.proposal.reverted {
            return Ok(reversal);
        }
        for (item, version) in applied {
            reversal.take_back(conn, item, version).await?;
        }
        for (item, doc) in &reversal.after {
            let before = reversal.before.get(item);
            let needs = tree::needs(conn, &reversal.access, &reversal.after, *item, before).await?;
            if needs.is_none() {
                reversal.obstacles.push(doc.title.clone());
            }
        }
        Ok(reversal)
    }

    async fn take_back(&mut self, conn: &mut Conn, id: ItemId, version: i64) -> Result<()> {
        let made = Item::as_of(conn, id, version)
            .await?
            .context("a version is never deleted")?;
        let earlier = Item::as_of(conn, id, version - 1)
            .await?
            .unwrap_or(ItemContent {
                deleted: true,
                ..made.clone()
            });
        let current = Item::find(conn, &self.access, id)
            .await?
            .context("an item is never deleted")?
            .doc
            .0;
        // What it created is in the bin already, or what it deleted has been brought back.
        let is_undone = made.deleted != earlier.deleted && current.deleted == earlier.deleted;
        if is_undone {
            return Ok(());
        }
        match MergeResolution::of(Some(&made), &earlier, Some(&current)).doc() {
            None => self.obstacles.push(current.title),
            Some(doc) if *doc == current => {}
            Some(doc) => {
                self.after.insert(id, doc.clone());
                self.before.insert(id, current);
            }
        }
        Ok(())
    }

    /// Why the proposal cannot be reverted.
    pub fn obstacle(&self) -> Option<Msg> {
        self.obstacles
            .first()
            .map(|title| msg!("kb-cannot-revert", title = title))
    }

    /// A digest that differs when anything that the person is shown does.
    pub fn fingerprint(&self) -> String {
        let shown: Vec<_> = self.before.iter().zip(&self.after).collect();
        text::digest(&json!(shown).to_string())[..24].into()
    }

    /// Writes the reversal, if it is what the person was shown. A repeat does nothing.
    pub async fn apply(&self, tx: &mut Tx, by: &Actor, fingerprint: &str) -> Result<()> {
        if self.proposal.reverted {
            return Ok(());
        }
        if let Some(obstacle) = self.obstacle() {
            return Err(obstacle.into());
        }
        if fingerprint != self.fingerprint() {
            refuse!("kb-changed-meanwhile");
        }
        let id = self.proposal.id;
        let byline = Byline {
            name: &by.name,
            proposal: Some(id),
        };
        for (item, doc) in &self.after {
            Item::write(tx, &self.access, *item, doc, byline).await?;
        }
        sql!("UPDATE proposals SET reverted = TRUE WHERE id = $1", id)
            .run(tx)
            .await?;
        let detail = format!("#{id} {}", self.access.project.name);
        by.record(tx, AuditAction::Reverted, &detail).await
    }
}
