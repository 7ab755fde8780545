//! Which models the hub uses, and where each is reached.

use anyhow::Result;
use secrecy::SecretString;
use url::Url;

use super::{ApiFormat, Dialect, Provider, Vars, vars};
use crate::text;

/// The configured models, by role.
#[derive(Clone)]
pub struct ModelsConfig {
    pub main: ModelConfig,
    pub quick: Option<ModelConfig>,
    pub deep: Option<ModelConfig>,
    pub fallback: Option<ModelConfig>,
}

/// One model, and how it is called.
#[derive(Clone)]
pub struct ModelConfig {
    /// The variable that names it. Its other settings add a suffix to this.
    pub setting: &'static str,
    pub name: String,
    pub format: ApiFormat,
    pub dialect: Dialect,
    /// The root of the API. It ends in a slash.
    pub url: Url,
    /// Whether that is a known provider's own service, which takes no call without a key.
    pub is_hosted: bool,
    pub key: Option<SecretString>,
    /// The variable that the key came from, or should.
    pub key_setting: String,
    pub price: Option<TokenPrice>,
    pub context: Option<usize>,
}

/// US dollars for a million tokens, which is also micro-dollars for one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TokenPrice {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// Whether `name`, less its `ADJUTANT_`, is a setting of some model.
pub(super) fn is_setting(name: &str) -> bool {
    let rests = ["MODEL", "MODEL_QUICK", "MODEL_DEEP", "MODEL_FALLBACK"]
        .map(|model| name.strip_prefix(model));
    rests
        .iter()
        .flatten()
        .any(|rest| ["", "_URL", "_KEY", "_PRICE", "_CONTEXT"].contains(rest))
}

impl ModelsConfig {
    pub(super) fn from_vars(vars: &Vars) -> Result<Option<ModelsConfig>> {
        let Some(main) = model(vars, "ADJUTANT_MODEL", None)? else {
            return match vars.get("ADJUTANT_MODEL_URL") {
                Some(_) => Err(vars::wrong("ADJUTANT_MODEL", "qwen3:8b")),
                None => Ok(None),
            };
        };
        let other = |setting| model(vars, setting, Some(&main));
        let quick = other("ADJUTANT_MODEL_QUICK")?;
        let deep = other("ADJUTANT_MODEL_DEEP")?;
        Ok(Some(ModelsConfig {
            quick,
            deep,
            fallback: other("ADJUTANT_MODEL_FALLBACK")?,
            main,
        }))
    }
}

/// A further model shares the main one's address unless it has its own or names its provider, and
/// shares the key only with the address.
fn model(
    vars: &Vars,
    setting: &'static str,
    main: Option<&ModelConfig>,
) -> Result<Option<ModelConfig>> {
    let Some((mut provider, name)) = named(vars, setting)? else {
        return Ok(None);
    };
    let mut url = address(vars, setting)?;
    let shares_address =
        url.is_none() && provider.is_none() && vars.get("ADJUTANT_MODEL_URL").is_some();
    let shared = main.filter(|_| shares_address);
    if let Some(main) = shared {
        provider = named(vars, main.setting)?.and_then(|(provider, _)| provider);
        url = address(vars, main.setting)?;
    }
    let own_key = format!("{setting}_KEY");
    let endpoint = match url {
        Some(url) => Endpoint::at(url, provider, name),
        None => {
            let provider = provider.unwrap_or_else(|| implied_provider(vars, name, &own_key, main));
            Endpoint::of(provider, name)
        }
    };

    let key_setting = endpoint.key_setting(vars, &own_key, main);
    let key = vars.parse(key_setting, "sk-abc123", |key| {
        key.chars()
            .all(|c| c.is_ascii_graphic())
            .then(|| key.into())
    })?;

    let price = vars.parse(&format!("{setting}_PRICE"), "3,15", parse_price)?;
    let context = vars.parse(&format!("{setting}_CONTEXT"), "32768", parse_context)?;
    let same_model = shared.filter(|main| main.name == name);
    Ok(Some(ModelConfig {
        setting,
        name: name.into(),
        format: endpoint.format,
        dialect: endpoint.dialect,
        url: endpoint.url,
        is_hosted: endpoint.is_hosted,
        key,
        key_setting: key_setting.into(),
        price: price.or(same_model.and_then(|main| main.price)),
        context: context.or(shared.and_then(|main| main.context)),
    }))
}

/// The model's name, and the provider that is written before it.
fn named<'a>(
    vars: &'a Vars,
    setting: &str,
) -> Result<Option<(Option<&'static Provider>, &'a str)>> {
    let Some(value) = vars.get(setting) else {
        return Ok(None);
    };
    let Some((provider, name)) = value.split_once("::") else {
        return Ok(Some((None, value)));
    };
    let Some(known) = Provider::named(provider) else {
        refuse!("setting-provider", name = setting, provider = provider)
    };
    Ok(Some((Some(known), name.trim())))
}

fn address(vars: &Vars, setting: &str) -> Result<Option<Url>> {
    Ok(vars
        .root_url(&format!("{setting}_URL"), "http://127.0.0.1:8080/v1")?
        .map(api_root))
}

