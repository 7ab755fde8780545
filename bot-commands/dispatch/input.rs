//! Takes one input under a savepoint, so that a refusal undoes whatever the input had begun.

use std::panic::AssertUnwindSafe;

use anyhow::{Result, anyhow};
use futures::FutureExt;

use super::{menu, message, press, routes::Command};
use crate::{
    attention::{Chat, outbox},
    bot_commands::{
        CommandContext, Quote, kb,
        pending_prompt::{self, PendingPrompt},
        triggers::remind,
    },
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

/// What a person has sent or pressed.
pub enum ChatInput {
    Text {
        said: UserMessage,
        quote: Option<Quote>,
    },
    /// A button, by its message and its [key](crate::display::card::Button::key).
    Press { message: MessageId, key: String },
    /// A message of a kind that has nothing to be read.
    NotText,
    /// A photo or a document, which can be saved to the knowledge base.
    File(Upload),
    /// The text of an OPML file.
    FeedList(String),
}

/// How an input ended.
pub enum Handled {
    Done,
    /// A press was refused, with words to show beside the button.
    Refused(String),
}

/// Handles an input. An error is the hub's own fault: the caller rolls back, and has the input
/// tried again.
pub async fn handle(hub: &Hub, tx: &mut Tx, mut chat: Chat, input: ChatInput) -> Result<Handled> {
    outbox::release(tx, &mut chat.person).await?;
    let is_press = matches!(input, ChatInput::Press { .. });
    // The inbox has to show what was unread when it was asked for.
    let opens_inbox = match &input {
        ChatInput::Text { said, .. } => menu::command(&said.text) == Some(Command::Inbox),
        _ => false,
    };
    if !is_press && !opens_inbox {
        chat.mark_read(tx).await?;
    }
    let savepoint = tx.savepoint("input").await?;
    let mut ctx = CommandContext::new(hub, tx, chat);
    let done = AssertUnwindSafe(Box::pin(take(&mut ctx, input)))
        .catch_unwind()
        .await;
    let error = match done {
        Ok(Ok(())) => return Ok(Handled::Done),
        Ok(Err(error)) => error,
        Err(_) => anyhow!("it panicked"),
    };
    ctx.tx.rollback_to(savepoint).await?;
    match error.downcast::<Msg>() {
        Ok(refusal) if is_press => Ok(Handled::Refused(refusal.plain(ctx.language()))),
        Ok(refusal) => {
            ctx.say(refusal).await?;
            Ok(Handled::Done)
        }
        Err(error) => Err(error),
    }
}

/// A turn has failed. If it was given a request that the parser doubted, the hub asks about that
/// itself.
pub async fn turn_failed(hub: &Hub, tx: &mut Tx, chat: ChatId) -> Result<()> {
    let chat = Chat::load(tx, chat).await?;
    let mut ctx = CommandContext::new(hub, tx, chat);
    if let Some(PendingPrompt::Doubted { words, kind }) = pending_prompt::peek(&ctx) {
        pending_prompt::take(&mut ctx).await?;
        remind::request_unaided(&mut ctx, &words, kind).await?;
    }
    Ok(())
}

async fn take(ctx: &mut CommandContext<'_>, input: ChatInput) -> Result<()> {
    match input {
        ChatInput::Text { said, quote } => message::take(ctx, said, quote).await,
        ChatInput::Press { message, key } => press::press(ctx, message, &key).await,
        ChatInput::FeedList(list) => channel::import(ctx.tx, &ctx.chat, &list).await,
        ChatInput::File(upload) => kb::offer_to_save(ctx, upload).await,
        ChatInput::NotText => refuse!("input-not-text"),
    }
}
