//! Speech to text, at an OpenAI-compatible endpoint.

use std::time::Duration;

use reqwest::multipart::{Form, Part};
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::{config::Config, text, time::clock::MINUTE, wording::locale::Msg};

const MAX_RECORDING: Duration = MINUTE.saturating_mul(5);

/// The endpoint tells the format by `name`.
pub async fn transcribe(config: &Config, name: &str, audio: Vec<u8>) -> Result<String, Msg> {
    let speech = config.speech.as_ref().ok_or(msg!("speech-none"))?;
    let failed = |cause: &str| {
        msg!(
            "speech-failed",
            cause = text::line(&config.secrets.scrub(cause), 200)
        )
    };
    let asked = async {
        let file = Part::bytes(audio).file_name(name.replace(".oga", ".ogg"));
        let request = reqwest::Client::new()
            .post(speech.url.join("audio/transcriptions")?)
            .timeout(MAX_RECORDING);
        let request = speech.key.iter().fold(request, |request, key| {
            request.bearer_auth(key.expose_secret())
        });
        let response = request
            .multipart(
                Form::new()
                    .text("model", speech.model.clone())
                    .part("file", file),
            )
            .send()
            .await?;
        anyhow::Ok((
            response.status(),
            response.json::<Value>().await.unwrap_or_default(),
        ))
    };
    let (status, answer) = asked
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
    match pattern!(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*")
        .replace_all(text, "")
        .contains(char::is_alphanumeric)
    {
        true => Ok(text::line(text, 100_000)),
        false => Err(msg!("speech-silent")),
    }
}

/// Whether the endpoint did its work, even if it heard no words.
pub fn was_answered(heard: &Result<String, Msg>) -> bool {
    heard
        .as_ref()
        .err()
        .is_none_or(|why| why.key == "speech-silent")
}
