//! One input, in the chat that it came from, and the ways of answering it.

use anyhow::Result;

use crate::{
    attention::{Chat, NewMessage, outbox},
    chat::{
        inputs::InputEffect,
        turn::{self, UserMessage},
    },
    display::card::{Button, ButtonFamily, Card},
    hub::Hub,
    run::files::RunFile,
    store::{Tx, facts::Fact},
    time::clock::Timestamp,
    triggers::{Trigger, phrase::LocalNow},
    wording::locale::{self, Language, Msg},
};

/// What every command and button works with: the hub, the input's transaction and its chat.
pub struct CommandContext<'a> {
    pub hub: &'a Hub,
    pub tx: &'a mut Tx,
    pub chat: Chat,
    /// Telegram's id of the person's message.
    pub message: Option<i64>,
    /// The message whose button was pressed, which [`show`](Self::show) replaces.
    pub pressed: Option<outbox::OutboxMessage>,
    /// The files that came with the message.
    pub files: Vec<RunFile>,
    /// When the message was sent, by Telegram's clock.
    pub sent_at: Timestamp,
    pub is_edit: bool,
    pub is_reply: bool,
    /// What the message has brought about, for an edit of it to correct.
    pub cause: Option<InputEffect>,
    /// A command, without its slash, that a button stands for. It runs when the press is handled.
    pub next_command: Option<String>,
}

impl<'a> CommandContext<'a> {
    pub fn new(hub: &'a Hub, tx: &'a mut Tx, chat: Chat) -> CommandContext<'a> {
        let sent_at = tx.now;
        CommandContext {
            hub,
            tx,
            chat,
            message: None,
            pressed: None,
            files: Vec::new(),
            sent_at,
            is_edit: false,
            is_reply: false,
            cause: None,
            next_command: None,
        }
    }

    pub async fn begin_turn(&mut self, message: &UserMessage) -> Result<()> {
        let run = turn::begin(self.tx, &mut self.chat, message).await?;
        self.cause = Some(InputEffect::Turn(run));
        Ok(())
    }

    pub fn language(&self) -> Language {
        self.chat.language()
    }

    pub fn must_be_owner_in_private(&self) -> Result<()> {
        self.chat.person.must_be_owner()?;
        self.chat.must_be_private()
    }

    pub fn now(&self) -> LocalNow {
        LocalNow {
            moment: self.tx.now,
            zone: self.chat.person.zone,
        }
    }

    pub async fn has_model(&mut self) -> Result<bool> {
        Ok(Fact::HasModel.get(self.tx).await? == Some(true))
    }

    pub fn card(&self, message: Msg) -> Card {
        self.language().card(message)
    }

    pub fn receipt(&self, message: Msg) -> Card {
        self.language().receipt(message)
    }

    pub fn text(&self, message: Msg) -> String {
        message.markdown(self.language())
    }

    /// A moment in words, in the person's zone.
    pub fn moment(&self, at: Timestamp) -> Msg {
        locale::moment(at, self.tx.now, self.chat.person.zone)
    }

    pub fn button(&self, label: Msg, action: impl ButtonFamily) -> Button {
        self.language().button(label, action)
    }

    pub fn back(&self, action: impl ButtonFamily) -> Button {
        self.button(msg!("button-back"), action)
    }

    pub async fn send(&mut self, new: impl Into<NewMessage>) -> Result<()> {
        self.chat.send(self.tx, new).await.map(drop)
    }

    pub async fn say(&mut self, message: Msg) -> Result<()> {
        self.chat.say(self.tx, message).await
    }

    /// Replaces the message whose button was pressed, or else sends a new one.
    pub async fn show(&mut self, new: impl Into<NewMessage>) -> Result<()> {
        let new = new.into();
        // Telegram cannot take a picture out of a message.
        let pressed = self.pressed.as_ref();
        match pressed.filter(|old| old.card.file.is_none() || new.card.file.is_some()) {
            Some(message) => outbox::edit(self.tx, message.id, new).await,
            None => self.send(new).await,
        }
    }

    /// Asks before something dangerous.
    pub async fn confirm(
        &mut self,
        question: Msg,
        (label, action): (Msg, impl ButtonFamily),
        back: impl ButtonFamily,
    ) -> Result<()> {
        let choices = [self.button(label, action), self.back(back)];
        self.show(self.card(question).row(choices)).await
    }

    /// Takes the buttons off the pressed message, so that it cannot be acted on twice.
    pub async fn close(&mut self, outcome: Option<Msg>) -> Result<()> {
        let Some(message) = self.pressed.take() else {
            return Ok(());
        };
        let mut card = Card::new(&message.card.markdown);
        if let Some(outcome) = outcome {
            card = card.line(self.text(outcome));
        }
        let closed = NewMessage {
            about: message.about.map(|about| about.0),
            ..card.into()
        };
        outbox::edit(self.tx, message.id, closed).await
    }

    /// Lets the assistant know of something that was done without it.
    pub async fn note(&mut self, note: &str) -> Result<()> {
        self.chat.note(self.tx, note).await
    }

    /// Records that the message has made this trigger, and lets the assistant know.
    pub async fn note_made(&mut self, trigger: &Trigger) -> Result<()> {
        self.cause = Some(InputEffect::Trigger(trigger.id));
        self.note_set(trigger).await
    }

    /// Lets the assistant know of a trigger that was made without it.
    pub async fn note_set(&mut self, trigger: &Trigger) -> Result<()> {
        let summary = trigger.summary(self.tx.now, &self.chat.person);
        self.note(&format!("The hub set: {summary}")).await
    }
}
