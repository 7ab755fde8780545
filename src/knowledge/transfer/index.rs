//! Where everything in an import is, so that its links and its tree can be turned into ids.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::{
    export,
    paths::{self, PathIndex},
    sources::ImportTarget,
};
use crate::{
    knowledge::{ProjectAccess, links::ItemLink},
    store::{Conn, ids::ItemId},
};

/// An import's targets, and the ways to find one from a path or a link.
pub struct ImportIndex {
    pub targets: Vec<ImportTarget>,
    /// Each target by its exact path, and by any way in which a link may name it.
    ids: HashMap<String, ItemId>,
    names: PathIndex,
    /// Where an export puts each of the project's items. A part of an export still links to the
    /// rest of it, and stands where it stood.
    places: BTreeMap<ItemId, String>,
    exported: PathIndex,
}

impl ImportIndex {
    pub async fn of(
        conn: &mut Conn,
        access: &ProjectAccess,
        targets: Vec<ImportTarget>,
    ) -> Result<ImportIndex> {
        let is_export = targets.iter().any(|target| target.is_exported);
        let places = if is_export {
            export::lay_out(conn, access).await?
        } else {
            BTreeMap::new()
        };
        let mut exported = PathIndex::default();
        for (id, place) in &places {
            exported.add(*id, place, &[]);
        }

        let mut names = PathIndex::default();
        for ImportTarget { entry, id, .. } in &targets {
            let own = [
                entry.title.as_str(),
                paths::bare(paths::stem(paths::name(&entry.path))),
            ];
            let others: Vec<&str> = entry
                .aliases
                .iter()
                .map(String::as_str)
                .chain(own)
                .collect();
            names.add(*id, entry.path.trim_end_matches('/'), &others);
        }
        let ids = targets
            .iter()
            .map(|target| (target.entry.path.clone(), target.id))
            .collect();
        Ok(ImportIndex {
            targets,
            ids,
            names,
            places,
            exported,
        })
    }

    /// The `kb:` address of a link in this target. `None` for one that leads elsewhere.
    pub fn address(&self, target: &ImportTarget, link: ItemLink) -> Option<String> {
        let place = self.places.get(&target.id).filter(|_| target.is_exported);
        self.names
            .resolve(&target.entry.path, link)
            .or_else(|| self.exported.resolve(place?, link))
    }

    /// The page that it stands under in the import, else the one that it was raised from, else the
    /// one that it was exported under.
    pub fn parent(&self, target: &ImportTarget) -> Option<ItemId> {
        let entry = &target.entry;
        let in_import = entry
            .parent
            .as_ref()
            .and_then(|parent| self.ids.get(parent).copied());
        let raised_from = entry.own.as_ref().and_then(|own| own.from.as_ref());
        let above = self
            .places
            .get(&target.id)
            .and_then(|place| place.strip_suffix(&format!("/{}", entry.path)));
        in_import
            .or(raised_from.and_then(|page| self.names.at(page).or(self.exported.at(page))))
            .or(above.and_then(|folder| self.exported.at(folder)))
    }
}
