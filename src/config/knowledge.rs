//! Settings of the knowledge base: where its embeddings come from, and how private documents are
//! read.

use std::path::PathBuf;

use anyhow::Result;
use secrecy::SecretString;
use url::Url;

use super::{
    ModelConfig, ModelsConfig, machine,
    vars::{self, Vars},
};
use crate::wording::locale::Msg;

/// The local model needs 200 MB, and must leave as much again to the system and to other work.
const MIN_MEMORY_MB: u64 = 400;

/// Where embeddings are computed.
#[derive(Clone)]
pub enum EmbeddingsConfig {
    Off,
    /// Off, because the local model would not fit in this many megabytes.
    TooLittleMemory(u64),
    /// In this process. The model is downloaded from this hub of models.
    Local(Url),
    Endpoint(Box<ModelConfig>),
}

/// The addresses of Google's and Miro's APIs, and the credentials for private documents.
#[derive(Clone)]
pub struct DocumentsConfig {
    pub google_docs: Url,
    pub google_api: Url,
    /// A service account's key file.
    pub google_account: Option<PathBuf>,
    pub miro_api: Url,
    pub miro_token: Option<SecretString>,
}

fn root_url_or(vars: &Vars, name: &str, usual: &str) -> Result<Url> {
    Ok(vars
        .root_url(name, usual)?
        .map_or_else(|| Url::parse(usual), Ok)?)
}

impl EmbeddingsConfig {
    /// Why search is by keywords only, unless that was chosen.
    pub fn shortfall(&self) -> Option<Msg> {
        let EmbeddingsConfig::TooLittleMemory(memory) = self else {
            return None;
        };
        Some(msg!(
            "embed-too-little-memory",
            memory = *memory as i64,
            needed = MIN_MEMORY_MB as i64
        ))
    }

    pub(super) fn from_vars(
        vars: &Vars,
        models: Option<&ModelsConfig>,
    ) -> Result<EmbeddingsConfig> {
        let chosen = vars.get("ADJUTANT_EMBEDDINGS");
        if chosen.is_none()
            && let Some(memory) = machine::memory_mb()
            && memory < MIN_MEMORY_MB
        {
            return Ok(EmbeddingsConfig::TooLittleMemory(memory));
        }
        let name = chosen.unwrap_or("local");
        match name.to_lowercase().as_str() {
            "off" => Ok(EmbeddingsConfig::Off),
            "local" => {
                let hub = root_url_or(vars, "HF_ENDPOINT", "https://huggingface.co/")?;
                Ok(EmbeddingsConfig::Local(hub))
            }
            _ => {
                let models = models.ok_or_else(|| vars::wrong("ADJUTANT_EMBEDDINGS", "local"))?;
                let model = ModelConfig {
                    setting: "ADJUTANT_EMBEDDINGS",
                    name: name.into(),
                    ..models.main.clone()
                };
                Ok(EmbeddingsConfig::Endpoint(Box::new(model)))
            }
        }
    }
}

impl DocumentsConfig {
    pub(super) fn from_vars(vars: &Vars) -> Result<DocumentsConfig> {
        Ok(DocumentsConfig {
            google_docs: root_url_or(vars, "GOOGLE_DOCS_URL", "https://docs.google.com/")?,
            google_api: root_url_or(vars, "GOOGLE_API_URL", "https://www.googleapis.com/")?,
            google_account: vars.parse(
                "GOOGLE_APPLICATION_CREDENTIALS",
                "/etc/adjutant/google-key.json",
                |path| Some(PathBuf::from(path)).filter(|path| path.is_file()),
            )?,
            miro_api: root_url_or(vars, "MIRO_API_URL", "https://api.miro.com/")?,
            miro_token: vars.get("MIRO_ACCESS_TOKEN").map(Into::into),
        })
    }
}
