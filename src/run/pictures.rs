//! Which of the pictures in a history a model is shown. Each is sent again with every call, so old
//! ones give way.

use std::path::Path;

use anyhow::Result;
use base64::prelude::*;

use super::files::RunFile;
use crate::{
    engine::{ModelMessage, Picture},
    store::{
        Conn,
        ids::{ChatId, FileId},
    },
};

const MAX_PICTURES: usize = 10;
/// In base64 this stays under the 20 MB that Gemini takes in a request.
const MAX_NEW_BYTES: u64 = 14_000_000;
/// Room for some ten photos as Telegram compresses them.
const MAX_OLD_BYTES: u64 = 2_000_000;

/// How much a model has proved able to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PictureCapacity {
    All,
    Latest,
    Blind,
}

/// A picture that a message names.
struct NamedPicture {
    message: usize,
    file: RunFile,
    kind: &'static str,
}

/// Reads the pictures that are shown. A message says so of each of its own that is not.
pub async fn attach(
    conn: &mut Conn,
    home: &Path,
    chat: ChatId,
    messages: &mut [ModelMessage],
    sight: PictureCapacity,
) -> Result<Vec<Picture>> {
    let named = named_in(conn, chat, messages).await?;
    let latest = named.first().map_or(0, |named| named.message);
    let mut new_room = MAX_NEW_BYTES;
    let mut old_room = if sight == PictureCapacity::All {
        MAX_OLD_BYTES
    } else {
        0
    };
    let mut pictures = Vec::new();
    for NamedPicture {
        message,
        file,
        kind,
    } in named
    {
        let is_new = message == latest;
        let room = if is_new { &mut new_room } else { &mut old_room };
        let path = file.blob.path(home);
        let size = tokio::fs::metadata(&path)
            .await
            .map_or(u64::MAX, |found| found.len());
        if sight != PictureCapacity::Blind && pictures.len() < MAX_PICTURES && size <= *room {
            *room -= size;
            pictures.push(Picture {
                message,
                kind,
                base64: BASE64_STANDARD.encode(tokio::fs::read(path).await?),
            });
        } else if let ModelMessage::User(text) = &mut messages[message] {
            let why = match (sight, is_new) {
                (PictureCapacity::Blind, _) => {
                    "this model could not take it. If it is needed, say that it takes a model with vision"
                }
                (_, true) => "too much was sent at once. If it is needed, ask for it alone",
                (_, false) => "it is old. If it is needed, ask for it again",
            };
            text.push_str(&format!("\n[Picture {} is not shown: {why}.]", file.id));
        }
    }
    Ok(pictures)
}

/// The latest message's first.
async fn named_in(
    conn: &mut Conn,
    chat: ChatId,
    messages: &[ModelMessage],
) -> Result<Vec<NamedPicture>> {
    let mut named: Vec<NamedPicture> = Vec::new();
    // The pictures of a message that is read again go with the message in hand.
    let mut reread = Vec::new();
    for (message, said) in messages.iter().enumerate().rev() {
        let text = match said {
            ModelMessage::User(text) => text,
            ModelMessage::Results(results) => {
                reread.extend(
                    results
                        .iter()
                        .filter(|(call, _)| call.name == "read_output")
                        .map(|(_, text)| text),
                );
                continue;
            }
            ModelMessage::Assistant(_) => continue,
        };
        for mark in reread
            .drain(..)
            .chain([text])
            .flat_map(|text| text.split("[file ").skip(1))
        {
            let id = mark
                .split_once(": ")
                .and_then(|(id, _)| id.parse().ok())
                .map(FileId);
            let Some(id) = id.filter(|id| named.iter().all(|earlier| earlier.file.id != *id))
            else {
                continue;
            };
            if let Some(file) = RunFile::find(conn, chat, id).await?
                && let Some(kind) = file.blob.picture_type()
            {
                named.push(NamedPicture {
                    message,
                    file,
                    kind,
                });
            }
        }
    }
    Ok(named)
}
