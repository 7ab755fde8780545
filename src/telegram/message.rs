//! What the hub needs to know of an incoming Telegram message.

use teloxide::types::{Message, MessageEntityKind, MessageKind, MessageOrigin, User};

use crate::{
    attention::ChatAddress, knowledge::jobs::Upload, team::TelegramAccount, text,
    wording::locale::Language,
};

pub fn account(user: &User) -> TelegramAccount {
    TelegramAccount {
        id: user.id.0 as i64,
        name: user.full_name(),
        language: user.language_code.as_deref().map(Language::of_tag),
    }
}

/// A thread id also appears on mere chains of replies, and General (1) must be written to without
/// one.
pub fn place(message: &Message) -> ChatAddress {
    let topic = message
        .thread_id
        .filter(|_| message.is_topic_message)
        .map(|thread| i64::from(thread.0.0));
    ChatAddress {
        address: message.chat.id.0,
        topic: topic.filter(|topic| *topic != 1).unwrap_or(0),
    }
}

/// The text or caption, followed by the addresses that hide behind its words.
pub fn with_links(message: &Message) -> String {
    let entities = message
        .entities()
        .or(message.caption_entities())
        .unwrap_or_default();
    let text = message
        .text()
        .or(message.caption())
        .unwrap_or_default()
        .to_owned();
    entities
        .iter()
        .fold(text, |text, entity| match &entity.kind {
            MessageEntityKind::TextLink { url } => format!("{text}\n{url}"),
            _ => text,
        })
}

pub fn origin_name(origin: &MessageOrigin) -> String {
    let name = match origin {
        MessageOrigin::User { sender_user, .. } => sender_user.full_name(),
        MessageOrigin::HiddenUser {
            sender_user_name, ..
        } => sender_user_name.clone(),
        MessageOrigin::Chat {
            sender_chat: chat, ..
        }
        | MessageOrigin::Channel { chat, .. } => chat.title().unwrap_or_default().into(),
    };
    format!("\"{}\"", text::line(&name, 64))
}

/// Its document, video or recording, or the largest size of its photo.
pub fn upload(message: &Message) -> Option<Upload> {
    let photo = || {
        Some((
            &message.photo()?.last()?.file,
            format!("photo-{}.jpg", message.id),
        ))
    };
    let (file, name) = message
        .document()
        .map(|document| {
            (
                &document.file,
                document.file_name.clone().unwrap_or_default(),
            )
        })
        .or(message.video().map(|video| {
            (
                &video.file,
                video.file_name.clone().unwrap_or("video.mp4".into()),
            )
        }))
        .or(message.audio().map(|audio| {
            (
                &audio.file,
                audio.file_name.clone().unwrap_or("audio.mp3".into()),
            )
        }))
        .or_else(photo)?;
    Some(Upload {
        id: file.id.0.clone(),
        name,
        size: file.size.into(),
    })
}

/// Its voice note, video note or recording. A recording under a command is a file for that command.
pub fn speech(message: &Message) -> Option<Upload> {
    let voice = message
        .voice()
        .map(|voice| (&voice.file, "voice.ogg".to_owned()));
    let note = message
        .video_note()
        .map(|note| (&note.file, "note.mp4".to_owned()));
    let is_heard = message.audio().is_some()
        && !message
            .caption()
            .is_some_and(|caption| caption.starts_with('/'));
    let spoken = voice.or(note).map(|(file, name)| Upload {
        id: file.id.0.clone(),
        name,
        size: file.size.into(),
    });
    spoken.or_else(|| upload(message).filter(|_| is_heard))
}

/// The message that it replies to. In a topic, one that replies to nothing has the topic's opening
/// there.
pub fn replied_to(message: &Message) -> Option<&Message> {
    message
        .reply_to_message()
        .filter(|quoted| matches!(quoted.kind, MessageKind::Common(_)))
}

/// Whether it replies to a forward, or to the words of anyone but its sender and this bot.
pub fn quotes_another(message: &Message, bot: i64) -> bool {
    let author = |message: &Message| message.from.as_ref().map(|user| user.id.0 as i64);
    replied_to(message).is_some_and(|quoted| {
        quoted.forward_origin().is_some() || ![author(message), Some(bot)].contains(&author(quoted))
    })
}
