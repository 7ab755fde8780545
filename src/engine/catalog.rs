//! The models that a provider lists for a key, and what it publishes of each.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    ApiClient, ModelError, Reasoning,
    incoming::{array, string},
};
use crate::config::{ApiFormat, TokenPrice};

/// A turn may be waiting for the answer.
const TIMEOUT: Duration = Duration::from_secs(10);

/// One model in a provider's list. Most providers publish little more than the name.
#[derive(Clone, Debug, Default)]
pub struct ListedModel {
    pub name: String,
    pub context: Option<usize>,
    pub output: Option<usize>,
    pub price: Option<TokenPrice>,
    pub reasoning: Option<Reasoning>,
    /// When the model came out, in seconds since 1970, or zero.
    pub created: i64,
    /// Whether the model is retired, or known to be for something other than chat with tools.
    pub is_unsuitable: bool,
}

/// The fields of an entry that are read. A router's list has hundreds of entries, each with much
/// more in it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CatalogEntry {
    id: Value,
    name: Value,
    created: Value,
    created_at: Value,
    modified_at: Value,
    lifecycle: Value,
    shutdown_date: Value,
    capabilities: Value,
    supported_parameters: Value,
    #[serde(rename = "supportedGenerationMethods")]
    methods: Value,
    thinking: Value,
    pricing: Value,
    top_provider: Value,
    meta: Value,
    context_length: Value,
    context_window: Value,
    max_context_length: Value,
    max_model_len: Value,
    #[serde(alias = "inputTokenLimit")]
    max_input_tokens: Value,
    #[serde(alias = "outputTokenLimit")]
    max_tokens: Value,
}

#[derive(Deserialize)]
struct CatalogPage {
    data: Option<Vec<CatalogEntry>>,
    models: Option<Vec<CatalogEntry>>,
}

impl ApiClient {
    /// The provider's models, newest first where it says how old they are.
    pub async fn list(&self) -> Result<Vec<ListedModel>, ModelError> {
        let path = match self.model.format {
            ApiFormat::Anthropic => "models?limit=1000",
            ApiFormat::Gemini => "models?pageSize=1000",
            ApiFormat::Ollama => "api/tags",
            ApiFormat::Completions | ApiFormat::Responses => "models",
        };
        let request = self.request(Method::GET, path).await?.timeout(TIMEOUT);
        let list: CatalogPage = self.json(request).await?;
        let entries = list.data.or(list.models).unwrap_or_default();
        let mut listings: Vec<ListedModel> = entries.iter().map(CatalogEntry::listing).collect();
        listings.retain(|listing| !listing.name.is_empty());
        listings.sort_by(|one, other| (other.created, &other.name).cmp(&(one.created, &one.name)));
        Ok(listings)
    }

    /// What the provider publishes of this client's own model.
    pub(super) async fn describe(&self) -> Result<Option<ListedModel>, ModelError> {
        let name = self.model.name.trim_start_matches("models/");
        if self.model.format == ApiFormat::Ollama {
            let request = self
                .request(Method::POST, "api/show")
                .await?
                .timeout(TIMEOUT);
            let shown: Value = self.json(request.json(&json!({ "model": name }))).await?;
            let facts = &shown["model_info"];
            let architecture = string(&facts["general.architecture"]);
            let context = token_count(&facts[format!("{architecture}.context_length")]);
            return Ok(Some(ListedModel {
                name: name.into(),
                context,
                ..ListedModel::default()
            }));
        }
        let listings = self.list().await?;
        // OpenRouter takes a way of routing after a colon, and llama.cpp serves its one model under
        // any name.
        let base = name.split(':').next().unwrap_or(name);
        let find = |name: &str| listings.iter().find(|listing| listing.name == name);
        let only = listings
            .first()
            .filter(|_| listings.len() == 1 && !self.model.is_hosted);
        Ok(find(name).or_else(|| find(base)).or(only).cloned())
    }
}

impl CatalogEntry {
    fn listing(&self) -> ListedModel {
        let name = self
            .id
            .as_str()
            .unwrap_or(string(&self.name))
            .trim_start_matches("models/");
        let contexts = [
            &self.meta["n_ctx"],
            &self.max_model_len,
            &self.max_input_tokens,
            &self.context_length,
            &self.context_window,
            &self.max_context_length,
        ];
        let date = self
            .created_at
            .as_str()
            .unwrap_or(string(&self.modified_at));
        let date = DateTime::parse_from_rfc3339(date).map(|date| date.timestamp());
        ListedModel {
            name: name.into(),
            context: contexts.into_iter().find_map(token_count),
            output: token_count(&self.top_provider["max_completion_tokens"])
                .or(token_count(&self.max_tokens)),
            price: self.price(),
            reasoning: self.reasoning(),
            created: self.created.as_i64().or(date.ok()).unwrap_or(0),
            is_unsuitable: self.is_retired() || !self.calls_tools(name),
        }
    }

    /// OpenRouter's form: dollars for one token, as text. A router that chooses the model itself
    /// gives -1.
    fn price(&self) -> Option<TokenPrice> {
        let per_million = |field: &str| {
            let dollars: f64 = self.pricing[field].as_str()?.parse().ok()?;
            (0.0..1.0).contains(&dollars).then_some(dollars * 1e6)
        };
        let input = per_million("prompt")?;
        Some(TokenPrice {
            input,
            output: per_million("completion")?,
            cache_read: per_million("input_cache_read").unwrap_or(input),
            cache_write: per_million("input_cache_write").unwrap_or(input),
        })
    }

    fn reasoning(&self) -> Option<Reasoning> {
        let claude = &self.capabilities["thinking"]["types"];
        let is_routed = array(&self.supported_parameters).contains(&json!("reasoning"));
        if claude["adaptive"]["supported"] == true || is_routed || self.thinking == true {
            return Some(Reasoning::Effort);
        }
        (claude["enabled"]["supported"] == true).then_some(Reasoning::Budget)
    }

    fn is_retired(&self) -> bool {
        let today = Utc::now().date_naive().to_string();
        self.lifecycle == "retired"
            || self
                .shutdown_date
                .as_str()
                .is_some_and(|date| date <= today.as_str())
    }

    /// OpenAI's list does not say what a model is for, but its name does.
    fn calls_tools(&self, name: &str) -> bool {
        let lacks =
            |list: &Value, item: &str| list.is_array() && !array(list).contains(&json!(item));
        let other_use = pattern!(
            r"(?-u)embed|whisper|transcribe|tts|audio|realtime|image|dall-e|sora|moderation|guard|davinci|babbage|-live"
        );
        !lacks(&self.supported_parameters, "tools")
            && !lacks(&self.methods, "generateContent")
            && self.capabilities["function_calling"] != false
            && !other_use.is_match(name)
    }
}

fn token_count(value: &Value) -> Option<usize> {
    value
        .as_u64()
        .filter(|tokens| (256..=100_000_000).contains(tokens))
        .map(|tokens| tokens as usize)
}
