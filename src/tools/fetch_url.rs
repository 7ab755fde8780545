use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{Caller, tool::Perform};
use crate::fetch;

/// Read a web page, JSON or feed as text.
#[derive(Deserialize, JsonSchema)]
pub struct FetchUrl {
    url: String,
}

impl FetchUrl {
    /// What the gate judges, and what is then fetched.
    pub fn address(&self) -> Result<Url> {
        fetch::address(&self.url)
    }
}

impl Perform for FetchUrl {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        caller
            .hub
            .fetcher
            .text(&caller.hub.db, self.address()?)
            .await
    }
}
