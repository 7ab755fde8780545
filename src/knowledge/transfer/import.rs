//! Importing. A file that has been imported before updates its item, unless both have changed
//! since.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    archive::Unpacking,
    entry::ImportEntry,
    index::ImportIndex,
    layout,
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

/// Files read for one transaction, which ends sooner when another writer waits.
const BATCH: usize = 100;

#[derive(Default)]
pub struct ImportReport {
    pub added: usize,
    pub updated: Vec<(String, Msg)>,
    pub unchanged: usize,
    /// Each is a path, and why it was left out or what else is to be known of it.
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
                path = text::line(&text::unhidden(path), 200),
                why = why.clone()
            )
        })
    }
}

/// `source` is a folder, a ZIP or one file. `progress` is told how many entries are done, and of
/// how many.
pub async fn import(
    db: &Db,
    config: &Config,
    access: &ProjectAccess,
    by: &Actor,
    source: &Path,
    progress: &tokio::sync::watch::Sender<(usize, usize)>,
) -> Result<ImportReport> {
    access.must_edit()?;
    let origin = source.canonicalize().unwrap_or_default();
    let is_one_file = source.is_file() && !is_zip(source);
    let source = source.to_owned();
    let home = config.home.clone();
    let (entries, skipped, _unpacked) =
        tokio::task::spawn_blocking(move || gather(&source, &home)).await??;
    let mut report = ImportReport {
        skipped,
        ..ImportReport::default()
    };
    let targets = sources::aim(db, access, &origin.to_string_lossy(), is_one_file, entries).await?;
    let index = Arc::new(ImportIndex::of(&mut db.read(), access, targets).await?);
    let targets = &index.targets;

    for start in (0..targets.len()).step_by(BATCH) {
        let index = index.clone();
        let home = config.home.clone();
        let secrets = config.secrets.clone();
        let docs = tokio::task::spawn_blocking(move || {
            let batch = index.targets.iter().skip(start).take(BATCH);
            batch
                .map(|target| read(&index, target, &home, &secrets))
                .collect::<Vec<_>>()
        })
        .await?;
        let mut tx = db.begin().await?;
        for (target, read) in targets[start..].iter().zip(docs) {
            let path = target.entry.path.clone();
            match read {
                Ok((doc, is_broken)) => {
                    report
                        .skipped
                        .extend(is_broken.then(|| (path, msg!("import-broken-front"))));
                    settle(&mut tx, access, target, doc, &mut report).await?;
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
    by.did(
        &mut tx,
        AuditAction::Imported,
        &report.summary(&access.project.name).to_string(),
    )
    .await?;
    tx.commit().await.map(|()| report)
}

type GatheredFiles = (
    Vec<ImportEntry>,
    Vec<(String, Msg)>,
    Option<tempfile::TempDir>,
);

fn is_zip(file: &Path) -> bool {
    files::extension(&file.to_string_lossy()) == "zip"
}

fn gather(source: &Path, home: &Path) -> Result<GatheredFiles> {
    let mut skipped = Vec::new();
    if !source.exists() {
        refuse!("import-no-source", path = source.display().to_string());
    } else if source.is_dir() || !is_zip(source) {
        return Ok((layout::scan(source, &mut skipped)?, skipped, None));
    }
    let folder = tempfile::tempdir_in(home)?;
    Unpacking {
        skipped: &mut skipped,
        bytes: 0,
        files: 0,
    }
    .unpack(source, folder.path(), true)?;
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

/// With its links and its parent as ids, and whether its front matter was broken.
fn read(
    index: &ImportIndex,
    target: &ImportTarget,
    home: &Path,
    secrets: &Secrets,
) -> Result<(ItemContent, bool)> {
    let (doc, is_broken) = target.entry.doc(home)?;
    let content = links::readdress(&secrets.scrub(&doc.content), |link| {
        index.address(target, link)
    });
    Ok((
        ItemContent {
            content,
            parent: index.parent(target),
            ..doc
        }
        .tidied()?,
        is_broken,
    ))
}

async fn settle(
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
        tree::rehang(tx, access, id, &mut doc).await?;
    }
    match current {
        None => report.added += 1,
        Some(item) if *item.doc == doc => {
            report.unchanged += 1;
            return if item.version == target.base {
                Ok(())
            } else {
                target.record(tx, access, item.version).await
            };
        }
        Some(_) if base.as_ref() == Some(&doc) => {
            report.unchanged += 1;
            return Ok(());
        }
        Some(item) if base.as_ref() == Some(&item.doc) && item.doc.kind == doc.kind => report
            .updated
            .push((target.entry.path.clone(), msg!("import-updated", id = id))),
        Some(_) => {
            report.skipped.push((
                target.entry.path.clone(),
                msg!("import-both-changed", id = id),
            ));
            return Ok(());
        }
    }
    let version = Item::write(tx, access, id, &doc, Byline::of(&access.person.name)).await?;
    if doc.kind == ItemKind::Document {
        connected::follow(tx, access, id).await?;
    }
    target.record(tx, access, version).await
}
