//! Which models the hub uses, and where each is reached.

use anyhow::Result;
use genai::adapter::AdapterKind;
use secrecy::SecretString;
use url::Url;

use super::{Vars, vars};
use crate::text;

const OLLAMA: &str = "http://127.0.0.1:11434/v1/";

#[derive(Clone)]
pub struct Models {
    pub main: ModelConfig,
    pub quick: Option<ModelConfig>,
    pub deep: Option<ModelConfig>,
    pub fallback: Option<ModelConfig>,
}

#[derive(Clone)]
pub struct ModelConfig {
    /// The variable that names it. Its other settings add a suffix to this.
    pub setting: &'static str,
    pub name: String,
    pub format: AdapterKind,
    /// `None` is the provider's own address.
    pub url: Option<Url>,
    pub key: Option<SecretString>,
    /// The variable that the key came from, or should.
    pub key_setting: String,
    pub price: Option<Price>,
    pub context: Option<usize>,
}

/// US dollars for a million tokens, which is also micro-dollars for one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// Whether `name`, less its `ADJUTANT_`, is a setting of some model.
pub(super) fn is_setting(name: &str) -> bool {
    let rests = ["MODEL", "MODEL_QUICK", "MODEL_DEEP", "MODEL_FALLBACK"].map(|model| name.strip_prefix(model));
    rests.iter().flatten().any(|rest| ["", "_URL", "_KEY", "_PRICE", "_CONTEXT"].contains(rest))
}

impl Models {
    pub(super) fn from_vars(vars: &Vars) -> Result<Option<Models>> {
        let Some(main) = model(vars, "ADJUTANT_MODEL", None)? else {
            return match vars.get("ADJUTANT_MODEL_URL") {
                Some(_) => Err(vars::wrong("ADJUTANT_MODEL", "qwen3:8b")),
                None => Ok(None),
            };
        };
        let other = |setting| model(vars, setting, Some(&main));
        let (quick, deep) = (other("ADJUTANT_MODEL_QUICK")?, other("ADJUTANT_MODEL_DEEP")?);
        Ok(Some(Models { quick, deep, fallback: other("ADJUTANT_MODEL_FALLBACK")?, main }))
    }
}

/// A further model shares the main one's address unless it has its own or names its provider, and
/// shares the key only with the address.
fn model(vars: &Vars, setting: &'static str, main: Option<&ModelConfig>) -> Result<Option<ModelConfig>> {
    let Some(full_name) = vars.get(setting) else { return Ok(None) };
    let (provider, name) = match full_name.split_once("::") {
        Some((provider, name)) => {
            let provider = AdapterKind::from_lower_str(&provider.to_lowercase().replace("openrouter", "open_router"));
            (Some(provider.ok_or_else(|| vars::wrong(setting, "anthropic::claude-sonnet-5"))?), name)
        }
        None => (None, full_name),
    };
    let own_url = vars.root_url(&format!("{setting}_URL"), "http://127.0.0.1:11434/v1")?.map(api_root);
    let shared = main.filter(|_| own_url.is_none() && provider.is_none() && vars.get("ADJUTANT_MODEL_URL").is_some());
    let (format, url) = match (provider, own_url, shared) {
        (_, _, Some(main)) => (main.format, main.url.clone()),
        (None | Some(AdapterKind::Ollama), Some(url), _) => (AdapterKind::OpenAI, Some(url)),
        (Some(provider), Some(url), _) => (provider, Some(url)),
        (provider, None, _) => match provider.map_or_else(|| AdapterKind::from_model(name), Ok)? {
            AdapterKind::Ollama => (AdapterKind::OpenAI, Some(Url::parse(OLLAMA)?)),
            provider => (provider, None),
        },
    };

    let own_key = format!("{setting}_KEY");
    let usual_key = format.default_key_env_name().filter(|_| url.is_none());
    let same_place =
        main.filter(|main| main.url == url && main.format.default_key_env_name() == format.default_key_env_name());
    let sources = [Some(own_key.as_str()), same_place.map(|main| main.key_setting.as_str()), usual_key];
    let key_setting = sources.into_iter().flatten().find(|name| vars.get(name).is_some()).unwrap_or(&own_key);
    let key =
        vars.parse(key_setting, "sk-abc123", |key| key.chars().all(|c| c.is_ascii_graphic()).then(|| key.into()))?;

    let price = vars.parse(&format!("{setting}_PRICE"), "3,15", price)?;
    let context = vars.parse(&format!("{setting}_CONTEXT"), "32768", context)?;
    Ok(Some(ModelConfig {
        setting,
        name: name.into(),
        format,
        url,
        key,
        key_setting: key_setting.into(),
        price: price.or(shared.and_then(|main| main.price).filter(|_| main.is_some_and(|main| main.name == name))),
        context: context.or(shared.and_then(|main| main.context)),
    }))
}

/// People also paste the bare host, or the address of the chat method itself.
pub(super) fn api_root(mut url: Url) -> Url {
    let path = url.path().trim_end_matches("chat/completions/").to_owned();
    url.set_path(if path == "/" { "/v1/" } else { &path });
    url
}

fn price(value: &str) -> Option<Price> {
    let value = value.replace('$', "").replace('/', ",");
    let amount = |item: &str| item.parse().ok().filter(|amount| (0.0..1e6).contains(amount));
    let [input, output] = text::items(&value).map(amount).collect::<Option<Vec<f64>>>()?[..] else { return None };
    Some(Price { input, output, cache_read: input, cache_write: input })
}

/// Below 2,048 tokens the instructions and tools alone do not fit.
fn context(value: &str) -> Option<usize> {
    let digits = value.to_lowercase().replace([',', '_', ' '], "");
    let tokens = match digits.strip_suffix('k') {
        Some(thousands) => thousands.parse::<usize>().ok()?.checked_mul(1_000)?,
        None => digits.parse().ok()?,
    };
    (2_048..=100_000_000).contains(&tokens).then_some(tokens)
}
