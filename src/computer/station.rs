//! One task's workspace, wherever it is. An error that is [`Away`] means that the call can simply be made again later.

use std::sync::Arc;

use anyhow::Result;
use base64::prelude::*;

use super::{
    Away, Link, Links,
    protocol::{Command, Event, FileAct, Ticket, Work},
    workspace::{LARGEST_TEXT_MB, PIECE},
};
use crate::{
    ids::{ComputerId, TaskId},
    text,
};

#[derive(Clone)]
pub struct Station {
    pub links: Arc<Links>,
    pub computer: ComputerId,
    /// As a person knows the computer, and the workspace's path on it.
    pub name: String,
    pub folder: String,
    pub has_sandbox: bool,
    pub workspace: TaskId,
}

impl Station {
    pub fn is_remote(&self) -> bool {
        self.computer != ComputerId::HUB
    }

    pub fn link(&self) -> Result<Arc<Link>, Away> {
        self.links.get(self.computer)
    }

    async fn file(&self, path: &str, act: FileAct) -> Result<String> {
        let outcome = self.link()?.file(self.workspace, path, act).await?;
        Ok(outcome.map_err(|cause| msg!("workspace-failed", path = path, cause = text::line(&cause, 300)))?)
    }

    /// A file's text, or the names in a folder.
    pub async fn read(&self, path: &str) -> Result<String> {
        self.file(path, FileAct::Read).await
    }

    pub async fn write(&self, path: &str, text: String) -> Result<String> {
        if text.len() as u64 > LARGEST_TEXT_MB << 20 {
            refuse!("workspace-large", limit = LARGEST_TEXT_MB as i64);
        }
        self.file(path, FileAct::Write(text)).await
    }

    /// The whole of a file that Telegram would take.
    pub async fn get(&self, path: &str) -> Result<Vec<u8>> {
        let (size, mut bytes): (u64, _) = (self.file(path, FileAct::Size).await?.parse()?, Vec::new());
        if size > crate::blobs::LARGEST_MB << 20 {
            refuse!("file-too-large-to-send", name = path, limit = crate::blobs::LARGEST_MB as i64);
        }
        for offset in (0..size).step_by(PIECE) {
            let piece = BASE64_STANDARD.decode(self.file(path, FileAct::Get { offset }).await?)?;
            bytes.extend(piece.into_iter().take(PIECE));
        }
        Ok(bytes)
    }

    pub async fn put(&self, path: &str, bytes: &[u8]) -> Result<()> {
        for offset in (0..bytes.len().max(1)).step_by(PIECE) {
            let bytes = BASE64_STANDARD.encode(&bytes[offset..bytes.len().min(offset + PIECE)]);
            self.file(path, FileAct::Put { offset: offset as u64, bytes }).await?;
        }
        Ok(())
    }

    pub async fn make_executable(&self, path: &str) -> Result<()> {
        self.file(path, FileAct::MakeExecutable).await.map(drop)
    }

    /// On another computer the command goes on without the link, and asking again with its ticket gives its outcome.
    pub async fn run(&self, ticket: Ticket, command: Command) -> Result<String> {
        if !self.is_remote() {
            let worker = &self.links.worker;
            return worker.command(&command, &worker.workspace(self.workspace).folder()?).await;
        }
        match self.link()?.follow(ticket, 0, self.workspace, Work::Command(command)).event().await? {
            Event::Ended { text, .. } => Ok(text),
            Event::Broke { detail, .. } => refuse!("as-is", text = detail),
            _ => Ok("The command was cut off on its computer, so its outcome is unknown. Check before you repeat it."
                .into()),
        }
    }
}
