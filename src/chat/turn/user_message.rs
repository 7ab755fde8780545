//! A person's message, in the form that Telegram and the terminal both hand on.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    run::files::RunFile,
    store::{
        Conn,
        ids::{ChatId, FileId},
    },
    time::clock::Timestamp,
};

/// What a person sent.
#[derive(Default, Serialize, Deserialize)]
pub struct UserMessage {
    pub text: String,
    /// Telegram's id of the message.
    pub id: Option<i64>,
    /// Whose words they are, when they were forwarded.
    pub forwarded_from: Option<String>,
    /// What it replies to, in words for the model.
    pub quoted: Option<String>,
    pub quotes_outside: bool,
    pub files: Vec<Attachment>,
    /// When it was sent, by Telegram's clock.
    #[serde(default)]
    pub sent_at: Option<Timestamp>,
    /// Whether it is a new version of a message that was sent before.
    #[serde(default)]
    pub is_edit: bool,
    /// What the model was given of that message.
    #[serde(default)]
    pub earlier_text: Option<String>,
}

/// A file that came with a message.
#[derive(Serialize, Deserialize)]
pub struct Attachment {
    pub id: FileId,
    pub mark: String,
    pub text: Option<String>,
    pub is_picture: bool,
}

impl UserMessage {
    pub async fn files(&self, conn: &mut Conn, chat: ChatId) -> Result<Vec<RunFile>> {
        let mut files = Vec::new();
        for attachment in &self.files {
            files.extend(RunFile::find(conn, chat, attachment.id).await?);
        }
        Ok(files)
    }
}
