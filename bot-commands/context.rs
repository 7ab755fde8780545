//! One input, in the chat that it came from, and the ways of answering it.

use anyhow::Result;

use crate::{
    attention::{Chat, NewMessage, outbox},
    chat::{
        inputs::InputEffect,
        turn::{self, UserMessage},
    },
    display::card::{Button, Card},
    hub::Hub,
    run::files::RunFile,
    store::{Tx, facts::Fact},
    time::clock::Timestamp,
    triggers::{Trigger, phrase::LocalNow},
    wording::locale::{self, Language, Msg},
};

pub struct CommandContext<'a> {
    pub hub: &'a Hub,
    pub tx: &'a mut Tx,
    pub chat: Chat,
    /// Telegram's id of the person's message.
    pub message: Option<i64>,
    pub pressed: Option<outbox::OutboxMessage>,
    /// Those that came with the message.
    pub files: Vec<RunFile>,
    /// When the message was sent, by Telegram's clock.
    pub sent_at: Timestamp,
    pub is_edit: bool,
    pub is_reply: bool,
    /// What the message has brought about, for an edit of it to correct.
    pub cause: Option<InputEffect>,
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
        }
    }

    pub async fn begin_turn(&mut self, said: &UserMessage) -> Result<()> {
        self.cause = Some(InputEffect::Turn(
            turn::begin(self.tx, &mut self.chat, said).await?,
        ));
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

    /// In the person's zone.
    pub fn moment(&self, at: Timestamp) -> Msg {
        locale::moment(at, self.tx.now, self.chat.person.zone)
    }

    pub fn button(&self, label: Msg, action: impl serde::Serialize) -> Button {
        self.language().button(label, action)
    }

    pub fn back(&self, action: impl serde::Serialize) -> Button {
        self.button(msg!("button-back"), action)
    }

    pub async fn send(&mut self, post: impl Into<NewMessage>) -> Result<()> {
        self.chat.send(self.tx, post).await.map(drop)
    }

    pub async fn say(&mut self, message: Msg) -> Result<()> {
        self.chat.say(self.tx, message).await
    }

    /// Replaces the message whose button was pressed, or else sends a new one.
    pub async fn show(&mut self, post: impl Into<NewMessage>) -> Result<()> {
        let post = post.into();
        // Telegram cannot take a picture out of a message.
        match self
            .pressed
            .as_ref()
            .filter(|message| message.card.file.is_none() || post.card.file.is_some())
        {
            Some(message) => outbox::edit(self.tx, message.id, post).await,
            None => self.send(post).await,
        }
    }

    /// Asks before something dangerous.
    pub async fn confirm(
        &mut self,
        question: Msg,
        (label, act): (Msg, impl serde::Serialize),
        back: impl serde::Serialize,
    ) -> Result<()> {
        self.show(
            self.card(question)
                .row([self.button(label, act), self.back(back)]),
        )
        .await
    }

    /// Takes the buttons off the pressed message, so that it cannot be acted on twice.
    pub async fn close(&mut self, outcome: Option<Msg>) -> Result<()> {
        let Some(message) = self.pressed.take() else {
            return Ok(());
        };
        let card = outcome
            .into_iter()
            .fold(Card::new(&message.card.markdown), |card, line| {
                card.line(self.text(line))
            });
        outbox::edit(
            self.tx,
            message.id,
            NewMessage {
                about: message.about.map(|about| about.0),
                ..card.into()
            },
        )
        .await
    }

    /// The message has made this trigger.
    pub async fn note_made(&mut self, trigger: &Trigger) -> Result<()> {
        self.cause = Some(InputEffect::Trigger(trigger.id));
        self.note_set(trigger).await
    }

    /// Lets the assistant know of a trigger that was made without it.
    pub async fn note_set(&mut self, trigger: &Trigger) -> Result<()> {
        let summary = trigger.summary(self.tx.now, &self.chat.person);
        self.chat
            .note(self.tx, &format!("The hub set: {summary}"))
            .await
    }
}
