//! Unpacks a ZIP into a folder of its own, within limits that go by what comes out and not by what
//! it claims.

use std::{fs::File, io::Read, path::Path};

use anyhow::Result;

use super::{MAX_FILES, unreadable};
use crate::{
    knowledge::files,
    wording::locale::{Arg, Msg},
};

const MAX_MB: u64 = 1_024;

/// Adds the entries that are left out to `skipped`, each with the reason.
pub fn unpack(archive: &Path, into: &Path, skipped: &mut Vec<(String, Msg)>) -> Result<()> {
    let mut unpacker = Unpacker {
        skipped,
        bytes: 0,
        files: 0,
    };
    unpacker.unpack(archive, into, true)
}

/// What has come out so far, of an archive and of those inside it.
struct Unpacker<'a> {
    skipped: &'a mut Vec<(String, Msg)>,
    bytes: u64,
    files: usize,
}

impl Unpacker<'_> {
    /// Notion packs its export twice, so a ZIP at the top of a ZIP is opened too.
    fn unpack(&mut self, archive: &Path, into: &Path, is_outer: bool) -> Result<()> {
        let broken =
            |error: zip::result::ZipError| msg!("import-bad-zip", cause = error.to_string());
        let mut zip = zip::ZipArchive::new(File::open(archive)?).map_err(broken)?;
        self.files += zip.len();
        if self.files > MAX_FILES {
            refuse!("import-many-files", limit = Arg::Amount(MAX_FILES as i64));
        }
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(broken)?;
            // Many programs write UTF-8 names without saying so, and Windows writes backslashes.
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if name.ends_with('/') {
                continue;
            }
            if entry.is_symlink() || escapes(&name) {
                self.skipped.push((name, msg!("import-skip-escapes")));
                continue;
            }
            let path = into.join(&name);
            let is_inner_zip = is_outer && !name.contains('/') && files::extension(&name) == "zip";
            let max_mb = if is_inner_zip { MAX_MB } else { files::MAX_MB };
            match write_file((&mut entry).take((max_mb << 20) + 1), &path) {
                Ok(bytes) => self.bytes += bytes,
                Err(error) => {
                    let _ = std::fs::remove_file(&path);
                    self.skipped.push((name, unreadable(error)));
                    continue;
                }
            }
            if self.bytes > MAX_MB << 20 {
                refuse!("import-too-large", limit = MAX_MB as i64);
            }
            if is_inner_zip {
                self.unpack(&path, into, false)?;
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// Whether a name would lead out of the folder that it is unpacked into.
fn escapes(name: &str) -> bool {
    name.starts_with('/')
        || name
            .split('/')
            .any(|part| part == ".." || part.ends_with(':'))
}

/// Returns how many bytes it wrote.
fn write_file(mut from: impl Read, path: &Path) -> std::io::Result<u64> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    std::io::copy(&mut from, &mut File::create(path)?)
}
