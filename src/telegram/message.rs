//! What the hub needs to know of an incoming Telegram message.

use teloxide::types::{FileMeta, Message, MessageEntityKind, MessageKind, MessageOrigin, User};

use super::BotIdentity;
use crate::{
    attention::ChatAddress, bot_commands::menu, knowledge::jobs::Upload, team::TelegramAccount,
    text, wording::locale::Language,
};

pub fn account(user: &User) -> TelegramAccount {
    TelegramAccount {
        id: user.id.0 as i64,
        name: user.full_name(),
        language: user.language_code.as_deref().map(Language::of_tag),
    }
}

/// The chat and topic of a message. A thread id also appears on mere chains of replies, and General
/// (1) must be written to without one.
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
    let mut text = message
        .text()
        .or(message.caption())
        .unwrap_or_default()
        .to_owned();
    for entity in entities {
        if let MessageEntityKind::TextLink { url } = &entity.kind {
            text.push('\n');
            text.push_str(url.as_str());
        }
    }
    text
}

/// The text without the bot's name, or `None` for a message that is not for this bot.
pub fn addressed_text(message: &Message, place: ChatAddress, bot: &BotIdentity) -> Option<String> {
    let text = with_links(message);
    if let Some((command, _)) = menu::split(&text)
        && message.forward_origin().is_none()
    {
        let is_for_bot = match command.split_once('@') {
            Some((_, name)) => name.eq_ignore_ascii_case(&bot.name),
            None => !place.is_group() || command.parse::<menu::Command>().is_ok(),
        };
        return is_for_bot.then_some(text);
    }
    if !place.is_group() {
        return Some(text);
    }
    if let Some(rest) = without_mention(&text, &bot.name) {
        return Some(if rest.trim().is_empty() { text } else { rest });
    }
    let quoted_author = replied_to(message)?.from.as_ref()?;
    (quoted_author.id.0 as i64 == bot.id).then_some(text)
}

/// The text without its first `@name`, or `None` if it has none.
fn without_mention(text: &str, name: &str) -> Option<String> {
    let ends_name = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let (at, _) = text.match_indices('@').find(|(at, _)| {
        let mentioned = text[at + 1..].split(ends_name).next();
        mentioned.is_some_and(|mentioned| mentioned.eq_ignore_ascii_case(name))
    })?;
    let after = text[at + 1 + name.len()..].trim_start_matches([',', ':', ' ']);
    Some(format!("{}{after}", &text[..at]))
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

/// The message's document, video or recording, or the largest size of its photo.
pub fn upload(message: &Message) -> Option<Upload> {
    if let Some(document) = message.document() {
        let name = document.file_name.as_deref().unwrap_or_default();
        return Some(named(&document.file, name));
    }
    if let Some(video) = message.video() {
        let name = video.file_name.as_deref().unwrap_or("video.mp4");
        return Some(named(&video.file, name));
    }
    if let Some(audio) = message.audio() {
        let name = audio.file_name.as_deref().unwrap_or("audio.mp3");
        return Some(named(&audio.file, name));
    }
    let largest = message.photo()?.last()?;
    Some(named(&largest.file, &format!("photo-{}.jpg", message.id)))
}

/// The message's voice note, video note or recording. A recording under a command is a file for
/// that command.
pub fn speech(message: &Message) -> Option<Upload> {
    if let Some(voice) = message.voice() {
        return Some(named(&voice.file, "voice.ogg"));
    }
    if let Some(note) = message.video_note() {
        return Some(named(&note.file, "note.mp4"));
    }
    let is_command = message
        .caption()
        .is_some_and(|caption| caption.starts_with('/'));
    if message.audio().is_none() || is_command {
        return None;
    }
    upload(message)
}

fn named(file: &FileMeta, name: &str) -> Upload {
    Upload {
        id: file.id.0.clone(),
        name: name.into(),
        size: file.size.into(),
    }
}

/// The message that this one replies to. In a topic, one that replies to nothing has the topic's
/// opening there, which does not count.
pub fn replied_to(message: &Message) -> Option<&Message> {
    message
        .reply_to_message()
        .filter(|quoted| matches!(quoted.kind, MessageKind::Common(_)))
}

/// Whether the message replies to a forward, or to the words of anyone but its sender and this bot.
pub fn quotes_another(message: &Message, bot: i64) -> bool {
    let author = |message: &Message| message.from.as_ref().map(|user| user.id.0 as i64);
    replied_to(message).is_some_and(|quoted| {
        quoted.forward_origin().is_some() || ![author(message), Some(bot)].contains(&author(quoted))
    })
}
