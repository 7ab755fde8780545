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
mod edits;
mod fleet;
mod forwards;
mod goal;
mod going;
mod inbox;
mod kb;
mod login;
mod memory;
pub mod menu;
mod message;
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
    chat::turn::Said,
    hub::Hub,
    ids::{ChatId, MessageId},
    knowledge::chores::Upload,
    locale::Msg,
    store::Tx,
    triggers::channel,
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
    /// A message of a kind that has nothing to be read.
    NotText,
    /// A photo or a document, which can be saved to the knowledge base.
    File(Upload),
    /// The text of an OPML file.
    FeedList(String),
}

pub enum Handled {
    Done,
    /// A press was refused, with words to show beside the button.
    Refused(String),
}

/// An error is the hub's own fault. The caller rolls back, and has the input tried again.
pub async fn handle(hub: &Hub, tx: &mut Tx, mut chat: Chat, input: Input) -> Result<Handled> {
    outbox::release(tx, &mut chat.person).await?;
    let is_press = matches!(input, Input::Press { .. });
    // The inbox has to show what was unread when it was asked for.
    let opens_inbox =
        matches!(&input, Input::Text { said, .. } if menu::command(&said.text) == Some(menu::Command::Inbox));
    if !is_press && !opens_inbox {
        chat.mark_read(tx).await?;
    }
    let savepoint = tx.savepoint("input").await?;
    let mut visit = Visit::new(hub, tx, chat);
    let done = AssertUnwindSafe(Box::pin(visit.take(input))).catch_unwind().await;
    let Err(error) = done.unwrap_or_else(|_| Err(anyhow!("it panicked"))) else { return Ok(Handled::Done) };
    visit.tx.rollback_to(savepoint).await?;
    match error.downcast::<Msg>() {
        Ok(refusal) if is_press => Ok(Handled::Refused(refusal.plain(visit.language()))),
        Ok(refusal) => visit.say(refusal).await.map(|()| Handled::Done),
        Err(error) => Err(error),
    }
}

/// A turn has failed. If it was given a request that the parser doubted, the hub asks about that itself.
pub async fn turn_failed(hub: &Hub, tx: &mut Tx, chat: ChatId) -> Result<()> {
    let chat = Chat::load(tx, chat).await?;
    let mut visit = Visit::new(hub, tx, chat);
    if let Some(awaited::Awaited::Doubted { words, kind }) = awaited::peek(&visit) {
        awaited::take(&mut visit).await?;
        remind::unaided(&mut visit, &words, kind, true).await?;
    }
    Ok(())
}

impl Visit<'_> {
    async fn take(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Text { said, quote } => message::take(self, said, quote).await,
            Input::Press { message, key } => press::press(self, message, &key).await,
            Input::FeedList(list) => channel::import(self.tx, &self.chat, &list).await,
            Input::File(upload) => kb::offer_to_save(self, upload).await,
            Input::NotText => refuse!("input-not-text"),
        }
    }
}
