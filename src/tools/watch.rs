use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Caller,
    tool::{ChangeContent, Record},
};
use crate::{fetch, run::ToolOutcome, store::Tx, triggers::watch};

/// Watch a page, JSON or feed. The hub reads it now, and shows the person what it found or why it cannot.
#[derive(Deserialize, JsonSchema)]
pub struct WatchTool {
    url: String,
    /// "below 500", "above 2", "price", "in stock", "appears: text", "disappears: text", "new items", or free text for a
    /// model to judge. It may start with a `CSS selector` or `$.json.path` in backticks. Leave it out for any change.
    condition: Option<String>,
    /// "every 15 minutes". The default is hourly.
    when: Option<String>,
}

/// A condition of a few words has no room for an instruction, so only the address counts.
pub fn content(arguments: &serde_json::Value) -> ChangeContent<'_> {
    let condition = arguments["condition"].as_str().unwrap_or_default();
    let is_short = condition.split_whitespace().count() <= 4 && condition.len() <= 60;
    arguments["url"]
        .as_str()
        .filter(|_| is_short)
        .map_or(ChangeContent::Unknown, ChangeContent::Address)
}

impl Record for WatchTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let words = format!(
            "{} {}",
            fetch::address(&self.url)?,
            self.condition.unwrap_or_default()
        );
        let (watch, schedule) = watch::WatchRequest::read(&words, None, caller.now(tx))?;
        let schedule = caller
            .when(tx, self.when)?
            .map(|(schedule, _)| schedule)
            .or(schedule);
        let trigger = watch::create(tx, caller.chat, watch, schedule).await?;
        Ok(caller.stored(tx, &trigger))
    }
}
