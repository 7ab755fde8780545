//! The tools that read, write and send the files of a task's workspace.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, Perform, Resume, Risk, Tool, ToolSubject};
use crate::{
    attention::{MessageSubject, NewMessage, Notice, once},
    display::card::Card,
    run::Exposure,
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

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const SUBJECT: ToolSubject = ToolSubject::Text("path");
    const RESUME: Resume<Self> = Resume::RETRY;

    fn is_offered(caller: &Caller) -> bool {
        caller.has_workspace()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::ReadOnly)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::PRIVATE
    }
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

impl Tool for WriteFile {
    const NAME: &str = "write_file";
    const SUBJECT: ToolSubject = ToolSubject::Text("path");
    /// Writing the same text again leaves the same file.
    const RESUME: Resume<Self> = Resume::repeat_if(|_| true);

    fn is_offered(caller: &Caller) -> bool {
        caller.has_workspace()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Perform for WriteFile {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        caller.workspace()?.write(&self.path, self.content).await
    }
}

impl Tool for SendFile {
    const NAME: &str = crate::run::SEND_FILE;
    const SUBJECT: ToolSubject = ToolSubject::Text("path");
    /// A step sends its file only the first time that it is made.
    const RESUME: Resume<Self> = Resume::RETRY;

    fn is_offered(caller: &Caller) -> bool {
        caller.has_workspace()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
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
        let file = tokio::task::spawn_blocking(move || Blob::save(&home, &name, &bytes)).await??;
        let caption = msg!("task-row", id = task.id, title = &task.title);
        let card = Card {
            file: Some(file),
            ..caller.chat.language().card(caption)
        };
        let message = NewMessage {
            reply_to: task.reply_to,
            ..NewMessage::about(card, MessageSubject::Result(task.id))
        };
        let mut tx = caller.hub.db.begin().await?;
        // After a restart the same step is made again.
        let key = format!("file of step {}", caller.step);
        let is_first_time = once::first_time(&mut tx, &key, DAY * 2).await?;
        if is_first_time {
            let notice = Notice {
                task: Some(task.id),
                is_conversation: true,
                ..Notice::new(NoticeTopic::Result, message)
            };
            notice.raise(&mut tx, caller.chat).await?;
        }
        tx.commit().await?;
        Ok("It is on its way. If it cannot be delivered, the hub tells the person.".into())
    }
}
