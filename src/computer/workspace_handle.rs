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

const CUT_OFF: &str = "The command was cut off on its computer, so its outcome is unknown. \
    Check before you repeat it.";

/// The hub's way to a task's files and commands, on its own computer or a node.
#[derive(Clone)]
pub struct WorkspaceHandle {
    pub links: Arc<ComputerLinks>,
    pub computer: ComputerId,
    /// The computer's name, as a person knows it.
    pub name: String,
    /// The workspace's path on that computer.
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

    async fn file(&self, path: &str, operation: FileOperation) -> Result<String> {
        let outcome = self.link()?.file(self.workspace, path, operation).await?;
        match outcome {
            Ok(text) => Ok(text),
            Err(cause) => refuse!(
                "workspace-failed",
                path = path,
                cause = text::line(&cause, 300)
            ),
        }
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
        let size: u64 = self.file(path, FileOperation::Size).await?.parse()?;
        if size > crate::store::blobs::MAX_MB << 20 {
            refuse!(
                "file-too-large-to-send",
                name = path,
                limit = crate::store::blobs::MAX_MB as i64
            );
        }
        let mut bytes = Vec::new();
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
            let offset = offset as u64;
            self.file(path, FileOperation::Put { offset, bytes })
                .await?;
        }
        Ok(())
    }

    pub async fn make_executable(&self, path: &str) -> Result<()> {
        self.file(path, FileOperation::MakeExecutable).await?;
        Ok(())
    }

    /// On another computer the command goes on without the link, and asking again with its ticket
    /// gives its outcome.
    pub async fn run(&self, ticket: JobTicket, command: ShellCommand) -> Result<String> {
        if !self.is_remote() {
            let worker = &self.links.worker;
            let folder = worker.workspace(self.workspace).folder()?;
            return worker.command(&command, &folder).await;
        }
        let link = self.link()?;
        let mut events = link.follow(ticket, 0, self.workspace, NodeJob::Command(command));
        match events.recv().await? {
            JobEvent::Ended { text, .. } => Ok(text),
            JobEvent::Broke { detail, .. } => refuse!("as-is", text = detail),
            JobEvent::Lost
            | JobEvent::Session(_)
            | JobEvent::Doing(_)
            | JobEvent::Did { .. }
            | JobEvent::Asks(_)
            | JobEvent::Spent(_) => Ok(CUT_OFF.into()),
        }
    }
}
