use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::text;

/// Search the web.
#[derive(Deserialize, JsonSchema)]
pub struct WebSearch {
    query: String,
}

impl Perform for WebSearch {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let service = caller
            .hub
            .config
            .search
            .as_ref()
            .context("no search service is set")?;
        let hits = caller
            .hub
            .fetcher
            .search(service, &self.query)
            .await?
            .into_iter();
        let hits = hits.map(|hit| {
            format!(
                "{}\n{}\n{}",
                hit.title,
                hit.url,
                text::line(&hit.content.unwrap_or_default(), 400)
            )
        });
        Ok(hits
            .reduce(|all, hit| all + "\n\n" + &hit)
            .unwrap_or("Nothing was found.".into()))
    }
}
