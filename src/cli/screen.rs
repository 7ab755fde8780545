//! The terminal's side of the outbox: cards as text, and buttons as numbered choices.

use std::io::Write;

use anyhow::Result;

use crate::{
    attention::{
        ChatAddress, MessageSubject,
        outbox::{MessageState, OutboxMessage},
    },
    bot_commands::{ChatInput, Quote},
    chat::turn::UserMessage,
    display::rich::RichText,
    hub::Hub,
    store::ids::MessageId,
};

/// Control characters are dropped, so that no page or model can drive the terminal.
pub fn print(text: &str) {
    let text: String = text
        .chars()
        .filter(|c| !c.is_control() || matches!(c, '\n' | '\t'))
        .collect();
    // A reader that has gone away is no reason to panic.
    let _ = writeln!(std::io::stdout(), "{text}");
}

#[derive(Default)]
pub struct Screen {
    answerable: Option<OutboxMessage>,
    /// The message last printed. An edit that only adds to it prints what it added.
    last: Option<(MessageId, String)>,
}

impl Screen {
    /// Only the last message can be answered, so a number never lands on an older one's button.
    pub fn offer(&mut self, message: &OutboxMessage) {
        self.answerable = Some(message.clone());
    }

    /// A number presses a button, and other words under a task's question are a reply to it.
    pub fn input(&mut self, line: String) -> ChatInput {
        let mut buttons = self
            .answerable
            .as_ref()
            .map(|message| message.card.buttons.concat())
            .unwrap_or_default();
        buttons.retain(|button| button.link().is_none());
        let chosen = line
            .parse::<usize>()
            .ok()
            .and_then(|number| buttons.get(number.checked_sub(1)?));
        if let Some((button, message)) = chosen.zip(self.answerable.as_ref()) {
            return ChatInput::Press {
                message: message.id,
                key: button.key(),
            };
        }
        let question = self
            .answerable
            .take()
            .filter(|message| match message.about.as_deref() {
                Some(MessageSubject::Task(_)) => buttons.is_empty(),
                about => matches!(about, Some(MessageSubject::Decision(_))),
            });
        let quote = question.map(|message| Quote {
            text: RichText::from_markdown(&message.card.markdown).text,
            about: message.about.map(|about| about.0),
        });
        ChatInput::Text {
            said: UserMessage {
                text: line,
                ..UserMessage::default()
            },
            quote,
        }
    }

    /// Prints everything that waits. True if there was anything.
    pub async fn catch_up(&mut self, hub: &Hub) -> Result<bool> {
        let db = &hub.db;
        let mut printed = false;
        while let Some(message) =
            OutboxMessage::next_for(&mut db.read(), ChatAddress::TERMINAL.address).await?
        {
            self.show(&message, hub);
            printed = true;
            let mut tx = db.begin().await?;
            message.settle(&mut tx, MessageState::Sent).await?;
            tx.commit().await?;
        }
        Ok(printed)
    }

    fn show(&mut self, message: &OutboxMessage, hub: &Hub) {
        let mut text = RichText::with_pages(&message.card.markdown, Some(&hub.address())).plain();
        text.extend(
            message
                .card
                .file
                .iter()
                .map(|file| format!("\n{}", file.path(&hub.config.home).display())),
        );
        if message.progress {
            return print(&format!("  {}", text.lines().last().unwrap_or_default()));
        }
        let before = self
            .last
            .replace((message.id, text.clone()))
            .filter(|(id, _)| *id == message.id);
        let added = before
            .and_then(|(_, before)| text.strip_prefix(&before))
            .filter(|_| message.card.buttons.is_empty());
        if let Some(added) = added {
            self.answerable = None;
            return print(added.trim_start());
        }
        self.offer(message);
        let mut numbers = 1..;
        let rows = message.card.buttons.iter().map(|row| {
            let choices = row.iter().map(|button| match button.link() {
                Some(link) => format!("  {}: {}", button.label, hub.link(&link.web_page)),
                None => format!("  [{}] {}", numbers.next().unwrap_or(0), button.label),
            });
            format!("\n{}", choices.collect::<String>())
        });
        print(&format!("{text}{}\n", rows.collect::<String>()));
    }
}
