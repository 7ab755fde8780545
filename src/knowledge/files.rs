//! Images and other attachments. Each is kept once in the data folder, named by its checksum.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{ItemContent, ItemKind};

pub const MAX_MB: u64 = 20;

/// The kinds that are kept, and whether a page shows them. An SVG can hold a script, so it is only
/// downloaded.
const KINDS: [(&str, Option<&str>); 7] = [
    ("png", Some("image/png")),
    ("jpg", Some("image/jpeg")),
    ("jpeg", Some("image/jpeg")),
    ("gif", Some("image/gif")),
    ("webp", Some("image/webp")),
    ("svg", None),
    ("pdf", None),
];

pub fn extension(name: &str) -> String {
    name.rsplit_once('.')
        .map(|(_, extension)| extension.to_lowercase())
        .unwrap_or_default()
}

pub fn is_attachment(name: &str) -> bool {
    KINDS.iter().any(|(known, _)| *known == extension(name))
}

/// The media type of a file that a page shows.
pub fn image_type(name: &str) -> Option<&'static str> {
    KINDS.iter().find(|(known, _)| *known == extension(name))?.1
}

pub fn path(home: &Path, doc: &ItemContent) -> PathBuf {
    home.join("files").join(&doc.note)
}

/// Stores a file and returns its item. It is on the disk before any row names it.
pub fn save(home: &Path, name: &str, bytes: &[u8]) -> Result<ItemContent> {
    let doc = ItemContent {
        kind: ItemKind::File,
        title: name.into(),
        note: hex::encode(Sha256::digest(bytes)),
        ..ItemContent::default()
    };
    if !path(home, &doc).exists() {
        std::fs::create_dir_all(home.join("files"))?;
        let mut file = tempfile::NamedTempFile::new_in(home.join("files"))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path(home, &doc))?;
    }
    doc.tidied()
}
