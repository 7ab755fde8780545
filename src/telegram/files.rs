//! Files that people send. They are downloaded before their batch's transaction is opened.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value;

use super::api::Api;
use crate::{hub::Hub, locale::Msg, team::Person, text, triggers::channel};

const LARGEST_MB: i64 = 1;

/// The OPML files that paired people have sent in private, by their ids. Any other XML is an ordinary file.
pub async fn feed_lists(hub: &Hub, api: &Api, batch: &[Value]) -> Result<HashMap<String, Result<String, Msg>>> {
    let mut lists = HashMap::new();
    for message in batch.iter().map(|update| &update["message"]).filter(|message| message["chat"]["type"] == "private")
    {
        let (document, sender) = (&message["document"], message["from"]["id"].as_i64().unwrap_or_default());
        let name = document["file_name"].as_str().unwrap_or_default().to_lowercase();
        let Some(id) = document["file_id"].as_str().filter(|_| name.ends_with(".opml") || name.ends_with(".xml"))
        else {
            continue;
        };
        if Person::with_telegram(&mut hub.db.read(), sender).await?.is_some() {
            let text = match document["file_size"].as_i64() {
                Some(size) if size > LARGEST_MB << 20 => Err(msg!("file-large", limit = LARGEST_MB)),
                _ => api.download(id).await.map(|bytes| text::from_xml(&bytes)).ok_or(msg!("file-not-downloaded")),
            };
            if name.ends_with(".opml") || text.as_deref().is_ok_and(channel::is_list) {
                lists.insert(id.into(), text);
            }
        }
    }
    Ok(lists)
}
