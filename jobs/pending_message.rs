//! Reads what a person has sent, a chat's parcels in order, and hands each on as one input.

use anyhow::Result;

use crate::{
    accounting::ledger::{self, LedgerKey, LedgerSums},
    attention::{Chat, NewMessage},
    bot_commands::{self, ChatInput},
    chat::{
        turn::{Attachment, UserMessage},
        turn_queue,
    },
    hub::Hub,
    knowledge::{files::extension, jobs::Upload},
    run::files::RunFile,
    store::{
        Tx,
        blobs::Blob,
        ids::{ChatId, ComputerId},
    },
    telegram::{
        api::BotApi,
        pending_messages::{PendingMessage, PendingPart},
    },
    text,
    triggers::channel,
    wording::locale::Msg,
};

/// Telegram gives a bot no larger file.
const MAX_MB: u64 = 20;
const MAX_LIST_MB: u64 = 1;
/// Of a document, in a turn. A task gets the whole file.
const MAX_TEXT: usize = 400_000;
/// One that has been begun this often is what brings the hub down.
const MAX_TRIES: i64 = 8;

enum MessageContent {
    /// An OPML file's text.
    FeedList(String),
    Speech(String),
    /// With its text, if it has any.
    File(Blob, Option<String>),
    /// Its text cannot be had, for this reason. The words that came with it may still give it to a
    /// task.
    Unread(Blob, Msg),
}

pub async fn run(hub: &Hub, chat: ChatId) -> Result<()> {
    loop {
        // The claim is taken and given up inside transactions, so no parcel is left between two
        // jobs.
        let mut tx = hub.db.begin().await?;
        let Some(claim) = hub.pending_messages.claim(chat) else {
            return Ok(());
        };
        let Some(pending) = PendingMessage::begin(&mut tx, chat).await? else {
            return Ok(());
        };
        tx.commit().await?;
        let mut readings = Vec::new();
        for (part, upload) in pending
            .parts
            .iter()
            .filter_map(|part| Some((part, part.upload.as_ref()?)))
        {
            let read = if pending.tries > MAX_TRIES {
                Err(msg!("failure-crashing").into())
            } else {
                read(hub, chat, part, upload).await
            };
            readings.push((upload.clone(), read.map_err(Msg::of_error)));
        }
        let mut tx = hub.db.begin().await?;
        if !pending.end(&mut tx).await? {
            return Ok(());
        }
        let sender = Chat::load(&mut tx, chat).await?;
        if !sender.person.removed {
            hand_on(hub, &mut tx, sender, pending.parts.0, readings).await?;
        }
        turn_queue::start_next(&mut tx, chat).await?;
        tx.commit().await?;
        drop(claim);
    }
}

async fn read(
    hub: &Hub,
    chat: ChatId,
    part: &PendingPart,
    upload: &Upload,
) -> Result<MessageContent> {
    let config = &hub.config;
    if upload.size > MAX_MB << 20 {
        refuse!("file-too-large", limit = MAX_MB as i64);
    }
    let _reader = hub.upload_readers.acquire().await?;
    let api = BotApi::new(
        config
            .telegram
            .as_ref()
            .ok_or(msg!("file-not-downloaded"))?,
    )?;
    let bytes = api
        .download(&upload.id)
        .await
        .ok_or(msg!("file-not-downloaded"))?;
    if part.is_speech {
        return transcribe(hub, chat, &upload.name, bytes)
            .await
            .map(MessageContent::Speech);
    }
    if let Some(list) = feed_list(hub, chat, upload, &bytes).await? {
        return Ok(MessageContent::FeedList(list));
    }
    let home = config.home.clone();
    let name = upload.name.clone();
    let (blob, text) = tokio::task::spawn_blocking(move || {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = (!is_malformed && !text.contains('\0'))
            .then(|| text.replace("\r\n", "\n").replace('\r', "\n"));
        Blob::keep(&home, &name, &bytes).map(|blob| (blob, text))
    })
    .await??;
    let has_words = !part.said.text.is_empty();
    let text = match (extension(&blob.name).as_str(), text) {
        _ if blob.picture_type().is_some() => Ok(None),
        ("pdf", _) => crate::documents::pdf::text(&config.program, &blob.path(&config.home))
            .await
            .map(Some),
        (_, Some(text)) if text.trim().is_empty() => refuse!("file-empty", name = blob.name),
        ("txt" | "md" | "csv", None) => Err(msg!("file-not-utf8")),
        (_, None) if !has_words && part.album.is_none() => Err(msg!("file-unknown-kind")),
        (_, text) => Ok(text),
    };
    match text {
        Ok(text) => Ok(MessageContent::File(
            blob,
            text.map(|text| config.secrets.scrub(&text::clip(text.trim(), MAX_TEXT))),
        )),
        Err(why) if has_words => Ok(MessageContent::Unread(blob, why)),
        Err(why) => Err(why.into()),
    }
}

