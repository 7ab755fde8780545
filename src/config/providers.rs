//! The providers that the hub knows by name, from `data/providers.tsv`.

use std::sync::LazyLock;

use url::Url;

use super::is_loopback;

const TABLE: &str = include_str!("../../data/providers.tsv");

static PROVIDERS: LazyLock<Vec<Provider>> = LazyLock::new(|| {
    let rows = TABLE.lines().filter(|line| !line.starts_with('#'));
    rows.map(|row| Provider::from_row(row).expect("a valid row of providers"))
        .collect()
});

/// The shape of a model API's requests and replies.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum ApiFormat {
    Anthropic,
    /// OpenAI's Chat Completions, which most servers speak.
    Completions,
    /// OpenAI's Responses.
    Responses,
    Gemini,
    Ollama,
}

/// How a server departs from the common form of Chat Completions.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Dialect {
    Common,
    OpenAi,
    OpenRouter,
    DeepSeek,
    Groq,
    Mistral,
}

/// A model API with an address of its own.
pub struct Provider {
    pub name: &'static str,
    pub format: ApiFormat,
    pub dialect: Dialect,
    pub url: Url,
    /// The variables that usually hold its key.
    pub key_names: Vec<&'static str>,
    /// How the names of its own models begin.
    prefixes: Vec<&'static str>,
}

impl Provider {
    fn from_row(row: &'static str) -> Option<Provider> {
        let mut cells = row.split('\t');
        let words =
            |cell: Option<&'static str>| cell.unwrap_or_default().split_whitespace().collect();
        Some(Provider {
            name: cells.next()?,
            format: cells.next()?.parse().ok()?,
            dialect: cells.next()?.parse().ok()?,
            url: cells.next()?.parse().ok()?,
            key_names: words(cells.next()),
            prefixes: words(cells.next()),
        })
    }

    /// The provider of this name. Case, spaces, dashes and underscores make no difference.
    pub fn named(name: &str) -> Option<&'static Provider> {
        let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
        PROVIDERS
            .iter()
            .find(|provider| letters(provider.name) == letters(name))
    }

    pub(super) fn ollama() -> &'static Provider {
        Provider::named("ollama").expect("Ollama is listed")
    }

    /// The provider whose own address this is. Ollama is known by its port, on any machine.
    pub(super) fn at(url: &Url) -> Option<&'static Provider> {
        if url.port() == Provider::ollama().url.port() {
            return Some(Provider::ollama());
        }
        PROVIDERS.iter().find(|provider| provider.hosts(url))
    }

    /// The provider that makes the model of this name. A tag after a colon is Ollama's way of
    /// naming.
    pub(super) fn maker_of(model: &str) -> Option<&'static Provider> {
        let model = model.to_lowercase();
        let has_tag = model.contains(':') && !model.starts_with("ft:");
        if has_tag || model.starts_with("gpt-oss") {
            return None;
        }
        PROVIDERS.iter().find(|provider| {
            provider
                .prefixes
                .iter()
                .any(|prefix| model.starts_with(prefix))
        })
    }

    /// Whether this is its own service on the internet.
    pub(super) fn hosts(&self, url: &Url) -> bool {
        !is_loopback(&self.url) && self.url.origin() == url.origin()
    }

    /// Whether its models can also be run at home, under the same names.
    pub(super) fn has_open_models(&self) -> bool {
        self.format == ApiFormat::Completions && self.dialect != Dialect::OpenAi
    }
}
