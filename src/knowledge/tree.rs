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
        let place = match after.get(&parent) {
            Some(doc) => (!doc.deleted).then_some(doc.parent),
            None => outline::one(conn, access, next)
                .await?
                .map(|heading| heading.parent),
        };
        let Some(place) = place.filter(|_| parent != id && !above.contains(&parent)) else {
            return Ok(None);
        };
        above.push(parent);
        next = place;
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
        let children = outline::under(conn, access, id)
            .await?
            .into_iter()
            .filter(|child| child.kind == ItemKind::Page);
        let leaves = |child: ItemId| {
            after
                .get(&child)
                .is_some_and(|doc| doc.deleted || doc.parent != Some(id))
                .then_some(child)
        };
        return Ok(children.map(|child| leaves(child.id)).collect());
    }
    let is_placed = before.is_none_or(|before| before.parent != doc.parent || before.deleted);
    match ancestors(conn, access, after, id).await? {
        _ if !is_placed => Ok(Some(Vec::new())),
        // A task may outlive the page that it was raised from.
        _ if doc.kind != ItemKind::Page => Ok(Some(doc.parent.into_iter().collect())),
        above => Ok(above),
    }
}

/// A page whose place is gone, or lies under itself, goes to the top.
pub(super) async fn rehang(
    conn: &mut Conn,
    access: &ProjectAccess,
    id: ItemId,
    doc: &mut ItemContent,
) -> Result<()> {
    if doc.kind == ItemKind::Page
        && ancestors(conn, access, &[(id, doc.clone())].into(), id)
            .await?
            .is_none()
    {
        doc.parent = None;
    }
    Ok(())
}
