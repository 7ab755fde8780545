use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::{
    attention::{MessageSubject, NewMessage, Notice, once},
    display::card::Card,
    store::blobs::Blob,
    team::NoticeTopic,
    time::clock::DAY,
};

/// Read a text file or a PDF in your workspace, or list a folder ("." is the top).
#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
}

/// Create or replace a text file in your workspace, which your subtasks share.
#[derive(Deserialize, JsonSchema)]
pub struct WriteFile {
    path: String,
    content: String,
}

/// Send the person a file from your workspace.
#[derive(Deserialize, JsonSchema)]
pub struct SendFile {
    path: String,
}

impl Perform for ReadFile {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let workspace = caller.workspace()?;
        let config = &caller.hub.config;
        if !self.path.to_lowercase().ends_with(".pdf") {
            return workspace.read(&self.path).await;
        }
        let copy = tempfile::NamedTempFile::new_in(&config.home)?;
        tokio::fs::write(copy.path(), workspace.get(&self.path).await?).await?;
        Ok(crate::documents::pdf::text(&config.program, copy.path()).await?)
    }
}

impl Perform for WriteFile {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        caller.workspace()?.write(&self.path, self.content).await
    }
}

impl Perform for SendFile {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let task = caller.task()?;
        let bytes = caller.workspace()?.get(&self.path).await?;
        let home = caller.hub.config.home.clone();
        if bytes.is_empty() {
            refuse!("file-empty", name = self.path);
        }
        let name = self.path.rsplit('/').next().unwrap_or_default().to_owned();
        let file =
            Some(tokio::task::spawn_blocking(move || Blob::keep(&home, &name, &bytes)).await??);
        let card = Card {
            file,
            ..caller
                .chat
                .language()
                .card(msg!("task-row", id = task.id, title = &task.title))
        };
        let post = NewMessage {
            reply_to: task.reply_to,
            ..NewMessage::about(card, MessageSubject::Result(task.id))
        };
        let mut tx = caller.hub.db.begin().await?;
        // After a restart the same step is made again.
        if once::first_time(&mut tx, &format!("file of step {}", caller.step), DAY * 2).await? {
            Notice {
                task: Some(task.id),
                is_conversation: true,
                ..Notice::new(NoticeTopic::Result, post)
            }
            .raise(&mut tx, caller.chat)
            .await?;
        }
        tx.commit().await.map(|()| {
            "It is on its way. If it cannot be delivered, the hub tells the person.".into()
        })
    }
}
