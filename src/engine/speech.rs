//! Speech to text, at an OpenAI-compatible endpoint.

use std::time::Duration;

use reqwest::{
    StatusCode,
    multipart::{Form, Part},
};
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::{
    config::{Config, SpeechConfig},
    text,
    time::clock::MINUTE,
    wording::locale::Msg,
};

const TIMEOUT: Duration = MINUTE.saturating_mul(5);

/// The words of a recording. The endpoint tells the format by `name`.
pub async fn transcribe(config: &Config, name: &str, audio: Vec<u8>) -> Result<String, Msg> {
    let speech = config.speech.as_ref().ok_or(msg!("speech-none"))?;
    let failed = |cause: &str| {
        msg!(
            "speech-failed",
            cause = text::line(&config.secrets.scrub(cause), 200)
        )
    };
    let (status, answer) = post(speech, name, audio)
        .await
        .map_err(|error| failed(&error.root_cause().to_string()))?;
    // whisper.cpp reports some errors under status 200.
    let error = answer["error"]["message"]
        .as_str()
        .or(answer["error"].as_str());
    let text = answer["text"]
        .as_str()
        .ok_or_else(|| failed(error.unwrap_or(&status.to_string())))?;
    // What is not speech comes in brackets, such as [BLANK_AUDIO].
    let words = pattern!(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*").replace_all(text, "");
    if !words.contains(char::is_alphanumeric) {
        return Err(msg!("speech-silent"));
    }
    Ok(text::line(text, 100_000))
}

async fn post(
    speech: &SpeechConfig,
    name: &str,
    audio: Vec<u8>,
) -> anyhow::Result<(StatusCode, Value)> {
    let url = speech.url.join("audio/transcriptions")?;
    let mut request = reqwest::Client::new().post(url).timeout(TIMEOUT);
    if let Some(key) = &speech.key {
        request = request.bearer_auth(key.expose_secret());
    }
    let file = Part::bytes(audio).file_name(name.replace(".oga", ".ogg"));
    let form = Form::new()
        .text("model", speech.model.clone())
        .part("file", file);
    let response = request.multipart(form).send().await?;
    let status = response.status();
    let answer = response.json::<Value>().await.unwrap_or_default();
    Ok((status, answer))
}

/// Whether the endpoint did its work, even if it heard no words.
pub fn was_answered(heard: &Result<String, Msg>) -> bool {
    match heard {
        Ok(_) => true,
        Err(why) => why.key == "speech-silent",
    }
}
