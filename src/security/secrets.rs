//! The hub's own secrets, so that they can be taken out of any text that leaves it.

use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};

/// Shorter values are placeholders such as `none`, and hiding them would mangle ordinary words.
const MIN_SECRET_CHARS: usize = 8;
pub const KEY_PREFIX: &str = "adj_";

/// The values that must never be shown or stored in a text.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Vec<SecretString>>);

impl Secrets {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Secrets {
        let real = values
            .into_iter()
            .filter(|value| value.len() >= MIN_SECRET_CHARS);
        Secrets(Arc::new(real.map(Into::into).collect()))
    }

    pub fn with<'a>(self, values: impl IntoIterator<Item = &'a str>) -> Secrets {
        let more = Secrets::new(values);
        Secrets(Arc::new([&self.0[..], &more.0[..]].concat()))
    }

    /// Replaces each secret in the text. It also takes out the keys and one-time links that the hub
    /// has given out, which it knows only by their form.
    pub fn scrub(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in self.0.iter() {
            text = text.replace(secret.expose_secret(), "[secret]");
        }
        let prefixes = [KEY_PREFIX, "/login/", "?start="];
        if prefixes.iter().any(|prefix| text.contains(prefix)) {
            text = pattern!(r"(adj_|/login/|\?start=)[0-9a-f]{32}")
                .replace_all(&text, "$1[secret]")
                .into_owned();
        }
        text
    }
}

/// 128 random bits as text that fits in a link.
pub fn token() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// A key or a code that is known by its form wherever it turns up.
pub fn key() -> String {
    format!("{KEY_PREFIX}{}", token())
}

/// The random part of an agent's key, if it has the form of one.
pub fn number_of_key(key: &str) -> Option<u128> {
    u128::from_str_radix(key.strip_prefix(KEY_PREFIX)?, 16).ok()
}
