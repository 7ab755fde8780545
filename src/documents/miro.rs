//! A Miro board as Markdown: each frame is a section, and its items are read row by row. Mind maps
//! and connectors have endpoints of their own, and follow.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use reqwest::Client;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::{DocumentText, text, unreachable};
use crate::{
    config::DocumentsConfig,
    text,
    time::clock::SECOND,
    wording::locale::{Arg, Msg},
};

/// Of fifty items each.
const MAX_PAGES: usize = 200;
const MAX_WAITS: u32 = 2;
const MAX_WAIT: i64 = 60;
/// Items whose centres are this near in height count as one row.
const ROW: f64 = 50.0;
/// Characters of an item's text that name it at a connector's end.
const MAX_LABEL: usize = 100;
const MAX_INDENT: usize = 20;
const MIND_MAP_NODE: &str = "mindmap_node";

pub async fn read(client: &Client, config: &DocumentsConfig, id: &str) -> Result<DocumentText> {
    let token = config
        .miro_token
        .as_ref()
        .ok_or(msg!("document-no-miro"))?
        .expose_secret();
    let board = format!("{}v2/boards/{id}", config.miro_api);
    let title = get(client, token, &board, &[]).await?["name"]
        .as_str()
        .unwrap_or(id)
        .to_owned();
    let mut items = list(client, token, &format!("{board}/items")).await?;
    let connectors = list(client, token, &format!("{board}/connectors")).await?;
    // Miro calls this endpoint experimental, so a board is still read without it.
    let nodes = match list(
        client,
        token,
        &format!(
            "{}v2-experimental/boards/{id}/mindmap_nodes",
            config.miro_api
        ),
    )
    .await
    {
        Err(error) if is_missing(&error) => None,
        nodes => Some(nodes?),
    };
    let has_nodes = items.iter().any(|item| item["type"] == MIND_MAP_NODE);
    items.retain(|item| item["type"] != MIND_MAP_NODE);

    let mind_maps = match &nodes {
        Some(nodes) => outline(nodes),
        None if has_nodes => "Miro did not give their text.".into(),
        None => String::new(),
    };
    let connections = connections(&connectors, items.iter().chain(nodes.iter().flatten()));
    let mut text = written(items);
    for (heading, section) in [("Mind maps", mind_maps), ("Connectors", connections)] {
        if !section.is_empty() {
            text += &format!("\n\n## {heading}\n\n{}", section.trim_end());
        }
    }
    Ok(DocumentText {
        title,
        text: text.trim_start().into(),
    })
}

/// Every page of a collection.
async fn list(client: &Client, token: &str, url: &str) -> Result<Vec<Value>> {
    let mut entries = Vec::new();
    let mut cursor: Option<String> = None;
    for _ in 0..MAX_PAGES {
        let mut query = vec![("limit", "50")];
        query.extend(cursor.as_deref().map(|cursor| ("cursor", cursor)));
        let page = get(client, token, url, &query).await?;
        entries.extend(page["data"].as_array().cloned().unwrap_or_default());
        cursor = page["cursor"]
            .as_str()
            .filter(|cursor| !cursor.is_empty())
            .map(String::from);
        if cursor.is_none() {
            return Ok(entries);
        }
    }
    refuse!(
        "document-many-items",
        limit = Arg::Amount(MAX_PAGES as i64 * 50)
    )
}

fn is_missing(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<Msg>()
        .is_some_and(|why| why.key == "document-no-board")
}

pub async fn try_token(client: &Client, config: &DocumentsConfig) -> Result<()> {
    let token = config
        .miro_token
        .as_ref()
        .ok_or(msg!("document-no-miro"))?
        .expose_secret();
    match get(
        client,
        token,
        &format!("{}v2/boards", config.miro_api),
        &[("limit", "1")],
    )
    .await
    {
        // With no board named, only the token can be at fault.
        Err(error) if is_missing(&error) => {
            refuse!("document-miro-token")
        }
        listed => listed.map(drop),
    }
}

async fn get(client: &Client, token: &str, url: &str, query: &[(&str, &str)]) -> Result<Value> {
    let mut waits = 0;
    loop {
        let response = client
            .get(url)
            .query(query)
            .bearer_auth(token)
            .send()
            .await
            .map_err(unreachable)?;
        match response.status().as_u16() {
            200 => {
                return Ok(serde_json::from_str(&text(response).await?)
                    .map_err(|_| msg!("document-status", status = "200"))?);
            }
            401 => refuse!("document-miro-token"),
            400 | 403 | 404 => refuse!("document-no-board"),
            429 if waits < MAX_WAITS => {
                let reset = response
                    .headers()
                    .get("x-ratelimit-reset")
                    .and_then(|at| at.to_str().ok()?.parse::<i64>().ok());
                tokio::time::sleep(
                    SECOND
                        * reset
                            .map_or(1, |at| at - chrono::Utc::now().timestamp())
                            .clamp(0, MAX_WAIT) as u32,
                )
                .await;
                waits += 1;
            }
            status => refuse!("document-status", status = status.to_string()),
        }
    }
}

