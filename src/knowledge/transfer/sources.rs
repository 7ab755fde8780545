//! Which item each file of an import stands for: one that it became before, one that it was
//! exported from, or a new one.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{entry::ImportEntry, export, paths};
use crate::{
    knowledge::{Item, ItemKind, ProjectAccess, outline},
    store::{Db, Tx, ids::ItemId},
};

/// Ids reserved in one transaction.
const BATCH: usize = 500;

pub struct ImportTarget {
    pub entry: ImportEntry,
    pub id: ItemId,
    /// The version of the item that the file started from.
    pub base: i64,
    /// It came out of this very project.
    pub is_exported: bool,
    origin: String,
}

#[derive(sqlx::FromRow)]
struct ImportSource {
    path: String,
    item_id: ItemId,
    version: i64,
    /// The folder or file that was imported.
    origin: String,
    title: String,
}

/// Notion's id outlasts renames and moves, so it stands for the path.
fn notion_id(entry: &ImportEntry) -> Option<&str> {
    let name = paths::name(&entry.path);
    Some(&name[paths::bare(paths::stem(name)).len()..]).filter(|id| id.starts_with(' '))
}

/// Every entry gets its id before any is written, so that links can be rewritten in one pass.
pub async fn aim(
    db: &Db,
    access: &ProjectAccess,
    origin: &str,
    is_one_file: bool,
    entries: Vec<ImportEntry>,
) -> Result<Vec<ImportTarget>> {
    let (conn, mut known) = (&mut db.read(), HashMap::<String, Vec<ImportSource>>::new());
    for source in sql!(
        "SELECT * FROM sources WHERE project_id = $1 ORDER BY item_id",
        access.project.id
    )
    .all::<ImportSource>(conn)
    .await?
    {
        known.entry(source.path.clone()).or_default().push(source);
    }
    let files: HashMap<String, ItemId> = outline::all(conn, access, ItemKind::File)
        .await?
        .iter()
        .map(|file| (export::file_path(file), file.id))
        .collect();
    let mut taken = HashSet::new();
    let mut targets = Vec::new();
    for entry in entries {
        let earlier = known
            .get(notion_id(&entry).unwrap_or(&entry.path))
            .map_or(&[][..], Vec::as_slice);
        let from_here = earlier.iter().rfind(|source| source.origin == origin);
        // From elsewhere, a path alone says little: many folders have a README, and many images one
        // name.
        let is_same = |source: &&ImportSource| {
            notion_id(&entry).is_some()
                || source.title == entry.title && !(is_one_file && entry.kind == ItemKind::File)
        };
        let exported = entry
            .own
            .as_ref()
            .filter(|own| own.project == access.project.mark);
        let found = match (exported, from_here) {
            (Some(own), Some(source)) if own.id == source.item_id => {
                Some((own.id, own.version.max(source.version)))
            }
            (Some(own), _) if Item::find(conn, access, own.id).await?.is_some() => {
                Some((own.id, own.version))
            }
            _ => from_here
                .or(earlier.iter().rfind(is_same))
                .map(|source| (source.item_id, source.version))
                .or(files.get(&entry.path).map(|id| (*id, 1))),
        };
        // A copy of an exported file is a new item.
        let (id, base) = found
            .filter(|(id, _)| taken.insert(*id))
            .unwrap_or_default();
        targets.push(ImportTarget {
            is_exported: exported.is_some(),
            entry,
            id,
            base,
            origin: origin.into(),
        });
    }
    let mut new: Vec<&mut ImportTarget> = targets
        .iter_mut()
        .filter(|target| target.id.0 == 0)
        .collect();
    for batch in new.chunks_mut(BATCH) {
        let mut tx = db.begin().await?;
        let first = Item::reserve_ids(&mut tx, batch.len() as i64).await?;
        for (target, id) in batch.iter_mut().zip(first..) {
            target.id = ItemId(id);
            target.record(&mut tx, access, 0).await?;
        }
        tx.commit().await?;
    }
    Ok(targets)
}

impl ImportTarget {
    /// Notes that the file is now the same as this version.
    pub async fn record(&self, tx: &mut Tx, access: &ProjectAccess, version: i64) -> Result<()> {
        const UPSERT: &str =
            "INSERT INTO sources (project_id, path, item_id, version, origin, title)
             VALUES ($project_id, $path, $item_id, $version, $origin, $title)
             ON CONFLICT (project_id, path, item_id) DO UPDATE
             SET version = $version, origin = $origin, title = $title";
        let path = notion_id(&self.entry).unwrap_or(&self.entry.path);
        sql!(
            UPSERT,
            project_id = access.project.id,
            path = path,
            item_id = self.id,
            version = version,
            origin = self.origin,
            title = self.entry.title
        )
        .run(tx)
        .await
        .map(drop)
    }
}
