//! One task's workspace, wherever it is. An error that is [`ComputerOffline`] means that the call
//! can simply be made again later.

use std::sync::Arc;

use anyhow::Result;
use base64::prelude::*;

use super::{
    ComputerLink, ComputerLinks, ComputerOffline,
    protocol::{FileOperation, JobEvent, JobTicket, NodeJob, ShellCommand},
    workspace::{MAX_TEXT_MB, PIECE},
};
use crate::{
    store::ids::{ComputerId, TaskId},
    text,
};

#[derive(Clone)]
pub struct WorkspaceHandle {
    pub links: Arc<ComputerLinks>,
    pub computer: ComputerId,
    /// As a person knows the computer, and the workspace's path on it.
    pub name: String,
    pub folder: String,
    pub has_sandbox: bool,
    pub workspace: TaskId,
}

impl WorkspaceHandle {
    pub fn is_remote(&self) -> bool {
        self.computer != ComputerId::HUB
    }

    pub fn link(&self) -> Result<Arc<ComputerLink>, ComputerOffline> {
        self.links.get(self.computer)
    }

    async fn file(&self, path: &str, act: FileOperation) -> Result<String> {
        let outcome = self.link()?.file(self.workspace, path, act).await?;
        Ok(outcome.map_err(|cause| {
            msg!(
                "workspace-failed",
                path = path,
                cause = text::line(&cause, 300)
            )
        })?)
    }

    /// A file's text, or the names in a folder.
    pub async fn read(&self, path: &str) -> Result<String> {
        self.file(path, FileOperation::Read).await
    }

    pub async fn write(&self, path: &str, text: String) -> Result<String> {
        if text.len() as u64 > MAX_TEXT_MB << 20 {
            refuse!("workspace-large", limit = MAX_TEXT_MB as i64);
        }
        self.file(path, FileOperation::Write(text)).await
    }

    /// The whole of a file that Telegram would take.
    pub async fn get(&self, path: &str) -> Result<Vec<u8>> {
        let (size, mut bytes): (u64, _) = (
            self.file(path, FileOperation::Size).await?.parse()?,
            Vec::new(),
        );
        if size > crate::store::blobs::MAX_MB << 20 {
            refuse!(
                "file-too-large-to-send",
                name = path,
                limit = crate::store::blobs::MAX_MB as i64
            );
        }
        for offset in (0..size).step_by(PIECE) {
            let piece =
                BASE64_STANDARD.decode(self.file(path, FileOperation::Get { offset }).await?)?;
            bytes.extend(piece.into_iter().take(PIECE));
        }
        Ok(bytes)
    }

    pub async fn put(&self, path: &str, bytes: &[u8]) -> Result<()> {
        for offset in (0..bytes.len().max(1)).step_by(PIECE) {
            let bytes = BASE64_STANDARD.encode(&bytes[offset..bytes.len().min(offset + PIECE)]);
            self.file(
                path,
                FileOperation::Put {
                    offset: offset as u64,
                    bytes,
                },
            )
            .await?;
        }
        Ok(())
    }

    pub async fn make_executable(&self, path: &str) -> Result<()> {
        self.file(path, FileOperation::MakeExecutable)
            .await
            .map(drop)
    }

    /// On another computer the command goes on without the link, and asking again with its ticket
    /// gives its outcome.
    pub async fn run(&self, ticket: JobTicket, command: ShellCommand) -> Result<String> {
        if !self.is_remote() {
            let worker = &self.links.worker;
            return worker
                .command(&command, &worker.workspace(self.workspace).folder()?)
                .await;
        }
        match self.link()?.follow(ticket, 0, self.workspace, NodeJob::Command(command)).event().await? {
            JobEvent::Ended { text, .. } => Ok(text),
            JobEvent::Broke { detail, .. } => refuse!("as-is", text = detail),
            _ => Ok("The command was cut off on its computer, so its outcome is unknown. Check before you repeat it."
                .into()),
        }
    }
}
