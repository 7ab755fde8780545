//! A Miro board as Markdown: each frame is a section, and its items are read row by row.

use std::collections::HashMap;

use anyhow::Result;
use reqwest::Client;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::{Read, text, unreachable};
use crate::{
    clock::SECOND,
    config::Documents,
    locale::{Arg, Msg},
    text,
};

/// Of fifty items each.
const MOST_PAGES: usize = 200;
const MOST_WAITS: u32 = 2;
const LONGEST_WAIT: i64 = 60;
/// Items whose centres are this near in height count as one row.
const ROW: f64 = 50.0;

pub async fn read(client: &Client, config: &Documents, id: &str) -> Result<Read> {
    let token = config.miro_token.as_ref().ok_or(msg!("document-no-miro"))?.expose_secret();
    let board = format!("{}v2/boards/{id}", config.miro_api);
    let title = get(client, token, &board, &[]).await?["name"].as_str().unwrap_or(id).to_owned();
    let (mut items, mut cursor) = (Vec::new(), None::<String>);
    for _ in 0..MOST_PAGES {
        let query: Vec<_> =
            [("limit", "50")].into_iter().chain(cursor.as_deref().map(|cursor| ("cursor", cursor))).collect();
        let page = get(client, token, &format!("{board}/items"), &query).await?;
        items.extend(page["data"].as_array().cloned().unwrap_or_default());
        cursor = page["cursor"].as_str().filter(|cursor| !cursor.is_empty()).map(String::from);
        if cursor.is_none() {
            return Ok(Read { title, text: written(items) });
        }
    }
    refuse!("document-many-items", limit = Arg::Amount(MOST_PAGES as i64 * 50))
}

pub async fn try_token(client: &Client, config: &Documents) -> Result<()> {
    let token = config.miro_token.as_ref().ok_or(msg!("document-no-miro"))?.expose_secret();
    match get(client, token, &format!("{}v2/boards", config.miro_api), &[("limit", "1")]).await {
        // With no board named, only the token can be at fault.
        Err(error) if error.downcast_ref::<Msg>().is_some_and(|why| why.key == "document-no-board") => {
            refuse!("document-miro-token")
        }
        listed => listed.map(drop),
    }
}

async fn get(client: &Client, token: &str, url: &str, query: &[(&str, &str)]) -> Result<Value> {
    let mut waits = 0;
    loop {
        let response = client.get(url).query(query).bearer_auth(token).send().await.map_err(unreachable)?;
        match response.status().as_u16() {
            200 => {
                return Ok(serde_json::from_str(&text(response).await?)
                    .map_err(|_| msg!("document-status", status = "200"))?);
            }
            401 => refuse!("document-miro-token"),
            400 | 403 | 404 => refuse!("document-no-board"),
            429 if waits < MOST_WAITS => {
                let reset =
                    response.headers().get("x-ratelimit-reset").and_then(|at| at.to_str().ok()?.parse::<i64>().ok());
                tokio::time::sleep(
                    SECOND * reset.map_or(1, |at| at - chrono::Utc::now().timestamp()).clamp(0, LONGEST_WAIT) as u32,
                )
                .await;
                waits += 1;
            }
            status => refuse!("document-status", status = status.to_string()),
        }
    }
}

fn words(item: &Value) -> String {
    let parts = ["title", "content", "description"].into_iter().filter_map(|field| item["data"][field].as_str());
    let plain = |html: &str| {
        dom_query::Document::fragment(html.replace("</p>", " </p>").replace("<br", " <br")).root().text().to_string()
    };
    parts.map(|html| text::line(&plain(html), 5_000)).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

fn written(mut items: Vec<Value>) -> String {
    let place = |item: &Value, axis: &str| item["position"][axis].as_f64().unwrap_or(0.0);
    items.sort_by_cached_key(|item| ((place(item, "y") / ROW).round() as i64, place(item, "x") as i64));
    let (frames, items): (Vec<&Value>, Vec<&Value>) = items.iter().partition(|item| item["type"] == "frame");
    let mut sections: HashMap<Option<&str>, String> =
        frames.iter().map(|frame| (frame["id"].as_str(), format!("\n## {}\n\n", words(frame)))).collect();
    for (item, words) in items.iter().map(|item| (item, words(item))).filter(|(_, words)| !words.is_empty()) {
        let frame = Some(item["parent"]["id"].as_str()).filter(|frame| sections.contains_key(frame)).flatten();
        *sections.entry(frame).or_default() += &format!("- {words}\n");
    }
    [None]
        .into_iter()
        .chain(frames.iter().map(|frame| frame["id"].as_str()))
        .filter_map(|frame| sections.remove(&frame))
        .collect::<String>()
        .trim()
        .into()
}
