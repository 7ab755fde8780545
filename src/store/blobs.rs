//! Files on their way to or from a person, kept in the data folder.

use std::{
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::text;

/// Telegram takes no larger file from a bot.
pub const MAX_MB: u64 = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    folder: String,
    pub name: String,
    pub size: u64,
}

impl Blob {
    /// It is on the disk when this returns.
    pub fn keep(home: &Path, name: &str, bytes: &[u8]) -> Result<Blob> {
        let name = sanitize_filename::sanitize(text::line(name, 120));
        let name = if name.is_empty() { "file".into() } else { name };
        let blob = Blob {
            folder: crate::security::secrets::token(),
            name,
            size: bytes.len() as u64,
        };
        std::fs::create_dir_all(home.join("attachments").join(&blob.folder))?;
        let mut file = std::fs::File::create(blob.path(home))?;
        std::io::Write::write_all(&mut file, bytes)?;
        Ok(file.sync_all().map(|()| blob)?)
    }

    /// Differs for every blob.
    pub fn key(&self) -> &str {
        &self.folder
    }

    pub fn path(&self, home: &Path) -> PathBuf {
        home.join("attachments").join(&self.folder).join(&self.name)
    }

    /// The media type of a picture that models and Telegram both take.
    pub fn picture_type(&self) -> Option<&'static str> {
        match self
            .name
            .rsplit_once('.')
            .filter(|_| self.size <= 5 << 20)?
            .1
            .to_lowercase()
            .as_str()
        {
            "jpg" | "jpeg" => Some("image/jpeg"),
            "png" => Some("image/png"),
            "webp" => Some("image/webp"),
            _ => None,
        }
    }
}

/// Those that are `needed` stay, however old.
pub fn expire(home: &Path, kept: Duration, needed: &[Blob]) {
    let needed: HashSet<&OsStr> = needed.iter().map(|blob| OsStr::new(&blob.folder)).collect();
    remove_older_but(&home.join("attachments"), kept, &needed);
}

pub fn remove_older(folder: &Path, age: Duration) {
    remove_older_but(folder, age, &HashSet::new());
}

/// What cannot be removed is tried again next time.
fn remove_older_but(folder: &Path, age: Duration, kept: &HashSet<&OsStr>) {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| !kept.contains(entry.file_name().as_os_str())) {
        let Ok(facts) = entry.metadata() else {
            continue;
        };
        if facts
            .modified()
            .is_ok_and(|at| at.elapsed().is_ok_and(|elapsed| elapsed > age))
        {
            let _ = if facts.is_dir() {
                std::fs::remove_dir_all(entry.path())
            } else {
                std::fs::remove_file(entry.path())
            };
        }
    }
}