/// An OPML file that is sent in private is imported. Any other XML is an ordinary file.
async fn feed_list(
    hub: &Hub,
    chat: ChatId,
    upload: &Upload,
    bytes: &[u8],
) -> Result<Option<String>> {
    let kind = extension(&upload.name);
    if !["opml", "xml"].contains(&kind.as_str())
        || Chat::load(&mut hub.db.read(), chat).await?.place.is_group()
    {
        return Ok(None);
    }
    match (bytes.len() as u64 > MAX_LIST_MB << 20, kind == "opml") {
        (true, true) => refuse!("file-large", limit = MAX_LIST_MB as i64),
        (true, false) => Ok(None),
        (false, is_opml) => {
            Ok(Some(text::from_xml(bytes)).filter(|list| is_opml || channel::is_list(list)))
        }
    }
}

/// An answered call goes in the ledger: free on this machine, and elsewhere at an unknown price.
async fn transcribe(hub: &Hub, chat: ChatId, name: &str, audio: Vec<u8>) -> Result<String> {
    let heard = crate::engine::speech::transcribe(&hub.config, name, audio).await;
    if let Some(speech) = hub
        .config
        .speech
        .as_ref()
        .filter(|_| crate::engine::speech::was_answered(&heard))
    {
        let mut tx = hub.db.begin().await?;
        let agent = Chat::load(&mut tx, chat).await?.agent_id;
        let account = LedgerKey {
            agent,
            computer: ComputerId::HUB,
            kind: "speech",
            model: &speech.model,
        };
        let cost = crate::config::is_loopback(&speech.url).then_some(0);
        ledger::add(
            &mut tx,
            hub.db.clock.now(),
            account,
            LedgerSums::of_call(cost, 0),
        )
        .await?;
        tx.commit().await?;
    }
    Ok(heard?)
}

async fn enclose(
    tx: &mut Tx,
    chat: ChatId,
    blob: Blob,
    text: Option<String>,
) -> Result<Attachment> {
    let file = RunFile::add(tx, chat, blob).await?;
    Ok(Attachment {
        id: file.id,
        mark: file.mark(),
        text,
        is_picture: file.blob.picture_type().is_some(),
    })
}

async fn hand_on(
    hub: &Hub,
    tx: &mut Tx,
    chat: Chat,
    parts: Vec<PendingPart>,
    readings: Vec<(Upload, Result<MessageContent, Msg>)>,
) -> Result<()> {
    let language = chat.language();
    let has_uploads = !readings.is_empty();
    let is_alone = parts.len() == 1;
    let texts = parts
        .iter()
        .map(|part| part.said.text.as_str())
        .filter(|text| !text.is_empty());
    let text = texts.collect::<Vec<_>>().join("\n");
    let Some(PendingPart { said, quote, .. }) = parts.into_iter().next() else {
        return Ok(());
    };
    let mut said = UserMessage { text, ..said };
    let mut is_read = !has_uploads;
    let mut savable = None;
    // A forward's words stand by themselves, while a person's own caption is about its file.
    let is_post = said.forwarded_from.is_some() && !said.text.is_empty();
    if is_post && readings.iter().any(|(_, reading)| reading.is_err()) {
        said.text += "\n[A file that came with it could not be read.]";
        is_read = true;
    }
    for (upload, reading) in readings {
        is_read |= !matches!(reading, Err(_) | Ok(MessageContent::FeedList(_)));
        let card = match reading {
            Ok(MessageContent::FeedList(list)) => {
                bot_commands::handle(hub, tx, chat.clone(), ChatInput::FeedList(list)).await?;
                continue;
            }
            Ok(MessageContent::File(blob, text)) => {
                said.files.push(enclose(tx, chat.id, blob, text).await?);
                savable = Some(upload).filter(|upload| {
                    is_alone && said.text.is_empty() && bot_commands::can_save(&chat, upload)
                });
                continue;
            }
            Ok(MessageContent::Unread(blob, why)) => {
                said.files.push(enclose(tx, chat.id, blob, None).await?);
                language
                    .card(why)
                    .line(msg!("file-passed-on").markdown(language))
            }
            Ok(MessageContent::Speech(words)) => {
                said.text = format!("{}\n{words}", said.text).trim().into();
                language.card(msg!(
                    "speech-heard",
                    text = hub.config.secrets.scrub(&words)
                ))
            }
            Err(why) if is_alone => language.card(why),
            Err(why) => language.card(msg!(
                "named",
                name = text::line(&upload.name, 80),
                value = why
            )),
        };
        chat.send(
            tx,
            NewMessage {
                reply_to: said.id,
                ..card.into()
            },
        )
        .await?;
    }
    let thinks = savable.is_none() || hub.engines.is_some();
    let inputs = savable
        .map(ChatInput::File)
        .into_iter()
        .chain((is_read && thinks).then_some(ChatInput::Text { said, quote }));
    for input in inputs {
        let chat = Chat::load(tx, chat.id).await?;
        bot_commands::handle(hub, tx, chat, input).await?;
    }
    Ok(())
}