fn plain(html: &str) -> String {
    let spaced = html.replace("</p>", " </p>").replace("<br", " <br");
    text::line(&dom_query::Document::fragment(spaced).root().text(), 5_000)
}

fn words(item: &Value) -> String {
    let data = &item["data"];
    let fields = [
        &data["title"],
        &data["content"],
        &data["description"],
        &data["nodeView"]["data"]["content"],
    ];
    let parts = fields.into_iter().filter_map(Value::as_str).map(plain);
    parts
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(": ")
}

/// Mind maps as nested lists. A node whose parent is no node is a root.
fn outline(nodes: &[Value]) -> String {
    let ids: HashSet<&str> = nodes
        .iter()
        .filter_map(|node| node["id"].as_str())
        .collect();
    let mut children: HashMap<Option<&str>, Vec<&Value>> = HashMap::new();
    for node in nodes {
        let parent = node["parent"]["id"].as_str().filter(|id| ids.contains(id));
        children.entry(parent).or_default().push(node);
    }
    let roots = children.remove(&None).unwrap_or_default();
    let mut pending: Vec<(&Value, usize)> = roots.into_iter().rev().map(|root| (root, 0)).collect();
    let mut text = String::new();
    while let Some((node, depth)) = pending.pop() {
        text += &format!("{}- {}\n", "  ".repeat(depth.min(MAX_INDENT)), words(node));
        let below = children.remove(&node["id"].as_str()).unwrap_or_default();
        pending.extend(below.into_iter().rev().map(|child| (child, depth + 1)));
    }
    text
}

/// A line for each connector: its two ends, the way that its arrows point, and its captions.
fn connections<'a>(connectors: &[Value], items: impl Iterator<Item = &'a Value>) -> String {
    let items: HashMap<&str, &Value> = items
        .filter_map(|item| Some((item["id"].as_str()?, item)))
        .collect();
    let label = |end: &Value| {
        let item = end["id"].as_str().and_then(|id| items.get(id));
        item.map(|item| text::line(&words(item), MAX_LABEL))
            .filter(|label| !label.is_empty())
    };
    let mut text = String::new();
    for connector in connectors {
        let start = label(&connector["startItem"]);
        let end = label(&connector["endItem"]);
        let captions = connector["captions"].as_array().into_iter().flatten();
        let captions: Vec<String> = captions
            .filter_map(|caption| caption["content"].as_str())
            .map(plain)
            .collect();
        if start.is_none() && end.is_none() && captions.is_empty() {
            continue;
        }
        let unnamed = "(no text)";
        let arrow = arrow(&connector["style"]);
        text += &format!(
            "- {} {arrow} {}",
            start.as_deref().unwrap_or(unnamed),
            end.as_deref().unwrap_or(unnamed)
        );
        if !captions.is_empty() {
            text += &format!(": {}", captions.join("; "));
        }
        text.push('\n');
    }
    text
}

/// Unless its style says otherwise, a connector has an arrowhead at its end alone.
fn arrow(style: &Value) -> &'static str {
    let points_back = style["startStrokeCap"]
        .as_str()
        .is_some_and(|cap| cap != "none");
    let points_on = style["endStrokeCap"] != "none";
    match (points_back, points_on) {
        (false, true) => "→",
        (true, false) => "←",
        (true, true) => "↔",
        (false, false) => "—",
    }
}

fn written(mut items: Vec<Value>) -> String {
    let place = |item: &Value, axis: &str| item["position"][axis].as_f64().unwrap_or(0.0);
    items.sort_by_cached_key(|item| {
        (
            (place(item, "y") / ROW).round() as i64,
            place(item, "x") as i64,
        )
    });
    let (frames, items): (Vec<&Value>, Vec<&Value>) =
        items.iter().partition(|item| item["type"] == "frame");
    let mut sections: HashMap<Option<&str>, String> = frames
        .iter()
        .map(|frame| (frame["id"].as_str(), format!("\n## {}\n\n", words(frame))))
        .collect();
    for (item, words) in items
        .iter()
        .map(|item| (item, words(item)))
        .filter(|(_, words)| !words.is_empty())
    {
        let frame = Some(item["parent"]["id"].as_str())
            .filter(|frame| sections.contains_key(frame))
            .flatten();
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
