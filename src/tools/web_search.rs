//! The `web_search` tool: a query to the configured search service.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CallEvidence, Caller, Perform, Resume, Risk, Tool, ToolSubject};
use crate::{run::Exposure, text};

/// Search the web.
#[derive(Deserialize, JsonSchema)]
pub struct WebSearch {
    query: String,
}

impl Tool for WebSearch {
    const NAME: &str = "web_search";
    const SUBJECT: ToolSubject = ToolSubject::Text("query");
    const RESUME: Resume<Self> = Resume::RETRY;
    const EVIDENCE: Option<CallEvidence> = Some(CallEvidence::KnownAddresses);

    fn is_offered(caller: &Caller) -> bool {
        caller.may_research() && caller.hub.config.search.is_some()
    }

    /// The query goes only to the service that the operator has chosen.
    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::ReadOnly)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::OUTSIDE
    }
}

impl Perform for WebSearch {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let hub = caller.hub;
        let service = hub
            .config
            .search
            .as_ref()
            .context("no search service is set")?;
        let mut hits = Vec::new();
        for hit in hub.fetcher.search(service, &self.query).await? {
            let excerpt = text::line(&hit.content.unwrap_or_default(), 400);
            hits.push(format!("{}\n{}\n{excerpt}", hit.title, hit.url));
        }
        if hits.is_empty() {
            return Ok("Nothing was found.".into());
        }
        Ok(hits.join("\n\n"))
    }
}
