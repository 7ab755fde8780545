//! Importing. A file that has been imported before updates its item, unless both have changed since.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::{
    archive::Unpacking,
    atlas::Atlas,
    entry::Entry,
    layout,
    sources::{self, Target},
};
use crate::{
    audit::{Act, Actor},
    config::Config,
    ids::ItemId,
    knowledge::{Access, Byline, Doc, Item, Kind, connected, files, links, tree},
    locale::Msg,
    secrets::Secrets,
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
    let targets = sources::aim(db, access, &origin.to_string_lossy(), is_one_file, entries).await?;
    let atlas = Arc::new(Atlas::of(&mut db.read(), access, targets).await?);
    let targets = &atlas.targets;

    for start in (0..targets.len()).step_by(BATCH) {
        let (atlas, home, secrets) = (atlas.clone(), config.home.clone(), config.secrets.clone());
        let docs = tokio::task::spawn_blocking(move || {
            let batch = atlas.targets.iter().skip(start).take(BATCH);
            batch.map(|target| read(&atlas, target, &home, &secrets)).collect::<Vec<_>>()
        })
        .await?;
        let mut tx = db.begin().await?;
        for (target, read) in targets[start..].iter().zip(docs) {
            let path = target.entry.path.clone();
            match read {
                Ok((doc, is_broken)) => {
                    report.skipped.extend(is_broken.then(|| (path, msg!("import-broken-front"))));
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

/// With its links and its parent as ids, and whether its front matter was broken.
fn read(atlas: &Atlas, target: &Target, home: &Path, secrets: &Secrets) -> Result<(Doc, bool)> {
    let (doc, is_broken) = target.entry.doc(home)?;
    let content = links::readdress(&secrets.scrub(&doc.content), |link| atlas.address(target, link));
    Ok((Doc { content, parent: atlas.parent(target), ..doc }.tidied()?, is_broken))
}

async fn settle(tx: &mut Tx, access: &Access, target: &Target, mut doc: Doc, report: &mut Report) -> Result<()> {
    let (id, current) = (target.id, Item::find(tx, access, target.id).await?);
    report.first.get_or_insert(id);
    let base = if current.is_some() { Item::as_of(tx, id, target.base).await? } else { None };
    if base.as_ref() != Some(&doc) {
        tree::rehang(tx, access, id, &mut doc).await?;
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
