use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};

/// Read a web page, JSON or feed as text.
#[derive(Deserialize, JsonSchema)]
pub struct FetchUrl {
    url: String,
}

impl Perform for FetchUrl {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        caller.hub.fetcher.text(&caller.hub.db, &self.url).await
    }
}
