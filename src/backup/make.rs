//! Makes a backup beside a running hub. The rows are of one moment. Files are copied after them, and a file is on the
//! disk before any row names it, so none is missing.

use std::{
    fs::File,
    io::{BufWriter, ErrorKind, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{FORMAT, HOME, KEPT, MANIFEST, Manifest, entry_of};
use crate::{
    config::Config,
    locale::Msg,
    store::{Location, tables::Tables},
};

pub async fn make(config: &Config, file: &Path) -> Result<Msg> {
    if matches!(&config.database, Location::Sqlite(path) if !path.exists()) {
        refuse!("backup-nothing");
    }
    // A slip of the keyboard must not cost a file that is not a backup.
    if file.metadata().is_ok_and(|found| found.len() > 0) && super::restore::open(file).is_err() {
        refuse!("backup-in-the-way", path = file.display().to_string());
    }
    write(&config.database, Some(&config.home), file).await.map_err(|error| match error.is::<Msg>() {
        true => error,
        false => msg!("backup-failed", path = file.display().to_string(), cause = format!("{error:#}")).into(),
    })
}

/// The file appears whole or not at all, and only its owner can read it.
pub(super) async fn write(database: &Location, home: Option<&Path>, file: &Path) -> Result<Msg> {
    let draft = tempfile::NamedTempFile::new_in(std::path::absolute(file)?.parent().context("it is no file")?)?;
    let mut zip = ZipWriter::new(BufWriter::new(draft.as_file()));
    let options = SimpleFileOptions::default().large_file(true).compression_level(Some(2));

    let mut tables = Tables::open(database).await?;
    let mut contents = tables.freeze().await?;
    for (name, table) in &mut contents.tables {
        zip.start_file(entry_of(name), options)?;
        let mut lines = BufWriter::new(&mut zip);
        table.rows = tables.write_out(name, &mut lines).await?;
        lines.flush()?;
    }
    tables.close().await?;
    let files = home.map_or(Ok(0), |home| add_files(&mut zip, home, options))?;
    let manifest = Manifest { format: FORMAT, version: env!("CARGO_PKG_VERSION").into(), contents };
    zip.start_file(MANIFEST, options)?;
    serde_json::to_writer_pretty(&mut zip, &manifest)?;
    zip.finish()?.flush()?;

    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(msg!("backup-made", path = file.display().to_string(), rows = manifest.rows(), files = files))
}

/// A link is kept as a link. Returns how many files there were.
fn add_files(zip: &mut ZipWriter<impl Write + Seek>, home: &Path, options: SimpleFileOptions) -> Result<usize> {
    let mut count = 0;
    for entry in KEPT.iter().flat_map(|name| walkdir::WalkDir::new(home.join(name))) {
        let mut add = |entry: walkdir::DirEntry| {
            let (path, facts) = (entry.path(), entry.path().symlink_metadata()?);
            let name = Path::new(HOME).join(path.strip_prefix(home).unwrap_or(path));
            #[cfg(unix)]
            let options = options.unix_permissions(std::os::unix::fs::MetadataExt::mode(&facts));
            if facts.is_symlink() && entry.depth() > 0 {
                zip.add_symlink(name.to_string_lossy(), path.read_link()?.to_string_lossy(), options)?;
            } else if path.is_dir() {
                zip.add_directory_from_path(name, options)?;
            } else if path.is_file() {
                let named =
                    |error: std::io::Error| std::io::Error::new(error.kind(), format!("{}: {error}", path.display()));
                let mut file = File::open(path).map_err(named)?;
                zip.start_file_from_path(name, options)?;
                std::io::copy(&mut file, zip)?;
                count += 1;
            }
            std::io::Result::Ok(())
        };
        // A running task may delete a file at any moment.
        match entry.map_err(std::io::Error::from).and_then(&mut add) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    Ok(count)
}
