//! Tries a connection for real. `setup` and `doctor` share these. An error names the fix.

use anyhow::Result;

use crate::{
    computer::{containers, protocol::ContainerOperation},
    config::{Config, DocumentsConfig, TelegramConfig},
    documents,
    embed::Embedder,
    engine::speech,
    telegram::api::BotApi,
    wording::locale::Msg,
};

/// Asks who the bot is. That is no poll, so it does not disturb a running hub.
pub async fn telegram(config: &TelegramConfig) -> Result<Msg> {
    let bot = BotApi::new(config)?
        .identity()
        .await
        .map_err(|failure| failure.explain())?;
    Ok(msg!("check-telegram", name = bot.name))
}

/// Sends a second of silence.
pub async fn speech(config: &Config) -> Result<Msg> {
    // The header of a WAV file with 32,000 bytes of 16-bit mono at 16 kHz.
    let header = b"RIFF\x24\x7d\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data\0\x7d\0\0";
    let silence = [&header[..], &[0; 32_000]].concat();
    let heard = speech::transcribe(config, "silence.wav", silence).await;
    if !speech::was_answered(&heard) {
        heard?;
    }
    Ok(msg!("check-speech"))
}

pub async fn embeddings(embedder: &Embedder) -> Result<Msg> {
    embedder.embed(vec!["ready".into()]).await?;
    Ok(msg!("check-embeddings", name = &embedder.name))
}

pub async fn google(key: &std::path::Path) -> Result<Msg> {
    let account = documents::try_google(key).await?;
    Ok(msg!("check-google", account = account))
}

pub async fn miro(config: &DocumentsConfig) -> Result<Msg> {
    documents::try_miro(config).await?;
    Ok(msg!("check-miro"))
}

pub async fn docker(socket: &str) -> Result<Msg, Msg> {
    match containers::apply(socket, ContainerOperation::List).await {
        Ok(_) => Ok(msg!("check-docker")),
        Err(error) => Err(msg!(
            "check-no-docker",
            cause = error.root_cause().to_string()
        )),
    }
}
