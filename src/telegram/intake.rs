//! Turns updates into inputs. A batch is recorded and handled in one transaction, so by the time
//! Telegram hears of it, everything that it caused is stored.

use std::panic::AssertUnwindSafe;

use anyhow::{Context, Result, anyhow};
use futures::FutureExt;
use serde_json::Value;
use teloxide::{
    payloads::AnswerCallbackQuery,
    types::{CallbackQuery, Message, MessageKind, UpdateKind},
};

use super::{
    BotIdentity,
    api::BotApi,
    message::{
        account, origin_name, place, quotes_another, replied_to, speech, upload, with_links,
    },
    parts,
    pending_messages::PendingPart,
    render, updates,
};
use crate::{
    attention::{Chat, ChatAddress, once, outbox},
    bot_commands::{self, ChatInput, Handled, Quote, menu},
    briefing::review,
    chat::turn::UserMessage,
    hub::Hub,
    knowledge::jobs::Upload,
    store::Tx,
    team::{Person, TelegramAccount, invites},
    text,
    time::clock::{DAY, Timestamp},
};

pub async fn take(hub: &Hub, api: &BotApi, bot: &BotIdentity, batch: Vec<Value>) -> Result<()> {
    if batch.is_empty() {
        return Ok(());
    }
    let mut intake = Intake {
        hub,
        bot,
        tx: hub.db.begin().await?,
        answers: Vec::new(),
    };
    for raw in batch {
        intake.update(&raw).await?;
    }
    intake.commit(api).await
}

/// Handles an update that has failed before, if it is still pending.
pub async fn retry(hub: &Hub, id: i64) -> Result<()> {
    let api = BotApi::new(
        hub.config
            .telegram
            .as_ref()
            .context("Telegram is no longer set up")?,
    )?;
    let bot = BotIdentity::stored(hub, &api).await?;
    let mut intake = Intake {
        hub,
        bot: &bot,
        tx: hub.db.begin().await?,
        answers: Vec::new(),
    };
    if let Some(raw) = updates::pending(&mut intake.tx, id).await? {
        updates::settle(&mut intake.tx, id, None).await?;
        intake.handle(&raw).await?;
    }
    intake.commit(&api).await
}

struct Intake<'a> {
    hub: &'a Hub,
    bot: &'a BotIdentity,
    tx: Tx,
    answers: Vec<AnswerCallbackQuery>,
}

