//! Which item each file of an import stands for: one that it became before, one that it was
//! exported from, or a new one.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{entry::ImportEntry, export, front_matter::ExportMetadata, paths};
use crate::{
    knowledge::{Item, ItemKind, ProjectAccess, outline},
    store::{Conn, Db, Tx, ids::ItemId},
};

/// How many ids are reserved in one transaction.
const BATCH: usize = 500;

/// An entry, and the item that it is written to.
pub struct ImportTarget {
    pub entry: ImportEntry,
    pub id: ItemId,
    /// The version of the item that the file started from.
    pub base: i64,
    /// It came out of this very project.
    pub is_exported: bool,
    origin: String,
}

/// The record that a file has been imported as an item.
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

/// The path under which an entry is recorded.
fn source_path(entry: &ImportEntry) -> &str {
    notion_id(entry).unwrap_or(&entry.path)
}

/// Every entry gets its id before any is written, so that links can be rewritten in one pass.
pub async fn assign_ids(
    db: &Db,
    access: &ProjectAccess,
    origin: &str,
    is_one_file: bool,
    entries: Vec<ImportEntry>,
) -> Result<Vec<ImportTarget>> {
    let conn = &mut db.read();
    let known = KnownItems::load(conn, access, origin, is_one_file).await?;
    let mut taken = HashSet::new();
    let mut targets = Vec::new();
    for entry in entries {
        let found = known.find(conn, &entry).await?;
        // A copy of an exported file is a new item.
        let found = found.filter(|(id, _)| !taken.contains(id));
        if let Some((id, _)) = found {
            taken.insert(id);
        }
        let (id, base) = found.unwrap_or_default();
        targets.push(ImportTarget {
            is_exported: known.export_metadata(&entry).is_some(),
            entry,
            id,
            base,
            origin: origin.into(),
        });
    }

    /// The items that the files of one import may already be.
    struct KnownItems<'a> {
        access: &'a ProjectAccess,
        origin: &'a str,
        is_one_file: bool,
        /// What earlier imports have recorded, by path, the oldest item first.
        sources: HashMap<String, Vec<ImportSource>>,
        /// The project's attachments, by where an export puts them.
        files: HashMap<String, ItemId>,
    }

    impl<'a> KnownItems<'a> {
        async fn load(
            conn: &mut Conn,
            access: &'a ProjectAccess,
            origin: &'a str,
            is_one_file: bool,
        ) -> Result<KnownItems<'a>> {
            let select = sql!(
                "SELECT * FROM sources WHERE project_id = $1 ORDER BY item_id",
                access.project.id
            );
            let mut sources: HashMap<String, Vec<ImportSource>> = HashMap::new();
            for source in select.all::<ImportSource>(conn).await? {
                sources.entry(source.path.clone()).or_default().push(source);
            }
            let files = outline::all(conn, access, ItemKind::File).await?;
            let files = files
                .iter()
                .map(|file| (export::file_path(file), file.id))
                .collect();
            Ok(KnownItems {
                access,
                origin,
                is_one_file,
                sources,
                files,
            })
        }

        /// What an export of this very project wrote in the entry.
        fn export_metadata<'e>(&self, entry: &'e ImportEntry) -> Option<&'e ExportMetadata> {
            let own = entry.own.as_ref()?;
            (own.project == self.access.project.mark).then_some(own)
        }

        /// The item that an entry stands for, and the version that it started from.
        async fn find(
            &self,
            conn: &mut Conn,
            entry: &ImportEntry,
        ) -> Result<Option<(ItemId, i64)>> {
            let earlier = self
                .sources
                .get(source_path(entry))
                .map_or(&[][..], Vec::as_slice);
            let from_here = earlier.iter().rfind(|source| source.origin == self.origin);
            if let Some(own) = self.export_metadata(entry) {
                if let Some(source) = from_here
                    && source.item_id == own.id
                {
                    return Ok(Some((own.id, own.version.max(source.version))));
                }
                if Item::find(conn, self.access, own.id).await?.is_some() {
                    return Ok(Some((own.id, own.version)));
                }
            }
            // From elsewhere, a path alone says little: many folders have a README, and many images
            // one name.
            let is_lone_attachment = self.is_one_file && entry.kind == ItemKind::File;
            let is_same = |source: &&ImportSource| {
                notion_id(entry).is_some() || source.title == entry.title && !is_lone_attachment
            };
            if let Some(source) = from_here.or(earlier.iter().rfind(is_same)) {
                return Ok(Some((source.item_id, source.version)));
            }
            Ok(self.files.get(&entry.path).map(|id| (*id, 1)))
        }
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
        let path = source_path(&self.entry);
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
