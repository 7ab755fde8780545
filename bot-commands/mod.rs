//! What a person types or presses, in Telegram or the terminal, turned into one product verb.
//! It all happens inside the caller's transaction, so an input takes effect once or not at all.

mod agents;
mod audit;
mod awaited;
mod channels;
mod computers;
mod conversation;
mod decisions;
mod deletion;
mod fleet;
mod goal;
mod going;
mod inbox;
mod kb;
mod login;
mod memory;
pub mod menu;
mod people;
mod policies;
mod press;
mod remind;
mod reply;
mod rules;
mod schedules;
mod settings;
mod skills;
mod start;
mod talk;
mod task;
mod task_card;
mod task_log;
mod tasks;
mod trigger_buttons;
mod trigger_card;
mod trigger_reply;
mod visit;
mod watch;
mod webhook;

use std::panic::AssertUnwindSafe;

use anyhow::{Result, anyhow};
use futures::FutureExt;

use self::visit::Visit;
pub use self::{kb::can_save, reply::Quote};
use crate::{
    attention::{Chat, outbox},
    chat::turn::{self, Said},
    hub::Hub,
    ids::{ChatId, MessageId},
    knowledge::chores::Upload,
    locale::Msg,
    store::Tx,
    triggers::{channel, phrase::Asked},
};

pub enum Input {
    Text {
        said: Said,
        quote: Option<Quote>,
    },
    /// A button, by its message and its [key](Button::key).
    Press {
        message: MessageId,
        key: String,
    },
    /// A sticker, a place, or anything else that has no words.
    NotText,
    /// A photo or a document, which can be saved to the knowledge base.
    File(Upload),
    /// A file that the entrance has read, or why it could not.
    FeedList(Result<String, Msg>),
}

pub enum Handled {
    Done,
    /// A press was refused, with words to show beside the button.
    Refused(String),
    /// The hub's own fault. The person has been told, and the input should be kept.
    Failed(anyhow::Error),
}

/// An error means that the transaction itself is lost.
pub async fn handle(hub: &Hub, tx: &mut Tx, mut chat: Chat, input: Input) -> Result<Handled> {
    outbox::release(tx, &mut chat.person).await?;
    let is_press = matches!(input, Input::Press { .. });
    // The inbox has to show what was unread when it was asked for.
    let opens_inbox =
        matches!(&input, Input::Text { said, .. } if menu::command(&said.text) == Some(menu::Command::Inbox));
    if !is_press && !opens_inbox {
        chat.mark_read(tx).await?;
    }
    tx.mark().await?;
    let mut visit = Visit::new(hub, tx, chat);
    let done = AssertUnwindSafe(Box::pin(visit.take(input))).catch_unwind().await;
    let Err(error) = done.unwrap_or_else(|_| Err(anyhow!("it panicked"))) else { return Ok(Handled::Done) };
    visit.tx.undo().await?;
    match error.downcast::<Msg>() {
        Ok(refusal) if is_press => Ok(Handled::Refused(refusal.plain(visit.language()))),
        Ok(refusal) => visit.say(refusal).await.map(|()| Handled::Done),
        Err(error) => {
            tracing::error!("an input could not be handled: {error:#}");
            visit.say(msg!("input-failed")).await.map(|()| Handled::Failed(error))
        }
    }
}

/// A turn has failed. If it was given a request that the parser doubted, the hub asks about that itself.
pub async fn turn_failed(hub: &Hub, tx: &mut Tx, chat: ChatId) -> Result<()> {
    let chat = Chat::load(tx, chat).await?;
    let mut visit = Visit::new(hub, tx, chat);
    if let Some(awaited::Awaited::Doubted { words, kind }) = awaited::peek(&visit)? {
        awaited::take(&mut visit).await?;
        remind::unaided(&mut visit, &words, kind, true).await?;
    }
    Ok(())
}

impl Visit<'_> {
    async fn take(&mut self, input: Input) -> Result<()> {
        let (mut said, quote) = match input {
            Input::Text { said, quote } => (said, quote),
            Input::Press { message, key } => return press::press(self, message, &key).await,
            Input::FeedList(list) => return channel::import(self.tx, &self.chat, &list?).await,
            Input::File(upload) => return kb::offer_to_save(self, upload).await,
            Input::NotText => refuse!("input-not-text"),
        };
        said.text = self.hub.config.secrets.scrub(said.text.trim_start_matches('\u{feff}').trim());
        (self.message, self.files) = (said.id, said.files(self.tx, self.chat.id).await?);
        let awaited = awaited::take(self).await?;

        // A forward is someone else's words: never a command, a reminder or an answer.
        if said.forwarded_from.is_none() {
            if let Some((name, rest)) = menu::split(&said.text) {
                return menu::run(self, name, rest).await;
            }
            let handled = reply::steer(self, quote.as_ref(), &said.text).await?
                || self.files.is_empty()
                    && (awaited::answer(self, awaited, &said.text).await? || watch::request(self, &said.text).await?
                // "Remind me about this" needs the model to say what this is.
                || (quote.is_none() || !self.has_model().await?) && remind::request(self, &said.text, Asked::InChat).await?);
            if handled {
                return Ok(());
            }
        }
        if let Some(quote) = quote {
            said.quotes_outside |= reply::is_outside(self, &quote).await?;
            said.quoted = Some(reply::context(self, quote).await?);
        }
        turn::begin(self.tx, &mut self.chat, &said).await
    }
}
