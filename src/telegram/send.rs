//! Single calls that put something on a person's screen, with the refusals that have a plain
//! remedy.

use serde::{Deserialize, Serialize};
use teloxide::{
    payloads::{
        DeleteMessage, EditMessageText, PinChatMessage, SendChatAction, SendMessage,
        UnpinChatMessage,
    },
    requests::Payload,
    types::{
        ChatAction, ChatId, LinkPreviewOptions, MessageEntity, MessageId, ReplyParameters,
        ThreadId, True,
    },
};

use super::{
    api::{BotApi, BotApiError},
    render::{self, MessagePart},
};
use crate::{
    attention::{ChatAddress, TypingIndicator, outbox::OutboxMessage},
    display::card::Card,
};

const NO_PREVIEW: Option<LinkPreviewOptions> = Some(LinkPreviewOptions {
    is_disabled: true,
    url: None,
    prefer_small_media: false,
    prefer_large_media: false,
    show_above_text: false,
});

#[derive(Deserialize)]
pub(super) struct SendOutcome {
    pub message_id: i64,
}

/// A call that is newer than teloxide.
#[derive(Serialize)]
struct SendMessageDraft {
    chat_id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_thread_id: Option<ThreadId>,
    draft_id: i64,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    entities: Option<Vec<MessageEntity>>,
}

impl Payload for SendMessageDraft {
    type Output = True;
    const NAME: &'static str = "SendMessageDraft";
}

fn thread(place: ChatAddress) -> Option<ThreadId> {
    (place.topic != 0).then_some(ThreadId(MessageId(place.topic as i32)))
}

impl BotApi {
    /// Makes one part look as it should, by editing `shown` or sending it. Returns its Telegram id.
    pub(super) async fn put_text(
        &self,
        message: &OutboxMessage,
        part: &MessagePart,
        is_first: bool,
        mut shown: Option<i64>,
    ) -> Result<i64, BotApiError> {
        let mut part = part.clone();
        let mut place = message.place;
        loop {
            let done = match shown {
                Some(id) => self.edit(place, id, &part).await.map(|()| id),
                None => self.send(message, place, &part, is_first).await,
            };
            let Err(failure @ BotApiError { code: 400, .. }) = &done else {
                return done;
            };
            let is_gone = failure.says("message to edit not found")
                || failure.says("message can't be edited");
            let has_styles = !part.rich.spans.is_empty();
            let has_moved = failure.parameters.migrate_to_chat_id.is_some();
            match shown {
                // A person who deleted a task's line does not want it back.
                Some(id) if failure.says("not modified") || is_gone && message.progress => {
                    return Ok(id);
                }
                Some(_) if is_gone => shown = None,
                _ if failure.is_about_a_link() => return done,
                _ if place.topic != 0 && failure.is_about_a_topic() => place.topic = 0,
                _ if has_styles && !has_moved => part = part.plain(),
                _ => return done,
            }
        }
    }

    /// Of a long message only the first part replies, and makes a sound.
    async fn send(
        &self,
        message: &OutboxMessage,
        place: ChatAddress,
        part: &MessagePart,
        is_first: bool,
    ) -> Result<i64, BotApiError> {
        let reply = |id| ReplyParameters::new(MessageId(id as i32)).allow_sending_without_reply();
        let payload = SendMessage {
            message_thread_id: thread(place),
            entities: part.entities(),
            link_preview_options: NO_PREVIEW,
            disable_notification: (message.silent || !is_first).then_some(true),
            reply_parameters: message.reply_to.filter(|_| is_first).map(reply),
            reply_markup: part.keyboard.clone().map(Into::into),
            ..SendMessage::new(ChatId(place.address), &part.rich.text)
        };
        self.call(&payload)
            .await
            .map(|sent: SendOutcome| sent.message_id)
    }

    async fn edit(
        &self,
        place: ChatAddress,
        id: i64,
        part: &MessagePart,
    ) -> Result<(), BotApiError> {
        let payload = EditMessageText {
            entities: part.entities(),
            link_preview_options: NO_PREVIEW,
            reply_markup: part.keyboard.clone(),
            ..EditMessageText::new(ChatId(place.address), MessageId(id as i32), &part.rich.text)
        };
        self.tell(&payload).await
    }

    /// A message that could not be pinned has still been shown.
    pub(super) async fn set_pinned(&self, place: ChatAddress, id: i64, is_pinned: bool) {
        let chat = ChatId(place.address);
        let id = MessageId(id as i32);
        let done = if is_pinned {
            let pin = PinChatMessage {
                disable_notification: Some(true),
                ..PinChatMessage::new(chat, id)
            };
            self.tell(&pin).await
        } else {
            let unpin = UnpinChatMessage {
                message_id: Some(id),
                ..UnpinChatMessage::new(chat)
            };
            self.tell(&unpin).await
        };
        if let Err(failure) = done {
            tracing::warn!("a message's pin was not changed: {failure}");
        }
    }

    /// A message that cannot be deleted stays.
    pub(super) async fn delete(&self, place: ChatAddress, id: i64) -> Result<(), BotApiError> {
        let request = DeleteMessage::new(ChatId(place.address), MessageId(id as i32));
        match self.tell(&request).await {
            Err(failure) if failure.code == 400 => Ok(()),
            done => done,
        }
    }

    /// Shows the draft of an answer, or typing where there is no draft or the server is too old for
    /// one.
    pub(super) async fn show_indicator(
        &self,
        indicator: &TypingIndicator,
    ) -> Result<(), BotApiError> {
        let chat_id = indicator.place.address;
        let message_thread_id = thread(indicator.place);
        if !indicator.draft.is_empty() {
            let part = render::parts(&Card::new(&indicator.draft), Default::default(), None)
                .swap_remove(0);
            let draft = SendMessageDraft {
                chat_id,
                message_thread_id,
                draft_id: indicator.run.0,
                entities: part.entities(),
                text: part.rich.text,
            };
            match self.tell(&draft).await {
                Err(BotApiError {
                    code: 400 | 404, ..
                }) => {}
                done => return done,
            }
        }
        self.tell(&SendChatAction {
            message_thread_id,
            ..SendChatAction::new(ChatId(chat_id), ChatAction::Typing)
        })
        .await
    }
}
