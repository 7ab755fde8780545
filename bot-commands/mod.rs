//! What a person types or presses, in Telegram or the terminal, turned into one product verb.
//! It all happens inside the caller's transaction, so an input takes effect once or not at all.

mod active_runs;
mod agents;
mod audit;
mod channels;
mod computers;
mod context;
mod conversation;
mod decisions;
mod deletion;
mod edits;
mod fleet;
mod forwards;
mod goal;
mod inbox;
mod kb;
mod login;
mod memory;
pub mod menu;
mod message;
mod pending_prompt;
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
mod watch;
mod webhook;

use std::panic::AssertUnwindSafe;

use anyhow::{Result, anyhow};
use futures::FutureExt;

use self::context::CommandContext;
pub use self::{kb::can_save, reply::Quote};
use crate::{
    attention::{Chat, outbox},
    chat::turn::UserMessage,
    hub::Hub,
    knowledge::jobs::Upload,
    store::{
        Tx,
        ids::{ChatId, MessageId},
    },
    triggers::channel,
    wording::locale::Msg,
};

pub enum ChatInput {
    Text {
        said: UserMessage,
        quote: Option<Quote>,
    },
    /// A button, by its message and its [key](Button::key).
    Press { message: MessageId, key: String },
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
pub async fn handle(hub: &Hub, tx: &mut Tx, mut chat: Chat, input: ChatInput) -> Result<Handled> {
    outbox::release(tx, &mut chat.person).await?;
    let is_press = matches!(input, ChatInput::Press { .. });
    // The inbox has to show what was unread when it was asked for.
    let opens_inbox = matches!(&input, ChatInput::Text { said, .. } if menu::command(&said.text) == Some(menu::Command::Inbox));
    if !is_press && !opens_inbox {
        chat.mark_read(tx).await?;
    }
    let savepoint = tx.savepoint("input").await?;
    let mut ctx = CommandContext::new(hub, tx, chat);
    let done = AssertUnwindSafe(Box::pin(ctx.take(input)))
        .catch_unwind()
        .await;
    let Err(error) = done.unwrap_or_else(|_| Err(anyhow!("it panicked"))) else {
        return Ok(Handled::Done);
    };
    ctx.tx.rollback_to(savepoint).await?;
    match error.downcast::<Msg>() {
        Ok(refusal) if is_press => Ok(Handled::Refused(refusal.plain(ctx.language()))),
        Ok(refusal) => ctx.say(refusal).await.map(|()| Handled::Done),
        Err(error) => Err(error),
    }
}

/// A turn has failed. If it was given a request that the parser doubted, the hub asks about that
/// itself.
pub async fn turn_failed(hub: &Hub, tx: &mut Tx, chat: ChatId) -> Result<()> {
    let chat = Chat::load(tx, chat).await?;
    let mut ctx = CommandContext::new(hub, tx, chat);
    if let Some(pending_prompt::PendingPrompt::Doubted { words, kind }) = pending_prompt::peek(&ctx)
    {
        pending_prompt::take(&mut ctx).await?;
        remind::unaided(&mut ctx, &words, kind, true).await?;
    }
    Ok(())
}

impl CommandContext<'_> {
    async fn take(&mut self, input: ChatInput) -> Result<()> {
        match input {
            ChatInput::Text { said, quote } => message::take(self, said, quote).await,
            ChatInput::Press { message, key } => press::press(self, message, &key).await,
            ChatInput::FeedList(list) => channel::import(self.tx, &self.chat, &list).await,
            ChatInput::File(upload) => kb::offer_to_save(self, upload).await,
            ChatInput::NotText => refuse!("input-not-text"),
        }
    }
}
