//! Web search through SearXNG or Brave. The operator chose the endpoint, so the guard does not apply.

use anyhow::Result;
use secrecy::ExposeSecret;
use serde::Deserialize;

use super::{Fetcher, LONGEST, body, failure};
use crate::{config::Search, text};

const MOST_HITS: usize = 8;

#[derive(Deserialize)]
pub struct Hit {
    #[serde(default)]
    pub title: String,
    pub url: String,
    #[serde(default, alias = "description")]
    pub content: Option<String>,
}

/// SearXNG lists results at the top, and Brave under `web`.
#[derive(Deserialize)]
struct Found {
    #[serde(default)]
    results: Vec<Hit>,
    web: Option<Box<Found>>,
}

impl Fetcher {
    pub async fn search(&self, service: &Search, query: &str) -> Result<Vec<Hit>> {
        let client = self.trusting().await?;
        let query = query.split_whitespace().take(50).collect::<Vec<_>>().join(" ");
        let query = text::head(&query, 400);
        let (root, request) = match service {
            Search::Searxng(root) => {
                (root, client.get(root.join("search")?).query(&[("q", query), ("format", "json")]))
            }
            Search::Brave { api, key } => {
                let request = client.get(api.join("res/v1/web/search")?);
                let request = request.query(&[("q", query), ("text_decorations", "false")]);
                (api, request.header("X-Subscription-Token", key.expose_secret()))
            }
        };
        let response = request.timeout(LONGEST).send().await.map_err(|error| failure(root, &error))?;
        let status = response.status();
        match serde_json::from_slice::<Found>(&body(response).await?) {
            Ok(found) if status.is_success() => {
                Ok(found.web.map_or(found.results, |web| web.results).into_iter().take(MOST_HITS).collect())
            }
            _ => refuse!("search-failed", searxng = matches!(service, Search::Searxng(_)), status = status.to_string()),
        }
    }
}
