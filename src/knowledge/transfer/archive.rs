//! Unpacks a ZIP into a folder of its own, within limits that go by what comes out and not by what
//! it claims.

use std::{fs::File, io::Read, path::Path};

use anyhow::Result;

use super::MAX_FILES;
use crate::{
    knowledge::files,
    wording::locale::{Arg, Msg},
};

const MAX_MB: u64 = 1_024;

pub struct Unpacking<'a> {
    pub skipped: &'a mut Vec<(String, Msg)>,
    pub bytes: u64,
    pub files: usize,
}

impl Unpacking<'_> {
    /// Notion packs its export twice, so a ZIP at the top of a ZIP is opened too.
    pub fn unpack(&mut self, archive: &Path, into: &Path, is_outer: bool) -> Result<()> {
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
            } else if entry.is_symlink()
                || name.starts_with('/')
                || name
                    .split('/')
                    .any(|part| part == ".." || part.ends_with(':'))
            {
                self.skipped.push((name, msg!("import-skip-escapes")));
                continue;
            }
            let path = into.join(&name);
            let is_inner_zip = is_outer && !name.contains('/') && files::extension(&name) == "zip";
            let created = std::fs::create_dir_all(path.parent().unwrap_or(into))
                .and_then(|()| File::create(&path));
            let largest = if is_inner_zip { MAX_MB } else { files::MAX_MB } << 20;
            match created
                .and_then(|mut file| std::io::copy(&mut (&mut entry).take(largest + 1), &mut file))
            {
                Ok(bytes) => self.bytes += bytes,
                Err(error) => {
                    let _ = std::fs::remove_file(&path);
                    self.skipped.push((
                        name,
                        msg!("import-skip-unreadable", cause = error.to_string()),
                    ));
                    continue;
                }
            }
            if self.bytes > MAX_MB << 20 {
                refuse!("import-too-large", limit = MAX_MB as i64);
            } else if is_inner_zip {
                self.unpack(&path, into, false)?;
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
