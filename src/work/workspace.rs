//! A task's own folder, which its subtasks share. No path, link or `..` leads out of it.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::Result;
use cap_std::{ambient_authority, fs::Dir};

use super::Task;

const LARGEST_FILE_MB: u64 = 4;

pub struct Workspace(PathBuf);

impl Workspace {
    pub fn of(task: &Task, home: &Path) -> Workspace {
        Workspace(home.join("workspaces").join(task.root_id.unwrap_or(task.id).to_string()))
    }

    /// For a command to run in.
    pub fn folder(self) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.0)?;
        Ok(self.0.canonicalize()?)
    }

    /// A file's text, or the names in a folder.
    pub async fn read(self, path: String) -> Result<String> {
        self.within(path, |folder, path| {
            if !folder.is_dir(path) {
                let mut bytes = Vec::new();
                // A command may have left a pipe here, which would never finish opening.
                if !folder.metadata(path)?.is_file() {
                    return Err(io::ErrorKind::InvalidInput.into());
                }
                folder.open(path)?.take(LARGEST_FILE_MB << 20).read_to_end(&mut bytes)?;
                return Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
            }
            let name = |entry: cap_std::fs::DirEntry| {
                let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
                Ok(format!("{}{slash}", entry.file_name().display()))
            };
            let mut names = folder.read_dir(path)?.map(|entry| name(entry?)).collect::<io::Result<Vec<_>>>()?;
            names.sort();
            Ok(if names.is_empty() { "The folder is empty.".into() } else { names.join("\n") })
        })
        .await
    }

    pub async fn write(self, path: String, content: String) -> Result<String> {
        if content.len() as u64 > LARGEST_FILE_MB << 20 {
            refuse!("workspace-large", limit = LARGEST_FILE_MB as i64);
        }
        self.within(path, move |folder, path| {
            folder.create_dir_all(path.parent().unwrap_or(Path::new("")))?;
            if folder.metadata(path).is_ok_and(|found| !found.is_file()) {
                return Err(io::ErrorKind::InvalidInput.into());
            }
            let mut file = folder.create(path)?;
            io::Write::write_all(&mut file, content.as_bytes())?;
            file.sync_all()?;
            Ok(format!("Wrote {} bytes.", content.len()))
        })
        .await
    }

    async fn within(
        self,
        path: String,
        work: impl FnOnce(&Dir, &Path) -> io::Result<String> + Send + 'static,
    ) -> Result<String> {
        let job = move || {
            std::fs::create_dir_all(&self.0)?;
            let folder = Dir::open_ambient_dir(&self.0, ambient_authority())?;
            let done = work(&folder, Path::new(if path.is_empty() { "." } else { &path }));
            Ok(done.map_err(|error| msg!("workspace-failed", path = &path, cause = error.to_string()))?)
        };
        tokio::task::spawn_blocking(job).await?
    }
}