impl Intake<'_> {
    async fn commit(self, api: &BotApi) -> Result<()> {
        self.tx.commit().await?;
        for answer in self.answers {
            let api = api.clone();
            // It only stops a spinner, and is refused for a press made while the hub was down.
            tokio::spawn(async move { api.tell(&answer).await });
        }
        Ok(())
    }

    /// One that fails is kept, to be tried again by a job. Only the database's own failure fails
    /// the batch.
    async fn update(&mut self, raw: &Value) -> Result<()> {
        let id = raw["update_id"].as_i64().unwrap_or_default();
        let savepoint = self.tx.savepoint("an_update").await?;
        let handling = async {
            if updates::is_new(&mut self.tx, self.bot.id, id).await? {
                self.handle(raw).await
            } else {
                Ok(())
            }
        };
        let handled = AssertUnwindSafe(handling).catch_unwind().await;
        let Err(error) = handled.unwrap_or_else(|_| Err(anyhow!("it panicked"))) else {
            return Ok(());
        };
        self.tx.rollback_to(savepoint).await?;
        let cause = self.hub.config.secrets.scrub(&format!("{error:#}"));
        tracing::error!("update {id} could not be handled: {cause}");

        let savepoint = self.tx.savepoint("keeping").await?;
        let payload = self.hub.config.secrets.scrub(&raw.to_string());
        if updates::keep(&mut self.tx, self.bot.id, id, &payload, None)
            .await
            .is_ok()
        {
            return updates::work(id)
                .failed(&mut self.tx, &cause, None)
                .await
                .map(drop);
        }
        // It cannot even be stored.
        self.tx.rollback_to(savepoint).await?;
        updates::work(id).dropped(&mut self.tx, &cause).await?;
        let savepoint = self.tx.savepoint("telling").await?;
        match updates::say_to_sender(&mut self.tx, raw, msg!("input-failed")).await {
            Ok(()) => Ok(()),
            Err(_) => self.tx.rollback_to(savepoint).await,
        }
    }

    async fn handle(&mut self, raw: &Value) -> Result<()> {
        match updates::parse(raw) {
            Some(UpdateKind::Message(message))
                if !matches!(message.kind, MessageKind::Empty {}) =>
            {
                self.message(&message, false).await.map(drop)
            }
            // A live location is edited every few seconds, for hours.
            Some(UpdateKind::EditedMessage(_)) if raw["edited_message"]["location"].is_object() => {
                Ok(())
            }
            Some(UpdateKind::EditedMessage(message)) => {
                self.message(&message, true).await.map(drop)
            }
            Some(UpdateKind::CallbackQuery(query)) => self.press(&query).await.map(drop),
            Some(UpdateKind::Message(_)) | None => self.unreadable(raw).await,
            Some(_) => Ok(()),
        }
    }

    async fn message(&mut self, message: &Message, is_edit: bool) -> Result<Handled> {
        if let Some(to) = message.migrate_to_chat_id() {
            Chat::relocate(&mut self.tx, message.chat.id.0, to.0).await?;
        }
        let from = message
            .from
            .as_ref()
            .filter(|from| !from.is_bot && message.sender_chat.is_none());
        let (Some(from), MessageKind::Common(_)) = (from, &message.kind) else {
            return Ok(Handled::Done);
        };
        let account = account(from);
        let place = place(message);
        let Some(text) = self.addressed(message, place) else {
            return Ok(Handled::Done);
        };

        if let (Some(("start", token)), false) = (menu::split(&text), place.is_group()) {
            invites::redeem(&mut self.tx, token, &account, self.hub.config.zone).await?;
            review::provide(&mut self.tx).await?;
        }
        let Some(chat) = self.chat(&account, place).await? else {
            return self.refuse(&account, place).await;
        };
        let is_for_base = |upload: &Upload| {
            let is_zip = upload.name.to_lowercase().ends_with(".zip");
            bot_commands::can_save(&chat, upload)
                && (text.trim() == "/kb" || text.is_empty() && is_zip)
        };
        let is_command = menu::split(&text).is_some() && message.forward_origin().is_none();
        let has_file = upload(message).or(speech(message)).is_some();
        let input = match upload(message).filter(is_for_base) {
            _ if is_edit && (text.is_empty() || message.forward_origin().is_some()) => {
                return Ok(Handled::Done);
            }
            Some(upload) => ChatInput::File(upload),
            None if text.is_empty() && !has_file => ChatInput::NotText,
            None => {
                let part = self.part(message, &text, is_edit).await?;
                match part
                    .hold(&mut self.tx, &chat, is_command && !is_edit)
                    .await?
                {
                    Some(PendingPart { said, quote, .. }) => ChatInput::Text { said, quote },
                    None => return Ok(Handled::Done),
                }
            }
        };
        bot_commands::handle(self.hub, &mut self.tx, chat, input).await
    }

    async fn part(&mut self, message: &Message, text: &str, is_edit: bool) -> Result<PendingPart> {
        let said = UserMessage {
            text: self.hub.config.secrets.scrub(text),
            id: Some(message.id.0.into()),
            forwarded_from: message.forward_origin().map(origin_name),
            quotes_outside: quotes_another(message, self.bot.id),
            sent_at: Some(Timestamp::from(message.date)),
            is_edit,
            ..UserMessage::default()
        };
        let quote = self.quote(message).await?;
        // An edit changes only the words: the file has been read.
        if is_edit {
            return Ok(PendingPart {
                said,
                quote,
                upload: None,
                is_speech: false,
                album: None,
            });
        }
        // A reply to a file brings the file with it.
        let quoted = message
            .reply_to_message()
            .filter(|quoted| quoted.from.as_ref().is_none_or(|author| !author.is_bot));
        Ok(PendingPart {
            said,
            quote,
            upload: speech(message)
                .or(upload(message))
                .or(quoted.and_then(upload)),
            is_speech: speech(message).is_some(),
            album: message.media_group_id().map(|id| id.0.clone()),
        })
    }

    /// The text without the bot's name, or `None` for a message that is not for this bot.
    fn addressed(&self, message: &Message, place: ChatAddress) -> Option<String> {
        let text = with_links(message);
        let is_ours = |name: &str| name.eq_ignore_ascii_case(&self.bot.name);
        if let Some((command, _)) =
            menu::split(&text).filter(|_| message.forward_origin().is_none())
        {
            let is_known = !place.is_group() || command.parse::<menu::Command>().is_ok();
            return command
                .split_once('@')
                .map_or(is_known, |(_, bot)| is_ours(bot))
                .then_some(text);
        }
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let mention = text.match_indices('@').find(|(at, _)| {
            text[at + 1..]
                .split(|c| !is_name(c))
                .next()
                .is_some_and(is_ours)
        });
        if let Some((at, _)) = mention.filter(|_| place.is_group()) {
            let rest = text[at + 1 + self.bot.name.len()..].trim_start_matches([',', ':', ' ']);
            return Some(format!("{}{rest}", &text[..at]))
                .filter(|rest| !rest.trim().is_empty())
                .or(Some(text));
        }
        let author = replied_to(message).and_then(|quoted| quoted.from.as_ref());
        (!place.is_group() || author.is_some_and(|author| author.id.0 as i64 == self.bot.id))
            .then_some(text)
    }

    async fn quote(&mut self, message: &Message) -> Result<Option<Quote>> {
        let Some(quoted) = replied_to(message) else {
            return Ok(None);
        };
        let about = parts::subject(&mut self.tx, message.chat.id.0, quoted.id.0.into()).await?;
        Ok(Some(Quote {
            text: with_links(quoted),
            about,
        })
        .filter(|quote| !quote.text.is_empty() || about.is_some()))
    }

    async fn press(&mut self, query: &CallbackQuery) -> Result<Handled> {
        let account = account(&query.from);
        let place = query.message.as_ref().map(|shown| {
            shown.regular_message().map_or(
                ChatAddress {
                    address: shown.chat().id.0,
                    topic: 0,
                },
                place,
            )
        });
        let chat = match place {
            Some(place) => self.chat(&account, place).await?,
            None => None,
        };
        let handled = match (chat, query.data.as_deref().and_then(render::pressed)) {
            (Some(chat), Some((message, key))) => {
                bot_commands::handle(
                    self.hub,
                    &mut self.tx,
                    chat,
                    ChatInput::Press { message, key },
                )
                .await?
            }
            (Some(chat), None) => Handled::Refused(msg!("button-stale").plain(chat.language())),
            (None, _) => {
                Handled::Refused(msg!("stranger").plain(account.language.unwrap_or_default()))
            }
        };
        let mut answer = AnswerCallbackQuery::new(query.id.clone());
        if let Handled::Refused(reason) = &handled {
            (answer.text, answer.show_alert) = (Some(text::line(reason, 190)), Some(true));
        }
        self.answers.push(answer);
        Ok(handled)
    }

    /// `None` for a stranger.
    async fn chat(
        &mut self,
        account: &TelegramAccount,
        place: ChatAddress,
    ) -> Result<Option<Chat>> {
        let mut chat = match Chat::of_account(&mut self.tx, account.id, place).await? {
            Some(chat) => chat,
            None => match Person::with_telegram(&mut self.tx, account.id).await? {
                Some(person) => Chat::open(&mut self.tx, person, place).await?,
                None => return Ok(None),
            },
        };
        chat.person.follow(&mut self.tx, account).await?;
        Ok(Some(chat))
    }

    /// A stranger hears one short refusal a month, and nothing that they wrote is stored.
    async fn refuse(&mut self, account: &TelegramAccount, place: ChatAddress) -> Result<Handled> {
        if once::first_time(&mut self.tx, &format!("stranger {}", account.id), DAY * 30).await? {
            let card = account.language.unwrap_or_default().card(msg!("stranger"));
            outbox::post(&mut self.tx, None, place, card.into()).await?;
        }
        Ok(Handled::Done)
    }

    /// It is kept, unless it can be seen to come from a stranger.
    async fn unreadable(&mut self, raw: &Value) -> Result<()> {
        if let Some(sender) = updates::sender(raw)
            && Person::with_telegram(&mut self.tx, sender).await?.is_none()
        {
            return Ok(());
        }
        let id = raw["update_id"].as_i64().unwrap_or_default();
        tracing::warn!("update {id} could not be parsed, and is kept in the table `updates`");
        let payload = self.hub.config.secrets.scrub(&raw.to_string());
        updates::keep(
            &mut self.tx,
            self.bot.id,
            id,
            &payload,
            Some("it could not be parsed"),
        )
        .await?;
        if raw["message"]["chat"]["type"] == "private" {
            updates::say_to_sender(&mut self.tx, raw, msg!("input-unreadable")).await?;
        }
        Ok(())
    }
}
