//! Web search through SearXNG or Brave. The operator chose the endpoint, so the guard does not
//! apply.

use std::time::Duration;

use anyhow::Result;
use reqwest::{Response, StatusCode};
use secrecy::ExposeSecret;
use serde::Deserialize;

use super::{FETCH_TIMEOUT, Fetcher, explain_failure, read_body};
use crate::{config::SearchConfig, text, time::clock::SECOND};

const MAX_HITS: usize = 8;
const MAX_RETRIES: u32 = 3;
/// A limit that lasts longer is a spent quota.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// One result of a search.
#[derive(Deserialize)]
pub struct WebHit {
    #[serde(default)]
    pub title: String,
    pub url: String,
    #[serde(default, alias = "description")]
    pub content: Option<String>,
}

/// SearXNG lists results at the top, and Brave under `web`.
#[derive(Deserialize)]
struct SearchResponse {
    #[serde(default)]
    results: Vec<WebHit>,
    web: Option<Box<SearchResponse>>,
    /// Each of SearXNG's engines that failed: its name, and why.
    #[serde(default)]
    unresponsive_engines: Vec<Vec<String>>,
}

impl Fetcher {
    pub async fn search(&self, service: &SearchConfig, query: &str) -> Result<Vec<WebHit>> {
        let query = query
            .split_whitespace()
            .take(50)
            .collect::<Vec<_>>()
            .join(" ");
        let query = text::head(&query, 400);
        let is_searxng = matches!(service, SearchConfig::Searxng(_));
        let response = self.ask_with_retries(service, query).await?;
        let status = response.status();
        if status.is_server_error() {
            refuse!("search-down", status = status.to_string());
        }
        let found = match serde_json::from_slice::<SearchResponse>(&read_body(response).await?) {
            Ok(found) if status.is_success() => found,
            _ => refuse!(
                "search-failed",
                searxng = is_searxng,
                status = status.to_string()
            ),
        };
        let hits = found.web.map_or(found.results, |web| web.results);
        if hits.is_empty() && !found.unresponsive_engines.is_empty() {
            let failures: Vec<String> = found
                .unresponsive_engines
                .iter()
                .map(|engine| engine.join(": "))
                .collect();
            refuse!(
                "search-blocked",
                engines = text::line(&failures.join("; "), 300)
            );
        }
        Ok(hits.into_iter().take(MAX_HITS).collect())
    }

    /// Waits out a short rate limit of Brave's. SearXNG's limiter does not pass by waiting.
    async fn ask_with_retries(&self, service: &SearchConfig, query: &str) -> Result<Response> {
        let mut retries = 0;
        loop {
            let response = self.ask(service, query).await?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            let wait = rate_limit_wait(&response);
            if matches!(service, SearchConfig::Searxng(_)) {
                refuse!("search-limiter");
            } else if wait > MAX_WAIT {
                refuse!("search-quota");
            } else if retries == MAX_RETRIES {
                refuse!("search-busy");
            }
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn ask(&self, service: &SearchConfig, query: &str) -> Result<Response> {
        let client = self.trusting_client().await?;
        let (root, request) = match service {
            SearchConfig::Searxng(root) => {
                let request = client.get(root.join("search")?);
                (root, request.query(&[("q", query), ("format", "json")]))
            }
            SearchConfig::Brave { api, key } => {
                let request = client.get(api.join("res/v1/web/search")?);
                let request = request.query(&[("q", query), ("text_decorations", "false")]);
                (
                    api,
                    request.header("X-Subscription-Token", key.expose_secret()),
                )
            }
        };
        let response = request.timeout(FETCH_TIMEOUT).send().await;
        Ok(response.map_err(|error| explain_failure(root, &error))?)
    }
}

/// Brave lists its windows, such as a second and a month, with each one's size, what is left of it
/// and when it starts again. A window of no size has no limit.
fn rate_limit_wait(response: &Response) -> Duration {
    let numbers = |name: &str| -> Vec<u64> {
        let list = response
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default();
        list.split(',')
            .filter_map(|number| number.trim().parse().ok())
            .collect()
    };
    let windows = numbers("x-ratelimit-limit")
        .into_iter()
        .zip(numbers("x-ratelimit-remaining"));
    let spent = windows
        .zip(numbers("x-ratelimit-reset"))
        .filter(|((size, left), _)| *size > 0 && *left == 0);
    spent
        .map(|(_, seconds)| Duration::from_secs(seconds))
        .fold(SECOND, Duration::max)
}
