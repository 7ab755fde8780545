//! Importing. A file that has been imported before updates its item, unless both have changed since.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    archive::Unpacking,
    layout::{self, Entry},
    paths::{self, Names},
    sources::{self, Target},
};
use crate::{
    audit::{Act, Actor},
    config::Config,
    ids::ItemId,
    knowledge::{Access, Byline, Doc, Item, Kind, accept, connected, files, links},
    locale::Msg,
    store::{Db, Tx},
    text,
};

/// Files read for one transaction, which ends sooner when another writer waits.
const BATCH: usize = 100;

#[derive(Default)]
pub struct Report {
    pub added: usize,
    pub updated: Vec<(String, Msg)>,
    pub unchanged: usize,
    /// Each is a path, and why it was left out or what else is to be known of it.
    pub skipped: Vec<(String, Msg)>,
    pub first: Option<ItemId>,
}

impl Report {
    pub fn summary(&self, project: &str) -> Msg {
        msg!(
            "import-summary",
            project = project,
            added = self.added,
            updated = self.updated.len(),
            unchanged = self.unchanged
        )
    }

    pub fn notes(&self) -> impl Iterator<Item = Msg> {
        self.skipped
            .iter()
            .chain(&self.updated)
            .map(|(path, why)| msg!("import-note", path = text::line(&text::unhidden(path), 200), why = why.clone()))
    }
}

/// `source` is a folder, a ZIP or one file. `progress` is told how many entries are done, and of how many.
pub async fn import(
    db: &Db,
    config: &Config,
    access: &Access,
    by: &Actor,
    source: &Path,
    progress: &tokio::sync::watch::Sender<(usize, usize)>,
) -> Result<Report> {
    access.must_edit()?;
    let (origin, is_one_file) = (source.canonicalize().unwrap_or_default(), source.is_file() && !is_zip(source));
    let (source, home) = (source.to_owned(), config.home.clone());
    let (entries, skipped, _unpacked) = tokio::task::spawn_blocking(move || gather(&source, &home)).await??;
    let mut report = Report { skipped, ..Report::default() };
    let targets = Arc::new(sources::aim(db, access, &origin.to_string_lossy(), is_one_file, entries).await?);
    // A part of an export still links to the rest of it, and stands where it stood.
    let (mut places, mut exported) = (BTreeMap::new(), Names::default());
    if targets.iter().any(|target| target.is_exported) {
        places = super::export::lay_out(&mut db.read(), access).await?;
        places.iter().for_each(|(id, place)| exported.add(*id, place, &[]));
    }
    let (places, exported) = (Arc::new(places), Arc::new(exported));
    let mut names = Names::default();
    for Target { entry, id, .. } in targets.iter() {
        let others = entry
            .aliases
            .iter()
            .map(String::as_str)
            .chain([entry.title.as_str(), paths::bare(paths::stem(paths::name(&entry.path)))]);
        names.add(*id, entry.path.trim_end_matches('/'), &others.collect::<Vec<_>>());
    }
    let (names, ids): (_, HashMap<&str, ItemId>) =
        (Arc::new(names), targets.iter().map(|target| (target.entry.path.as_str(), target.id)).collect());

    for start in (0..targets.len()).step_by(BATCH) {
        let (all, known, config) = (targets.clone(), names.clone(), (config.home.clone(), config.secrets.clone()));
        let (layout, rest) = (places.clone(), exported.clone());
        let read = move || -> Vec<Result<(Doc, bool)>> {
            let doc = |target: &Target| {
                let (mut doc, is_broken) = target.entry.doc(&config.0)?;
                let place = layout.get(&target.id).filter(|_| target.is_exported);
                doc.content = links::readdress(&config.1.scrub(&doc.content), |link| {
                    known.resolve(&target.entry.path, link).or_else(|| rest.resolve(place?, link))
                });
                Ok((doc.tidied()?, is_broken))
            };
            all.iter().skip(start).take(BATCH).map(doc).collect()
        };
        let docs = tokio::task::spawn_blocking(read).await?;
        let mut tx = db.begin().await?;
        for (target, read) in targets[start..].iter().zip(docs) {
            let (entry, path) = (&target.entry, target.entry.path.clone());
            let raised_from = entry.own.as_ref().and_then(|own| own.from.as_ref());
            let above = places.get(&target.id).and_then(|place| place.strip_suffix(&format!("/{path}")));
            let from = raised_from
                .and_then(|page| names.at(page).or(exported.at(page)))
                .or(above.and_then(|folder| exported.at(folder)));
            match read {
                Ok((doc, is_broken)) => {
                    report.skipped.extend(is_broken.then(|| (path, msg!("import-broken-front"))));
                    let parent = entry.parent.as_ref().and_then(|parent| ids.get(parent.as_str()).copied()).or(from);
                    settle(&mut tx, access, target, Doc { parent, ..doc }, &mut report).await?;
                }
                Err(error) => report.skipped.push((path, Msg::of_error(error))),
            }
            if tx.is_awaited() {
                tx.commit().await?;
                tx = db.begin().await?;
            }
        }
        tx.commit().await?;
        progress.send_replace(((start + BATCH).min(targets.len()), targets.len()));
    }
    let mut tx = db.begin().await?;
    by.did(&mut tx, Act::Imported, &report.summary(&access.project.name).to_string()).await?;
    tx.commit().await.map(|()| report)
}

