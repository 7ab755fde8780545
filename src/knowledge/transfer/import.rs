//! Importing. A file that has been imported before updates its item, unless both have changed
//! since.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    archive,
    entry::ImportEntry,
    index::ImportIndex,
    layout, paths,
    sources::{self, ImportTarget},
};
use crate::{
    accounting::audit::{Actor, AuditAction},
    config::Config,
    knowledge::{
        Byline, Item, ItemContent, ItemKind, ProjectAccess, connected, files, links, tree,
    },
    security::secrets::Secrets,
    store::{Db, Tx, ids::ItemId},
    text,
    wording::locale::Msg,
};

/// How many files are read for one transaction, which ends sooner when another writer waits.
const BATCH: usize = 100;
/// How many of a file's dead links are named.
const MAX_DEAD_LINKS: usize = 10;

/// What an import has done with each file.
#[derive(Default)]
pub struct ImportReport {
    pub added: usize,
    pub updated: Vec<(String, Msg)>,
    pub unchanged: usize,
    /// The path of each file that was left out or needs a note, with the reason.
    pub skipped: Vec<(String, Msg)>,
    pub first: Option<ItemId>,
}

impl ImportReport {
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
        self.skipped.iter().chain(&self.updated).map(|(path, why)| {
            msg!(
                "import-note",
                path = text::line(&text::reveal_invisible(path), 200),
                why = why.clone()
            )
        })
    }
}

/// Takes out of a page what must not be stored.
pub type TextCleaner = fn(&Secrets, &str) -> String;

/// `source` is a folder, a ZIP or one file. `progress` is told how many entries are done, and of
/// how many.
pub async fn import(
    db: &Db,
    config: &Config,
    access: &ProjectAccess,
    by: &Actor,
    source: &Path,
    clean: TextCleaner,
    progress: &tokio::sync::watch::Sender<(usize, usize)>,
) -> Result<ImportReport> {
    access.must_edit()?;
    let origin = source.canonicalize().unwrap_or_default();
    let is_one_file = source.is_file() && !is_zip(source);
    let source = source.to_owned();
    let own_config = config.clone();
    let gathered = tokio::task::spawn_blocking(move || gather(&source, &own_config)).await??;
    let mut report = ImportReport {
        skipped: gathered.skipped,
        ..ImportReport::default()
    };
    let origin = origin.to_string_lossy();
    let targets = sources::assign_ids(db, access, &origin, is_one_file, gathered.entries).await?;
    let index = Arc::new(ImportIndex::of(&mut db.read(), access, targets).await?);
    let targets = &index.targets;

    for start in (0..targets.len()).step_by(BATCH) {
        let index = index.clone();
        let config = config.clone();
        let docs = tokio::task::spawn_blocking(move || {
            let batch = index.targets.iter().skip(start).take(BATCH);
            batch
                .map(|target| read_target(&index, target, &config, clean))
                .collect::<Vec<_>>()
        })
        .await?;
        let mut tx = db.begin().await?;
        for (target, read) in targets[start..].iter().zip(docs) {
            let path = target.entry.path.clone();
            match read {
                Ok((doc, notes)) => {
                    report
                        .skipped
                        .extend(notes.into_iter().map(|note| (path.clone(), note)));
                    store_target(&mut tx, access, target, doc, &mut report).await?;
                }
                Err(error) => report.skipped.push((path, Msg::of_error(error))),
            }
            if tx.has_waiting_writer() {
                tx.commit().await?;
                tx = db.begin().await?;
            }
        }
        tx.commit().await?;
        progress.send_replace(((start + BATCH).min(targets.len()), targets.len()));
    }
    let mut tx = db.begin().await?;
    let detail = format!(
        "{}: +{}, ✎{}",
        access.project.name,
        report.added,
        report.updated.len()
    );
    by.record(&mut tx, AuditAction::Imported, &detail).await?;
    tx.commit().await?;
    Ok(report)
}

/// The files of an import.
struct GatheredFiles {
    entries: Vec<ImportEntry>,
    skipped: Vec<(String, Msg)>,
    /// The folder that a ZIP was unpacked into, which is removed when this is dropped.
    _unpacked: Option<tempfile::TempDir>,
}

