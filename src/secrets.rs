//! The hub's own secrets, so that they can be taken out of any text that leaves it.

use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};

/// Shorter values are placeholders such as `none`, and hiding them would mangle ordinary words.
const SHORTEST: usize = 8;

#[derive(Clone, Default)]
pub struct Secrets(Arc<Vec<SecretString>>);

impl Secrets {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Secrets {
        Secrets(Arc::new(values.into_iter().filter(|value| value.len() >= SHORTEST).map(Into::into).collect()))
    }

    pub fn scrub(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret.expose_secret(), "[secret]"))
    }
}

/// 128 random bits as text that fits in a link.
pub fn token() -> String {
    format!("{:032x}", rand::random::<u128>())
}
