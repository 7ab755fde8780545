//! The items of an RSS, Atom or JSON feed, or the headlines that a page links to.

use std::collections::HashSet;

use anyhow::Result;
use dom_query::{Document, NodeRef};
use serde::{Deserialize, Serialize};
use url::Url;

use super::page;
use crate::{fetch::Fetched, text, time::clock::Timestamp};

/// A link with fewer words is a menu entry.
const MIN_WORDS: usize = 4;

/// An entry of a feed, or a headline on a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeedItem {
    pub id: String,
    pub title: String,
    pub url: Url,
    pub published: Option<Timestamp>,
}

/// Feeds are often served under another type, so the start of the body decides.
pub fn is_feed(fetched: &Fetched) -> bool {
    let start = String::from_utf8_lossy(&fetched.body[..fetched.body.len().min(1_024)]);
    pattern!(r"<(rss|feed|rdf:RDF)[ \t\r\n>]|jsonfeed\.org").is_match(&start)
        || ["rss", "atom", "feed"]
            .iter()
            .any(|name| fetched.essence().contains(name))
}

pub fn items(fetched: &Fetched) -> Result<Vec<FeedItem>> {
    if fetched.is_html() && !is_feed(fetched) {
        return headlines(fetched);
    }
    // The parser's own ids for entries that have none may be random.
    let parser = feed_rs::parser::Builder::new()
        .base_uri(Some(&fetched.url))
        .id_generator(|_, _, _| String::new())
        .build();
    let feed = parser
        .parse(&fetched.body[..])
        .map_err(|error| msg!("feed-broken", cause = text::line(&error.to_string(), 100)))?;
    let item = |entry: feed_rs::model::Entry| {
        let page = entry
            .links
            .iter()
            .find(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"))
            .or(entry.links.first());
        let url = page
            .and_then(|link| web_address(&fetched.url, &link.href))
            .unwrap_or(fetched.url.clone());
        let title = entry
            .title
            .or(entry.summary)
            .map(|title| title.content)
            .or(entry.content.and_then(|content| content.body));
        let html = title.unwrap_or(url.to_string());
        let title = text::line(&Document::fragment(text::head(&html, 2_000)).text(), 200);
        let id = if entry.id.is_empty() {
            format!("{url} {title}")
        } else {
            entry.id
        };
        FeedItem {
            id,
            title,
            url,
            published: entry.published.or(entry.updated).map(Timestamp::from),
        }
    };
    Ok(feed.entries.into_iter().map(item).collect())
}

fn headlines(fetched: &Fetched) -> Result<Vec<FeedItem>> {
    let page = page::visible(&fetched.decoded()?)?;
    page::remove_surroundings(&page);
    let item = |link: &NodeRef| {
        let title = page::lines(link)
            .into_iter()
            .find(|line| line.split_whitespace().count() >= MIN_WORDS)?;
        let url = web_address(&fetched.url, &link.attr("href")?)?;
        Some(FeedItem {
            id: plain_address(&url),
            title: text::line(&title, 200),
            url,
            published: None,
        })
    };
    let mut seen = HashSet::new();
    let items: Vec<FeedItem> = page
        .select("a[href]")
        .nodes()
        .iter()
        .filter_map(item)
        .filter(|item| seen.insert(item.id.clone()))
        .collect();
    if items.is_empty() {
        refuse!("feed-none");
    }
    Ok(items)
}

fn web_address(base: &Url, link: &str) -> Option<Url> {
    base.join(link.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() < 2_000)
}

/// What stays the same when one article is linked to from different places.
pub fn plain_address(url: &Url) -> String {
    let query = url
        .query_pairs()
        .filter(|(name, _)| !text::matches_any("utm_*|fbclid|gclid|yclid|ref|from", name));
    let query: String = query
        .map(|(name, value)| format!("&{name}={value}"))
        .collect::<String>()
        .replacen('&', "?", 1);
    format!(
        "{}{}{query}",
        url.authority().trim_start_matches("www."),
        url.path().trim_end_matches('/')
    )
}
