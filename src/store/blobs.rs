//! Files on their way to or from a person, kept in the data folder.

use std::{
    collections::HashSet,
    ffi::OsStr,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::text;

/// Telegram takes no larger file from a bot.
pub const MAX_MB: u64 = 50;
const MAX_PICTURE_BYTES: u64 = 5 << 20;

/// A file under `attachments/`, in a folder of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    folder: String,
    pub name: String,
    pub size: u64,
    /// What the file is made from when it is delivered, for one that is not on the disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    recipe: Option<Box<serde_json::Value>>,
}

impl Blob {
    /// Stores a file, which is on the disk when this returns.
    pub fn save(home: &Path, name: &str, bytes: &[u8]) -> Result<Blob> {
        let name = sanitize_filename::sanitize(text::line(name, 120));
        let name = if name.is_empty() { "file".into() } else { name };
        let blob = Blob {
            folder: crate::security::secrets::token(),
            name,
            size: bytes.len() as u64,
            recipe: None,
        };
        std::fs::create_dir_all(home.join("attachments").join(&blob.folder))?;
        let mut file = std::fs::File::create(blob.path(home))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(blob)
    }

    /// A file that is made from this recipe when it is delivered. Its size is not known, and its
    /// name is the hub's own.
    pub fn deferred(name: &str, recipe: serde_json::Value) -> Blob {
        Blob {
            folder: crate::security::secrets::token(),
            name: name.into(),
            size: 0,
            recipe: Some(Box::new(recipe)),
        }
    }

    pub fn recipe(&self) -> Option<&serde_json::Value> {
        self.recipe.as_deref()
    }

    /// A text that differs for every blob.
    pub fn key(&self) -> &str {
        &self.folder
    }

    pub fn path(&self, home: &Path) -> PathBuf {
        home.join("attachments").join(&self.folder).join(&self.name)
    }

    /// The media type of a picture that models and Telegram both take.
    pub fn picture_type(&self) -> Option<&'static str> {
        if self.size > MAX_PICTURE_BYTES {
            return None;
        }
        let (_, extension) = self.name.rsplit_once('.')?;
        match extension.to_lowercase().as_str() {
            "jpg" | "jpeg" => Some("image/jpeg"),
            "png" => Some("image/png"),
            "webp" => Some("image/webp"),
            _ => None,
        }
    }
}

/// Removes the blobs that are older than `kept`. The `needed` ones stay, however old.
pub fn expire(home: &Path, kept: Duration, needed: &[Blob]) {
    let needed: HashSet<&OsStr> = needed.iter().map(|blob| OsStr::new(&blob.folder)).collect();
    remove_older_except(&home.join("attachments"), kept, &needed);
}

pub fn remove_older(folder: &Path, age: Duration) {
    remove_older_except(folder, age, &HashSet::new());
}

/// What cannot be removed is tried again next time.
fn remove_older_except(folder: &Path, age: Duration, kept: &HashSet<&OsStr>) {
    let Ok(entries) = std::fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        if kept.contains(entry.file_name().as_os_str()) {
            continue;
        }
        let Ok(metadata) = entry.metadata() else {
            continue;
        };
        let elapsed = metadata.modified().ok().and_then(|at| at.elapsed().ok());
        if elapsed.is_some_and(|elapsed| elapsed > age) {
            let _ = if metadata.is_dir() {
                std::fs::remove_dir_all(entry.path())
            } else {
                std::fs::remove_file(entry.path())
            };
        }
    }
}
