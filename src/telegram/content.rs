//! Rewrites a raw message so that whatever it holds is plain text: a rich message, a place, a poll,
//! a selected quote. teloxide knows only some of these, and the rest of the hub needs none of them.

use serde_json::{Value, json};

/// The fields that [`describe`] puts into words. Those that say nothing that can be read get only
/// their label.
const KINDS: [&str; 14] = [
    "rich_message",
    "venue",
    "location",
    "contact",
    "poll",
    "checklist",
    "sticker",
    "dice",
    "animation",
    "story",
    "game",
    "invoice",
    "paid_media",
    "giveaway",
];

pub fn flatten(message: &mut Value) {
    adopt_external_reply(message);
    flatten_content(message);
    let selected = remove_field(message, "quote");
    let Some(replied) = message.get_mut("reply_to_message") else {
        return;
    };
    flatten_content(replied);
    if let Some(words) = selected["text"].as_str() {
        set_text(replied, words.into());
    }
}

/// A reply to a message of another chat becomes a reply to a forward of it.
fn adopt_external_reply(message: &mut Value) {
    let mut external = remove_field(message, "external_reply");
    if !external.is_object() {
        return;
    }
    external["forward_origin"] = remove_field(&mut external, "origin");
    external["message_id"] = 0.into();
    external["date"] = message["date"].clone();
    external["chat"] = message["chat"].clone();
    message["reply_to_message"] = external;
}

fn flatten_content(message: &mut Value) {
    // teloxide takes a null here, but not the absence that the Bot API allows.
    for kind in ["video", "voice", "audio", "document"] {
        if let Some(file) = message.get_mut(kind).and_then(Value::as_object_mut) {
            file.entry("mime_type").or_insert(Value::Null);
        }
    }
    let Some(kind) = KINDS.into_iter().find(|kind| message[*kind].is_object()) else {
        return;
    };
    let mut photos = Vec::new();
    let described = describe(kind, &message[kind], &mut photos);
    let caption = message["caption"]
        .as_str()
        .map(|caption| format!("{caption}\n"))
        .unwrap_or_default();
    // A venue also has a location, and a GIF a document.
    for field in KINDS.into_iter().chain(["document", "caption"]) {
        remove_field(message, field);
    }
    if let Some(photo) = photos.into_iter().next() {
        message["photo"] = photo;
    }
    let links = remove_field(message, "caption_entities");
    set_text(message, caption + described.trim());
    if message["text"].is_string() && links.is_array() {
        message["entities"] = links;
    }
}

/// Replaces the message's text, or its caption if it has a file.
fn set_text(message: &mut Value, text: String) {
    if !message.is_object() {
        return;
    }
    let has_file = ["photo", "document", "video", "audio", "voice"]
        .iter()
        .any(|kind| !message[*kind].is_null());
    for field in ["text", "entities", "caption", "caption_entities"] {
        remove_field(message, field);
    }
    message[if has_file { "caption" } else { "text" }] = text.into();
}

fn remove_field(object: &mut Value, field: &str) -> Value {
    object
        .as_object_mut()
        .and_then(|fields| fields.remove(field))
        .unwrap_or_default()
}

fn describe(kind: &str, content: &Value, photos: &mut Vec<Value>) -> String {
    let words = |field: &str| content[field].as_str().unwrap_or_default();
    match kind {
        "rich_message" => blocks(&content["blocks"], photos),
        "venue" => format!(
            "[Place] {}, {} ({})",
            words("title"),
            words("address"),
            coordinates(&content["location"])
        ),
        "location" => format!("[Location] {}", coordinates(content)),
        "contact" => describe_contact(content),
        "poll" => describe_poll(content),
        "checklist" => describe_checklist(content),
        // A sticker says what its emoji says.
        "sticker" => content["emoji"].as_str().unwrap_or("[Sticker]").into(),
        "dice" => format!("[Dice] {} {}", words("emoji"), content["value"]),
        "animation" => "[A GIF, which cannot be shown]".into(),
        other => format!(
            "[A {}, which cannot be shown] {} {}",
            other.replace('_', " "),
            words("title"),
            words("description")
        ),
    }
}

