//! The terminal's side of the outbox: cards as text, and buttons as numbered choices.

use std::io::Write;

use anyhow::Result;

use crate::{
    attention::{
        Place,
        outbox::{Message, State},
    },
    bot_commands::Input,
    card::Button,
    ids::MessageId,
    rich::Rich,
    store::Db,
};

/// Control characters are dropped, so that no page or model can drive the terminal.
pub fn print(text: &str) {
    let text: String = text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect();
    // A reader that has gone away is no reason to panic.
    let _ = writeln!(std::io::stdout(), "{text}");
}

#[derive(Default)]
pub struct Screen {
    /// The buttons that a number now chooses among.
    choices: Option<(MessageId, Vec<Button>)>,
    /// The message last printed. An edit that only adds to it prints what it added.
    last: Option<(MessageId, String)>,
}

impl Screen {
    pub fn offer(&mut self, message: &Message) {
        if !message.card.buttons.is_empty() {
            self.choices = Some((message.id, message.card.buttons.concat()));
        }
    }

    /// The press that a typed line stands for. Any other line withdraws the choices.
    pub fn choose(&mut self, line: &str) -> Option<Input> {
        let (message, buttons) = self.choices.as_ref()?;
        let chosen = line.parse::<usize>().ok().and_then(|number| buttons.get(number.checked_sub(1)?));
        let press = chosen.map(|button| Input::Press { message: *message, key: button.key() });
        self.choices.take_if(|_| press.is_none());
        press
    }

    /// Prints everything that waits. True if there was anything.
    pub async fn catch_up(&mut self, db: &Db) -> Result<bool> {
        let mut printed = false;
        while let Some(message) = Message::next_for(&mut db.read(), Place::TERMINAL.address).await? {
            self.show(&message);
            printed = true;
            let mut tx = db.begin().await?;
            message.settle(&mut tx, State::Sent).await?;
            tx.commit().await?;
        }
        Ok(printed)
    }

    fn show(&mut self, message: &Message) {
        let text = Rich::from_markdown(&message.card.markdown).plain();
        if message.progress {
            return print(&format!("  {}", text.lines().last().unwrap_or_default()));
        }
        let before = self.last.replace((message.id, text.clone())).filter(|(id, _)| *id == message.id);
        let added =
            before.and_then(|(_, before)| text.strip_prefix(&before)).filter(|_| message.card.buttons.is_empty());
        if let Some(added) = added {
            return print(added.trim_start());
        }
        self.offer(message);
        let mut numbers = 1..;
        let rows = message.card.buttons.iter().map(|row| {
            let choices = row.iter().zip(&mut numbers).map(|(button, number)| format!("  [{number}] {}", button.label));
            format!("\n{}", choices.collect::<String>())
        });
        print(&format!("{text}{}\n", rows.collect::<String>()));
    }
}
