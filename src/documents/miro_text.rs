//! A Miro board as Markdown: each frame is a section, and its items are read row by row. Mind maps
//! and connectors follow.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::text;

/// Items whose centres are this near in height count as one row.
const ROW: f64 = 50.0;
/// How many characters of an item's text name it at a connector's end.
const MAX_LABEL: usize = 100;
const MAX_INDENT: usize = 20;
const MIND_MAP_NODE: &str = "mindmap_node";

/// `nodes` are those of the board's mind maps, and `None` when Miro did not give them.
pub fn board(mut items: Vec<Value>, connectors: &[Value], nodes: Option<&[Value]>) -> String {
    let has_nodes = items.iter().any(|item| item["type"] == MIND_MAP_NODE);
    items.retain(|item| item["type"] != MIND_MAP_NODE);
    let mind_maps = match nodes {
        Some(nodes) => outline(nodes),
        None if has_nodes => "Miro did not give their text.".into(),
        None => String::new(),
    };
    let connections = connections(connectors, items.iter().chain(nodes.unwrap_or_default()));
    let mut text = frames(items);
    for (heading, section) in [("Mind maps", mind_maps), ("Connectors", connections)] {
        if !section.is_empty() {
            text += &format!("\n\n## {heading}\n\n{}", section.trim_end());
        }
    }
    text.trim_start().into()
}

fn plain_text(html: &str) -> String {
    let spaced = html.replace("</p>", " </p>").replace("<br", " <br");
    text::line(&dom_query::Document::fragment(spaced).root().text(), 5_000)
}

fn item_text(item: &Value) -> String {
    let data = &item["data"];
    let fields = [
        &data["title"],
        &data["content"],
        &data["description"],
        &data["nodeView"]["data"]["content"],
    ];
    let parts = fields.into_iter().filter_map(Value::as_str).map(plain_text);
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
        text += &format!(
            "{}- {}\n",
            "  ".repeat(depth.min(MAX_INDENT)),
            item_text(node)
        );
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
        item.map(|item| text::line(&item_text(item), MAX_LABEL))
            .filter(|label| !label.is_empty())
    };
    let mut text = String::new();
    for connector in connectors {
        let start = label(&connector["startItem"]);
        let end = label(&connector["endItem"]);
        let captions = connector["captions"].as_array().into_iter().flatten();
        let captions: Vec<String> = captions
            .filter_map(|caption| caption["content"].as_str())
            .map(plain_text)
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

/// The items that are in no frame, then a section for each frame.
fn frames(mut items: Vec<Value>) -> String {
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
        .map(|frame| {
            (
                frame["id"].as_str(),
                format!("\n## {}\n\n", item_text(frame)),
            )
        })
        .collect();
    for item in items {
        let text = item_text(item);
        if text.is_empty() {
            continue;
        }
        let parent = item["parent"]["id"].as_str();
        let frame = parent.filter(|_| sections.contains_key(&parent));
        *sections.entry(frame).or_default() += &format!("- {text}\n");
    }
    let mut text = sections.remove(&None).unwrap_or_default();
    for frame in frames {
        text += &sections.remove(&frame["id"].as_str()).unwrap_or_default();
    }
    text.trim().into()
}
