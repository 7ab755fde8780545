//! An item's versions, and undoing by them, which only people do.

use anyhow::Result;

use super::{Byline, Item, ItemContent, ItemKind, ProjectAccess, tree};
use crate::{
    accounting::audit::{Actor, AuditAction},
    display::card::ListPage,
    store::{
        Conn, Json, Tx,
        ids::{DecisionId, ItemId},
    },
    time::clock::Timestamp,
};

/// One writing of an item.
#[derive(sqlx::FromRow)]
pub struct ItemVersion {
    pub version: i64,
    pub author: String,
    pub created_at: Timestamp,
    pub doc: Json<ItemContent>,
    /// The version before it.
    pub previous: Option<Json<ItemContent>>,
    /// The proposal whose acceptance or revert wrote it.
    pub proposal_id: Option<DecisionId>,
    /// The version that accepting that proposal made.
    pub applied: Option<i64>,
    pub is_reverted: Option<bool>,
}

/// A page of an item's versions, newest first.
pub async fn versions(conn: &mut Conn, id: ItemId, page: ListPage) -> Result<Vec<ItemVersion>> {
    const SELECT: &str = "SELECT version, author, created_at, doc, proposal_id,
            (SELECT doc FROM versions
            WHERE item_id = $1 AND version = listed.version - 1) AS previous,
            (SELECT applied FROM changes
            WHERE item_id = $1 AND proposal_id = listed.proposal_id) AS applied,
            (SELECT reverted FROM proposals WHERE id = listed.proposal_id) AS is_reverted
        FROM versions AS listed WHERE item_id = $1 ORDER BY version DESC LIMIT $2 OFFSET $3";
    sql!(SELECT, id, ListPage::SIZE, page.offset())
        .all(conn)
        .await
}

/// An item's authors, in the order in which they first wrote.
pub async fn authors(conn: &mut Conn, id: ItemId) -> Result<Vec<String>> {
    sql!(
        "SELECT author FROM versions WHERE item_id = $1 GROUP BY author ORDER BY min(version)
        LIMIT 10",
        id
    )
    .column(conn)
    .await
}

/// What restoring a version would make of an item. A page whose old place is gone goes to the top.
pub async fn as_restored(
    conn: &mut Conn,
    access: &ProjectAccess,
    id: ItemId,
    version: i64,
) -> Result<ItemContent> {
    let old = Item::as_of(conn, id, version)
        .await?
        .ok_or(msg!("kb-unknown", id = id))?;
    let mut doc = ItemContent {
        deleted: false,
        ..old
    };
    tree::repair_parent(conn, access, id, &mut doc).await?;
    Ok(doc)
}

/// Makes an earlier version the newest, which also brings an item back from the bin. `compared` is
/// the version that the person saw it against. Returns false, and writes nothing, if there is a
/// newer.
pub async fn roll_back(
    tx: &mut Tx,
    access: &ProjectAccess,
    by: &Actor,
    item: &Item,
    version: i64,
    compared: i64,
) -> Result<bool> {
    access.must_edit()?;
    let doc = as_restored(tx, access, item.id, version).await?;
    if doc == *item.doc {
        return Ok(true);
    }
    if compared != item.version {
        return Ok(false);
    }
    Item::write(tx, access, item.id, &doc, Byline::of(&by.name)).await?;
    let detail = format!("#{} {} v{version}", item.id, doc.title);
    by.record(tx, AuditAction::RolledBack, &detail).await?;
    Ok(true)
}

/// Puts a template, a connected document or a file in the bin. Pages and tasks go there through a
/// proposal.
pub async fn discard(
    tx: &mut Tx,
    access: &ProjectAccess,
    by: &Actor,
    id: ItemId,
) -> Result<ItemContent> {
    let doc = ItemContent {
        deleted: true,
        ..Item::live(tx, access, id).await?.doc.0
    };
    match doc.kind {
        ItemKind::Template | ItemKind::Document | ItemKind::File => {}
        ItemKind::Page | ItemKind::Task => {
            refuse!("kb-wrong-kind", id = id, kind = doc.kind.as_str())
        }
    }
    Item::write(tx, access, id, &doc, Byline::of(&by.name)).await?;
    access.log(tx, by, AuditAction::Removed, &doc).await?;
    Ok(doc)
}