type Gathered = (Vec<Entry>, Vec<(String, Msg)>, Option<tempfile::TempDir>);

fn is_zip(file: &Path) -> bool {
    files::extension(&file.to_string_lossy()) == "zip"
}

fn gather(source: &Path, home: &Path) -> Result<Gathered> {
    let mut skipped = Vec::new();
    if !source.exists() {
        refuse!("import-no-source", path = source.display().to_string());
    } else if source.is_dir() || !is_zip(source) {
        return Ok((layout::scan(source, &mut skipped)?, skipped, None));
    }
    let folder = tempfile::tempdir_in(home)?;
    Unpacking { skipped: &mut skipped, bytes: 0, files: 0 }.unpack(source, folder.path(), true)?;
    // A folder that was zipped gives the same as the folder.
    let inside: Vec<PathBuf> = std::fs::read_dir(&folder)?
        .flatten()
        .map(|found| found.path())
        .filter(|path| !path.ends_with("__MACOSX"))
        .collect();
    let top = if let [only] = &inside[..]
        && only.is_dir()
    {
        only
    } else {
        folder.path()
    };
    Ok((layout::scan(top, &mut skipped)?, skipped, Some(folder)))
}

async fn settle(tx: &mut Tx, access: &Access, target: &Target, mut doc: Doc, report: &mut Report) -> Result<()> {
    let (id, current) = (target.id, Item::find(tx, access, target.id).await?);
    report.first.get_or_insert(id);
    let base = if current.is_some() { Item::as_of(tx, id, target.base).await? } else { None };
    if base.as_ref() != Some(&doc)
        && doc.kind == Kind::Page
        && accept::ancestors(tx, access, &[(id, doc.clone())].into(), id).await?.is_none()
    {
        doc.parent = None;
    }
    match current {
        None => report.added += 1,
        Some(item) if *item.doc == doc => {
            report.unchanged += 1;
            return if item.version == target.base { Ok(()) } else { target.record(tx, access, item.version).await };
        }
        Some(_) if base.as_ref() == Some(&doc) => {
            report.unchanged += 1;
            return Ok(());
        }
        Some(item) if base.as_ref() == Some(&item.doc) && item.doc.kind == doc.kind => {
            report.updated.push((target.entry.path.clone(), msg!("import-updated", id = id)))
        }
        Some(_) => {
            report.skipped.push((target.entry.path.clone(), msg!("import-both-changed", id = id)));
            return Ok(());
        }
    }
    let version = Item::write(tx, access, id, &doc, Byline::of(&access.person.name)).await?;
    if doc.kind == Kind::Document {
        connected::follow(tx, access, id).await?;
    }
    target.record(tx, access, version).await
}
