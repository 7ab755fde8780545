//! Keeps pages a tree: each hangs from one that exists, and none from itself.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{ItemContent, ItemKind, ProjectAccess, outline};
use crate::store::{Conn, ids::ItemId};

/// The items above a place in the tree, once these changes are made. `None` when it hangs from
/// nothing, or from itself.
async fn ancestors(
    conn: &mut Conn,
    access: &ProjectAccess,
    after: &BTreeMap<ItemId, ItemContent>,
    id: ItemId,
) -> Result<Option<Vec<ItemId>>> {
    let mut above = Vec::new();
    let mut next = after.get(&id).and_then(|doc| doc.parent);
    while let Some(parent) = next {
        if parent == id || above.contains(&parent) {
            return Ok(None);
        }
        next = match after.get(&parent) {
            Some(doc) if doc.deleted => return Ok(None),
            Some(doc) => doc.parent,
            None => match outline::one(conn, access, Some(parent)).await? {
                Some(entry) => entry.parent,
                None => return Ok(None),
            },
        };
        above.push(parent);
    }
    Ok(Some(above))
}

/// What a change of the tree needs of the other changes. `None` when it would break the tree
/// whatever they do.
pub(super) async fn needs(
    conn: &mut Conn,
    access: &ProjectAccess,
    after: &BTreeMap<ItemId, ItemContent>,
    id: ItemId,
    before: Option<&ItemContent>,
) -> Result<Option<Vec<ItemId>>> {
    let doc = &after[&id];
    if doc.deleted {
        // Every page under it has to be deleted or moved too.
        let mut children = outline::under(conn, access, id).await?;
        children.retain(|child| child.kind == ItemKind::Page);
        let leaves = |doc: &ItemContent| doc.deleted || doc.parent != Some(id);
        let all_leave = children
            .iter()
            .all(|child| after.get(&child.id).is_some_and(leaves));
        return Ok(all_leave.then(|| children.iter().map(|child| child.id).collect()));
    }
    let is_placed = before.is_none_or(|before| before.parent != doc.parent || before.deleted);
    if !is_placed {
        return Ok(Some(Vec::new()));
    }
    // A task may outlive the page that it was raised from.
    if doc.kind != ItemKind::Page {
        return Ok(Some(Vec::from_iter(doc.parent)));
    }
    ancestors(conn, access, after, id).await
}

/// A page whose place is gone, or lies under itself, goes to the top.
pub(super) async fn repair_parent(
    conn: &mut Conn,
    access: &ProjectAccess,
    id: ItemId,
    doc: &mut ItemContent,
) -> Result<()> {
    if doc.kind != ItemKind::Page {
        return Ok(());
    }
    let after = BTreeMap::from([(id, doc.clone())]);
    if ancestors(conn, access, &after, id).await?.is_none() {
        doc.parent = None;
    }
    Ok(())
}
