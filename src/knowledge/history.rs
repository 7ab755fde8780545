//! Undoing, which only people do: an earlier version, the bin, and a whole accepted proposal.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{Access, Byline, Doc, Item, Kind, Proposal, Resolved, tree};
use crate::{
    audit::{Act, Actor},
    card::Page,
    clock::Moment,
    ids::{DecisionId, ItemId},
    store::{Conn, Tx},
    team::Person,
};

#[derive(sqlx::FromRow)]
pub struct Version {
    pub version: i64,
    pub author: String,
    pub proposal_id: Option<DecisionId>,
    pub created_at: Moment,
}

/// Newest first.
pub async fn versions(conn: &mut Conn, id: ItemId, page: Page) -> Result<Vec<Version>> {
    let select = "SELECT version, author, proposal_id, created_at FROM versions WHERE item_id = $1 ORDER BY version DESC LIMIT $2 OFFSET $3";
    sql!(select, id, Page::SIZE, page.offset()).all(conn).await
}

/// In the order in which they first wrote.
pub async fn authors(conn: &mut Conn, id: ItemId) -> Result<Vec<String>> {
    sql!("SELECT author FROM versions WHERE item_id = $1 GROUP BY author ORDER BY min(version) LIMIT 10", id)
        .column(conn)
        .await
}

/// Makes an earlier version the newest, which also brings an item back from the bin.
/// A page whose old place is gone goes to the top.
pub async fn roll_back(tx: &mut Tx, access: &Access, by: &Actor, id: ItemId, version: i64) -> Result<()> {
    let current = Item::find(tx, access, id).await?.ok_or(msg!("kb-unknown", id = id))?;
    let mut doc = Doc { deleted: false, ..Item::as_of(tx, id, version).await?.ok_or(msg!("kb-unknown", id = id))? };
    tree::rehang(tx, access, id, &mut doc).await?;
    if doc != *current.doc {
        Item::write(tx, access, id, &doc, Byline::of(&by.name)).await?;
        by.did(tx, Act::RolledBack, &format!("#{id} {} v{version}", doc.title)).await?;
    }
    Ok(())
}

/// Puts a template, a connected document or a file in the bin. Pages and tasks go there through a proposal.
pub async fn discard(tx: &mut Tx, access: &Access, by: &Actor, id: ItemId) -> Result<Doc> {
    let doc = Doc { deleted: true, ..Item::live(tx, access, id).await?.doc.0 };
    if matches!(doc.kind, Kind::Page | Kind::Task) {
        refuse!("kb-wrong-kind", id = id, kind = doc.kind.as_str());
    }
    Item::write(tx, access, id, &doc, Byline::of(&by.name)).await?;
    access.log(tx, by, Act::Removed, &doc).await.map(|()| doc)
}

/// Takes back what a proposal did, all of it or none. Later edits that do not overlap it are kept.
pub async fn revert(tx: &mut Tx, by: &Person, actor: &Actor, id: DecisionId) -> Result<()> {
    let proposal = Proposal::load(tx, id).await?;
    let access = Access::of(tx, by, proposal.project_id).await?;
    access.must_edit()?;
    if proposal.reverted {
        return Ok(());
    }
    let (mut after, mut before) = (BTreeMap::new(), BTreeMap::new());
    for change in proposal.changes(tx).await? {
        let Some(version) = change.applied else { continue };
        let made = Item::as_of(tx, change.id, version).await?.context("a version is never deleted")?;
        let earlier = Item::as_of(tx, change.id, version - 1).await?.unwrap_or(Doc { deleted: true, ..made.clone() });
        let current = Item::find(tx, &access, change.id).await?.context("an item is never deleted")?.doc.0;
        match Resolved::of(Some(&made), &earlier, Some(&current)).doc() {
            _ if current.deleted && earlier.deleted => continue,
            Some(doc) => after.insert(change.id, doc.clone()),
            None => refuse!("kb-cannot-revert", title = &current.title),
        };
        before.insert(change.id, current);
    }
    for (item, doc) in &after {
        if tree::needs(tx, &access, &after, *item, before.get(item)).await?.is_none() {
            refuse!("kb-cannot-revert", title = &doc.title);
        }
    }
    for (item, doc) in &after {
        Item::write(tx, &access, *item, doc, Byline { name: &by.name, proposal: Some(id) }).await?;
    }
    sql!("UPDATE proposals SET reverted = TRUE WHERE id = $1", id).run(tx).await?;
    actor.did(tx, Act::Reverted, &format!("#{id} {}", access.project.name)).await
}
