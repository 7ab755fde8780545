//! A task's own folder, which its subtasks on the same computer share. No path, link or `..` leads
//! out of it.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use base64::prelude::*;
use cap_std::{
    ambient_authority,
    fs::{Dir, File, OpenOptions},
};

use super::protocol::FileOperation;

/// Of a text that a model reads or writes.
pub const MAX_TEXT_MB: u64 = 4;
/// Files travel in pieces of this size.
pub const PIECE: usize = 256 << 10;

pub struct Workspace(pub(super) PathBuf);

impl Workspace {
    /// For a command to run in.
    pub fn folder(&self) -> io::Result<PathBuf> {
        std::fs::create_dir_all(&self.0)?;
        self.0.canonicalize()
    }

    pub(super) fn apply(&self, path: &str, act: FileOperation) -> io::Result<String> {
        let top = self.folder()?;
        let folder = Dir::open_ambient_dir(&top, ambient_authority())?;
        let path = Path::new(if path.is_empty() { "." } else { path });
        let path = path
            .strip_prefix(&top)
            .or(path.strip_prefix("/workspace"))
            .unwrap_or(path);
        match act {
            FileOperation::Read if folder.is_dir(path) => names(&folder, path),
            FileOperation::Read => Ok(encoding_rs::UTF_8
                .decode(&read(&folder, path, 0, MAX_TEXT_MB << 20)?)
                .0
                .into_owned()),
            FileOperation::Size => Ok(open(&folder, path, OpenOptions::new().read(true))?
                .metadata()?
                .len()
                .to_string()),
            FileOperation::Get { offset } => {
                Ok(BASE64_STANDARD.encode(read(&folder, path, offset, PIECE as u64)?))
            }
            FileOperation::MakeExecutable => {
                let file = open(&folder, path, OpenOptions::new().read(true))?.into_std();
                file.set_permissions(PermissionsExt::from_mode(0o755))
                    .map(|()| String::new())
            }
            FileOperation::Write(text) => write(&folder, path, 0, text.as_bytes()),
            FileOperation::Put { offset, bytes } => write(
                &folder,
                path,
                offset,
                &BASE64_STANDARD.decode(bytes).map_err(io::Error::other)?,
            ),
        }
    }
}

/// A command may have left a pipe here, which would never finish opening.
fn open(folder: &Dir, path: &Path, options: &OpenOptions) -> io::Result<File> {
    if folder.metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    folder.open_with(path, options)
}

fn read(folder: &Dir, path: &Path, offset: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut file = open(folder, path, OpenOptions::new().read(true))?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

fn write(folder: &Dir, path: &Path, offset: u64, bytes: &[u8]) -> io::Result<String> {
    folder.create_dir_all(path.parent().unwrap_or(Path::new("")))?;
    let mut file = open(
        folder,
        path,
        OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(offset == 0),
    )?;
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)?;
    file.sync_all()
        .map(|()| format!("Wrote {} bytes.", bytes.len()))
}

fn names(folder: &Dir, path: &Path) -> io::Result<String> {
    let name = |entry: cap_std::fs::DirEntry| {
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        Ok(format!("{}{slash}", entry.file_name().display()))
    };
    let mut names = folder
        .read_dir(path)?
        .take(10_000)
        .map(|entry| name(entry?))
        .collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(if names.is_empty() {
        "The folder is empty.".into()
    } else {
        names.join("\n")
    })
}