fn describe_contact(contact: &Value) -> String {
    let field = |name: &str| contact[name].as_str().unwrap_or_default();
    let name = format!("{} {}", field("first_name"), field("last_name"));
    let mut text = format!("[Contact] {}, {}", name.trim(), field("phone_number"));
    let useful = pattern!(r"(?-u)^(\w+\.)?(TEL|EMAIL|ORG|TITLE|ADR|URL|BDAY|NOTE)\b");
    for line in field("vcard").lines().filter(|line| useful.is_match(line)) {
        text.push('\n');
        text.push_str(line);
    }
    text
}

fn describe_poll(poll: &Value) -> String {
    let field = |name: &str| poll[name].as_str().unwrap_or_default();
    let heading = format!("[Poll] {}\n{}", field("question"), field("description"));
    let mut text = heading.trim_end().to_owned();
    for option in items(&poll["options"]) {
        let label = inline(&option["text"]);
        text += &format!("\n- {label} ({} votes)", option["voter_count"]);
    }
    text
}

fn describe_checklist(checklist: &Value) -> String {
    let title = checklist["title"].as_str().unwrap_or_default();
    let mut text = format!("[Checklist] {title}");
    for task in items(&checklist["tasks"]) {
        let completed_at = task["completion_date"].as_i64();
        let is_done = completed_at.is_some_and(|date| date > 0);
        text += &format!("\n- {}{}", tick_box(is_done), inline(&task["text"]));
    }
    text
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn coordinates(location: &Value) -> String {
    format!("{}, {}", location["latitude"], location["longitude"])
}

fn tick_box(is_ticked: bool) -> &'static str {
    if is_ticked { "[x] " } else { "[ ] " }
}

/// A rich message's blocks as light Markdown. A block of a kind that is new still gives its text.
fn blocks(list: &Value, photos: &mut Vec<Value>) -> String {
    let texts: Vec<String> = items(list)
        .map(|one| block(one, photos))
        .filter(|text| !text.is_empty())
        .collect();
    texts.join("\n\n")
}

fn block(block: &Value, photos: &mut Vec<Value>) -> String {
    let text = inline(&block["text"]);
    let body = match block["type"].as_str().unwrap_or_default() {
        "heading" => format!("# {text}"),
        "pre" => crate::display::card::verbatim(&text),
        "list" => items(&block["items"])
            .map(|item| list_item(item, photos))
            .collect::<Vec<_>>()
            .join("\n"),
        "table" => items(&block["cells"])
            .map(table_row)
            .collect::<Vec<_>>()
            .join("\n"),
        "map" => format!("[Location] {}", coordinates(&block["location"])),
        "photo" if photos.is_empty() => {
            photos.push(json!(block["photo"]));
            String::new()
        }
        kind @ ("photo" | "video" | "audio" | "voice_note" | "animation" | "document") => {
            format!("[A {}, which is not shown]", kind.replace('_', " "))
        }
        _ => text,
    };
    let parts = [
        inline(&block["summary"]),
        body,
        inline(&block["expression"]),
        blocks(&block["blocks"], photos),
        inline(&block["buttons"]),
        inline(&block["caption"]),
        inline(&block["credit"]),
    ];
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn list_item(item: &Value, photos: &mut Vec<Value>) -> String {
    let label = item["label"]
        .as_str()
        .filter(|label| !label.is_empty())
        .unwrap_or("-");
    let tick = if item["has_checkbox"] == true {
        tick_box(item["is_checked"] == true)
    } else {
        ""
    };
    format!(
        "{label} {tick}{}",
        blocks(&item["blocks"], photos).replace('\n', "\n  ")
    )
}

fn table_row(cells: &Value) -> String {
    let cells: Vec<String> = items(cells).map(|cell| inline(&cell["text"])).collect();
    format!("| {} |", cells.join(" | "))
}

/// Rich text is a string, a list of pieces, or a style around more of it.
fn inline(text: &Value) -> String {
    match text {
        Value::String(plain) => plain.clone(),
        Value::Array(pieces) => pieces.iter().map(inline).collect(),
        Value::Object(fields) => {
            let inner = ["text", "alternative_text", "expression", "button"]
                .into_iter()
                .find_map(|name| fields.get(name));
            let words = inner.map(inline).unwrap_or_default();
            match text["url"].as_str().filter(|url| *url != words) {
                Some(url) => format!("{words} ({url})"),
                None if text["type"] == "strikethrough" => format!("~~{words}~~"),
                None => words,
            }
        }
        _ => String::new(),
    }
}