/// Who serves a bare name. One that Ollama could serve as well goes to its maker only when there is
/// a key for that.
fn implied_provider(
    vars: &Vars,
    name: &str,
    own_key: &str,
    main: Option<&ModelConfig>,
) -> &'static Provider {
    let has_key = |maker: &Provider| {
        let is_set = |name: &str| vars.get(name).is_some();
        is_set(own_key)
            || maker.key_names.iter().any(|name| is_set(name))
            || main.is_some_and(|main| main.url == maker.url)
    };
    let maker = Provider::maker_of(name).filter(|maker| !maker.has_open_models() || has_key(maker));
    maker.unwrap_or_else(Provider::ollama)
}

/// Where a model is called, and how.
struct Endpoint {
    format: ApiFormat,
    dialect: Dialect,
    url: Url,
    is_hosted: bool,
    key_names: &'static [&'static str],
}

impl Endpoint {
    /// The variable to take the key from: the model's own, the main model's at the same address, or
    /// the provider's usual one, whichever is set first.
    fn key_setting<'a>(
        &self,
        vars: &Vars,
        own_key: &'a str,
        main: Option<&'a ModelConfig>,
    ) -> &'a str {
        let main_key = main
            .filter(|main| main.url == self.url)
            .map(|main| main.key_setting.as_str());
        let mut names = [own_key]
            .into_iter()
            .chain(main_key)
            .chain(self.key_names.iter().copied());
        names
            .find(|name| vars.get(name).is_some())
            .unwrap_or(own_key)
    }

    /// The endpoint at the provider's own address.
    fn of(provider: &'static Provider, model: &str) -> Endpoint {
        // OpenAI's models since GPT-5 take tools together with reasoning only through Responses.
        let needs_responses = provider.dialect == Dialect::OpenAi && !predates_reasoning(model);
        Endpoint {
            format: if needs_responses {
                ApiFormat::Responses
            } else {
                provider.format
            },
            dialect: provider.dialect,
            url: provider.url.clone(),
            is_hosted: provider.hosts(&provider.url),
            key_names: &provider.key_names,
        }
    }

    /// The endpoint at an address that was given. One that a known provider owns is spoken to in
    /// that provider's way.
    fn at(url: Url, named: Option<&'static Provider>, model: &str) -> Endpoint {
        // `openai::` is also how people say "any compatible server".
        let named = named.filter(|provider| provider.name != "openai");
        let Some(provider) = named.or_else(|| Provider::at(&url)) else {
            let is_openai =
                Provider::maker_of(model).is_some_and(|maker| maker.dialect == Dialect::OpenAi);
            let dialect = if is_openai {
                Dialect::OpenAi
            } else {
                Dialect::Common
            };
            return Endpoint {
                format: ApiFormat::Completions,
                dialect,
                url,
                is_hosted: false,
                key_names: &[],
            };
        };
        if provider.hosts(&url) {
            let own = Endpoint::of(provider, model);
            return if provider.format == ApiFormat::Completions {
                Endpoint { url, ..own }
            } else {
                own
            };
        }
        let url = if provider.format == ApiFormat::Ollama {
            without_version(url)
        } else {
            url
        };
        Endpoint {
            format: provider.format,
            dialect: provider.dialect,
            url,
            is_hosted: false,
            key_names: &[],
        }
    }
}

/// Whether this is one of OpenAI's models from before those that reason.
pub fn predates_reasoning(model: &str) -> bool {
    let model = model.trim_start_matches("ft:");
    ["gpt-3", "gpt-4", "chatgpt"]
        .iter()
        .any(|prefix| model.starts_with(prefix))
}

/// Ollama's own API is beside its compatible one, and not under it.
fn without_version(mut url: Url) -> Url {
    let path = url
        .path()
        .trim_end_matches("v1/")
        .trim_end_matches("api/")
        .to_owned();
    url.set_path(&path);
    url
}

/// People also paste the bare host, or the address of the chat method itself.
pub(super) fn api_root(mut url: Url) -> Url {
    let path = url.path().trim_end_matches("chat/completions/").to_owned();
    url.set_path(if path == "/" { "/v1/" } else { &path });
    url
}

fn parse_price(value: &str) -> Option<TokenPrice> {
    let value = value.replace('$', "").replace('/', ",");
    let amount = |item: &str| {
        item.parse()
            .ok()
            .filter(|amount| (0.0..1e6).contains(amount))
    };
    let amounts: Vec<f64> = text::items(&value).map(amount).collect::<Option<_>>()?;
    let [input, output] = amounts[..] else {
        return None;
    };
    Some(TokenPrice {
        input,
        output,
        cache_read: input,
        cache_write: input,
    })
}

/// Below 2,048 tokens the instructions and tools alone do not fit.
fn parse_context(value: &str) -> Option<usize> {
    let digits = value.to_lowercase().replace([',', '_', ' '], "");
    let tokens = match digits.strip_suffix('k') {
        Some(thousands) => thousands.parse::<usize>().ok()?.checked_mul(1_000)?,
        None => digits.parse().ok()?,
    };
    (2_048..=100_000_000).contains(&tokens).then_some(tokens)
}
