//! Imports a list of feeds. Each top folder becomes a channel.

use std::collections::BTreeMap;

use anyhow::Result;
use url::Url;

use super::request::ChannelRequest;
use crate::{attention::Chat, fetch, store::Tx, text};

const MAX_CHANNELS: usize = 50;

pub fn is_list(text: &str) -> bool {
    text::head(text, 1_024).contains("<opml")
}

/// Feeds outside any folder go to a channel named after the list.
pub async fn import(tx: &mut Tx, chat: &Chat, list: &str) -> Result<()> {
    let options = roxmltree::ParsingOptions {
        nodes_limit: 50_000,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(list.trim(), options)
        .map_err(|error| msg!("opml-broken", cause = error.to_string()))?;
    let title = document
        .descendants()
        .find(|node| node.has_tag_name("title"))
        .and_then(|title| title.text());
    let mut channels = BTreeMap::<String, Vec<Url>>::new();
    for node in document.descendants() {
        let address = node
            .attributes()
            .find(|attribute| attribute.name().eq_ignore_ascii_case("xmlUrl"));
        let Some(url) = address.and_then(|address| fetch::address(address.value()).ok()) else {
            continue;
        };
        let folder = node
            .ancestors()
            .skip(1)
            .take(20)
            .filter(|node| node.has_tag_name("outline"))
            .last();
        let topic = folder
            .and_then(|folder| folder.attribute("text").or(folder.attribute("title")))
            .or(title);
        channels
            .entry(text::line(topic.unwrap_or_default(), 200))
            .or_default()
            .push(url);
    }
    if !(1..=MAX_CHANNELS).contains(&channels.len()) {
        refuse!("opml-size", limit = MAX_CHANNELS);
    }
    for (topic, sources) in channels {
        let request = ChannelRequest {
            topic,
            sources,
            schedule: None,
        };
        request.apply(tx, chat).await?;
    }
    Ok(())
}