fn is_zip(file: &Path) -> bool {
    files::extension(&file.to_string_lossy()) == "zip"
}

fn gather(source: &Path, config: &Config) -> Result<GatheredFiles> {
    if !source.exists() {
        refuse!("import-no-source", path = source.display().to_string());
    }
    let mut skipped = Vec::new();
    let mut unpacked = None;
    let top = if source.is_dir() || !is_zip(source) {
        source.to_owned()
    } else {
        let folder = unpacked.insert(tempfile::tempdir_in(&config.home)?).path();
        archive::unpack(source, folder, &mut skipped)?;
        top_folder(folder)?
    };
    let entries = layout::scan(&top, &config.program, &mut skipped)?;
    Ok(GatheredFiles {
        entries,
        skipped,
        _unpacked: unpacked,
    })
}

/// Where an unpacked import begins. A folder that was zipped gives the same as the folder.
fn top_folder(unpacked: &Path) -> Result<PathBuf> {
    let inside: Vec<PathBuf> = std::fs::read_dir(unpacked)?
        .flatten()
        .map(|found| found.path())
        .filter(|path| !path.ends_with("__MACOSX"))
        .collect();
    match &inside[..] {
        [only] if only.is_dir() => Ok(only.clone()),
        _ => Ok(unpacked.to_owned()),
    }
}

/// A file as an item, with its links and its parent as ids, and the notes for the person.
fn read_target(
    index: &ImportIndex,
    target: &ImportTarget,
    config: &Config,
    clean: TextCleaner,
) -> Result<(ItemContent, Vec<Msg>)> {
    let (doc, note) = target.entry.doc(config)?;
    let mut dead = BTreeSet::new();
    let content = links::readdress(&clean(&config.secrets, &doc.content), |link| {
        let address = index.address(target, link);
        if let (None, Some((route, _))) = (&address, paths::local_route(link)) {
            dead.insert(text::line(route, 80));
        }
        address
    });
    let listed: Vec<&str> = dead
        .iter()
        .take(MAX_DEAD_LINKS)
        .map(String::as_str)
        .collect();
    let dead_links = (!dead.is_empty()).then(|| {
        msg!(
            "import-dead-links",
            count = dead.len(),
            links = listed.join(", ")
        )
    });
    let doc = ItemContent {
        content,
        parent: index.parent(target),
        ..doc
    };
    Ok((doc.tidied()?, note.into_iter().chain(dead_links).collect()))
}

/// Writes a file's item, unless nothing is new in it or the item has changed too.
async fn store_target(
    tx: &mut Tx,
    access: &ProjectAccess,
    target: &ImportTarget,
    mut doc: ItemContent,
    report: &mut ImportReport,
) -> Result<()> {
    let id = target.id;
    let current = Item::find(tx, access, target.id).await?;
    report.first.get_or_insert(id);
    let base = if current.is_some() {
        Item::as_of(tx, id, target.base).await?
    } else {
        None
    };
    if base.as_ref() != Some(&doc) {
        tree::repair_parent(tx, access, id, &mut doc).await?;
    }
    match current {
        None => report.added += 1,
        Some(item) if *item.doc == doc => {
            report.unchanged += 1;
            if item.version != target.base {
                target.record(tx, access, item.version).await?;
            }
            return Ok(());
        }
        Some(_) if base.as_ref() == Some(&doc) => {
            report.unchanged += 1;
            return Ok(());
        }
        Some(item) if base.as_ref() == Some(&item.doc) && item.doc.kind == doc.kind => {
            let note = msg!("import-updated", id = id);
            report.updated.push((target.entry.path.clone(), note));
        }
        Some(_) => {
            let note = msg!("import-both-changed", id = id);
            report.skipped.push((target.entry.path.clone(), note));
            return Ok(());
        }
    }
    let version = Item::write(tx, access, id, &doc, Byline::of(&access.person.name)).await?;
    if doc.kind == ItemKind::Document {
        connected::follow(tx, access, id).await?;
    }
    target.record(tx, access, version).await
}
