//! Where voice notes are transcribed.

use anyhow::Result;
use secrecy::SecretString;
use url::Url;

use super::{ApiFormat, ModelsConfig, Vars, models::api_root};

/// An OpenAI-compatible endpoint for transcription.
#[derive(Clone)]
pub struct SpeechConfig {
    pub url: Url,
    pub key: Option<SecretString>,
    pub model: String,
}

impl SpeechConfig {
    /// With no address of its own it is the main model's endpoint, and only then gets that model's
    /// key.
    pub(super) fn from_vars(
        vars: &Vars,
        models: Option<&ModelsConfig>,
    ) -> Result<Option<SpeechConfig>> {
        let main = models
            .map(|models| &models.main)
            .filter(|main| matches!(main.format, ApiFormat::Completions | ApiFormat::Responses));
        let key = vars.get("ADJUTANT_SPEECH_KEY").map(SecretString::from);
        let own_url = vars.root_url("ADJUTANT_SPEECH_URL", "http://127.0.0.1:8080/v1")?;
        let (url, key) = match (own_url, main) {
            (Some(url), _) => (api_root(url), key),
            (None, Some(main)) => (main.url.clone(), key.or(main.key.clone())),
            (None, None) => return Ok(None),
        };
        let usual_model = match url.host_str() {
            Some("api.openai.com") => "gpt-transcribe",
            Some("api.groq.com") => "whisper-large-v3-turbo",
            _ => "whisper-1",
        };
        let model = vars.get("ADJUTANT_SPEECH_MODEL").unwrap_or(usual_model);
        Ok(Some(SpeechConfig {
            url,
            key,
            model: model.into(),
        }))
    }
}
