//! What is known about a model: its price and its context size.

use super::Tokens;
use crate::config::{ModelConfig, Price};

/// Name, four prices, context size, and whether the model takes a reasoning effort.
const TABLE: &str = include_str!("../../data/prices.tsv");
const DEFAULT_CONTEXT: usize = 32_768;

#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    pub context: usize,
    /// `None` is unknown, which is never shown as zero.
    pub price: Option<Price>,
    pub reasons: bool,
    /// Whether the table describes this very model, so its context size can be trusted.
    pub listed: bool,
}

impl Profile {
    pub fn of(model: &ModelConfig) -> Profile {
        let local = model.url.as_ref().is_some_and(crate::config::is_loopback);
        let row = listed(&model.name);
        Profile {
            name: model.name.clone(),
            context: model.context.or(row.filter(|_| !local).map(|row| row.1)).unwrap_or(DEFAULT_CONTEXT),
            price: model.price.or(if local { Some(Price::default()) } else { row.map(|row| row.0) }),
            reasons: row.is_some_and(|row| row.2),
            listed: row.is_some() && !local,
        }
    }

    /// In micro-dollars.
    pub fn cost(&self, tokens: Option<Tokens>) -> Option<i64> {
        let price = self.price?;
        let tokens = tokens.or((price == Price::default()).then(Tokens::default))?;
        let cost = tokens.input as f64 * price.input
            + tokens.output as f64 * price.output
            + tokens.cache_read as f64 * price.cache_read
            + tokens.cache_write as f64 * price.cache_write;
        Some(cost.round() as i64)
    }
}

/// Routers write `vendor/model`, and dots where the vendor has dashes.
fn listed(name: &str) -> Option<(Price, usize, bool)> {
    let name = name.rsplit('/').next()?.to_lowercase();
    let row = |name: &str| TABLE.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'));
    let numbers = row(&name).or_else(|| row(&name.replace('.', "-")))?.split('\t').map(|cell| cell.parse().ok());
    let [input, output, cache_read, cache_write, context, reasons] = numbers.collect::<Option<Vec<f64>>>()?[..] else {
        return None;
    };
    Some((Price { input, output, cache_read, cache_write }, context as usize, reasons > 0.0))
}
