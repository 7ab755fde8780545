//! The stand-in's side of the Bot API. It refuses what Telegram refuses, in Telegram's words.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{Json, Router, extract, http::StatusCode, routing::post};
use serde_json::{Value, json};

use super::telegram::{BOT, Shared, State, TOKEN};

#[derive(Clone)]
pub struct Refusal {
    code: u16,
    description: String,
    parameters: Value,
}

impl Refusal {
    pub fn new(code: u16, description: &str) -> Refusal {
        Refusal {
            code,
            description: description.into(),
            parameters: json!({}),
        }
    }

    pub fn with(self, parameters: Value) -> Refusal {
        Refusal { parameters, ..self }
    }
}

fn bad(description: &str) -> Refusal {
    Refusal::new(400, &format!("Bad Request: {description}"))
}

fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(bad(otherwise)) }
}

pub(super) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/{bot}/{method}", post(answer))
        .route("/file/{bot}/{path}", axum::routing::get(file))
        .layer(extract::DefaultBodyLimit::disable())
        .with_state(shared)
}

async fn answer(
    extract::State(shared): extract::State<Arc<Shared>>,
    extract::Path((bot, method)): extract::Path<(String, String)>,
    request: extract::Request,
) -> (StatusCode, Json<Value>) {
    let method = method.to_lowercase();
    let fields = fields_of(&shared, request).await;
    shared
        .state
        .lock()
        .calls
        .push((method.clone(), fields.clone()));
    let delay = shared.state.lock().delay;
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
    let outcome = match method.as_str() {
        _ if bot != format!("bot{TOKEN}") => Err(Refusal::new(401, "Unauthorized")),
        "getupdates" => poll(&shared, &fields).await,
        _ => shared.state.lock().call(&method, &fields),
    };
    match outcome {
        Ok(result) => (
            StatusCode::OK,
            Json(json!({ "ok": true, "result": result })),
        ),
        Err(Refusal {
            code,
            description,
            parameters,
        }) => {
            let body = json!({ "ok": false, "error_code": code, "description": description, "parameters": parameters });
            (code.try_into().unwrap(), Json(body))
        }
    }
}

/// A form's caption stands as the text, and its file is put with those that can be downloaded.
async fn fields_of(shared: &Shared, request: extract::Request) -> Value {
    use extract::FromRequest;
    if request.headers()["content-type"] == "application/json" {
        return Json::from_request(request, &()).await.unwrap().0;
    }
    let mut form = extract::Multipart::from_request(request, &())
        .await
        .unwrap();
    let mut fields = json!({});
    while let Some(field) = form.next_field().await.unwrap() {
        let name = field
            .name()
            .unwrap()
            .replace("caption_", "")
            .replace("caption", "text");
        let file = field.file_name().map(String::from);
        let bytes = field.bytes().await.unwrap();
        match file {
            Some(file) => {
                (fields["file_name"], fields["file_id"], fields["file_size"]) = (
                    file.into(),
                    adjutant::testing::security::secrets::token().into(),
                    bytes.len().into(),
                );
                shared
                    .state
                    .lock()
                    .files
                    .insert(fields["file_id"].as_str().unwrap().into(), bytes.into());
            }
            None => {
                fields[&name] = serde_json::from_slice(&bytes)
                    .ok()
                    .filter(|_| name != "text")
                    .unwrap_or(String::from_utf8_lossy(&bytes).into())
            }
        }
    }
    if let Some(media) = fields.get("media").cloned() {
        (fields["text"], fields["entities"]) =
            (media["caption"].clone(), media["caption_entities"].clone());
    }
    fields
}

async fn file(
    extract::State(shared): extract::State<Arc<Shared>>,
    extract::Path((_, path)): extract::Path<(String, String)>,
) -> Vec<u8> {
    shared.state.lock().files[&path].clone()
}

async fn poll(shared: &Shared, fields: &Value) -> Result<Value, Refusal> {
    let began = Instant::now();
    let deadline = began + Duration::from_secs(fields["timeout"].as_u64().unwrap_or(0).min(50));
    {
        let mut state = shared.state.lock();
        state.injected("getupdates", fields)?;
        if state.webhook["url"].is_string() {
            return Err(Refusal::new(
                409,
                "Conflict: can't use getUpdates method while webhook is active",
            ));
        }
        state.polled = Some(began);
        state
            .updates
            .retain(|update| update["update_id"].as_i64() >= fields["offset"].as_i64());
    }
    loop {
        let news = shared.news.notified();
        let updates: Vec<Value> = {
            let mut state = shared.state.lock();
            state.injected("getupdates", fields)?;
            if state.polled != Some(began) {
                return Err(Refusal::new(
                    409,
                    "Conflict: terminated by other getUpdates request",
                ));
            }
            state.updates.iter().take(100).cloned().collect()
        };
        if !updates.is_empty()
            || tokio::time::timeout_at(deadline.into(), news)
                .await
                .is_err()
        {
            return Ok(updates.into());
        }
    }
}

impl State {
    fn injected(&mut self, method: &str, fields: &Value) -> Result<(), Refusal> {
        self.fault
            .as_mut()
            .and_then(|fault| fault(method, fields))
            .map_or(Ok(()), Err)
    }

    fn call(&mut self, method: &str, fields: &Value) -> Result<Value, Refusal> {
        self.injected(method, fields)?;
        check(method, fields).inspect_err(|refusal| {
            self.mistakes
                .push(format!("{}: {fields}", refusal.description))
        })?;
        let chat = fields["chat_id"].as_i64().unwrap_or_default();
        let place = |id: &Value| {
            self.messages
                .iter()
                .position(|shown| shown.chat == chat && *id == shown.id)
        };
        match method {
            "getme" => Ok(
                json!({ "id": BOT, "is_bot": true, "first_name": "Bot", "username": "test_bot" }),
            ),
            "setwebhook" | "deletewebhook" => {
                self.webhook = fields.clone();
                Ok(true.into())
            }
            "getwebhookinfo" => {
                let mut info = self.webhook.clone();
                (info["url"], info["pending_update_count"]) = (
                    info["url"].as_str().unwrap_or("").into(),
                    self.updates.len().into(),
                );
                Ok(info)
            }
            "getfile" => Ok(
                json!({ "file_id": fields["file_id"], "file_unique_id": "u", "file_path": fields["file_id"] }),
            ),
            "createforumtopic" => {
                self.last_id += 1;
                Ok(
                    json!({ "message_thread_id": self.last_id, "name": fields["name"], "icon_color": 1 }),
                )
            }
            "sendmessage" | "senddocument" | "sendphoto" => {
                let reply = &fields["reply_parameters"];
                let may_lack = reply.is_null() || reply["allow_sending_without_reply"] == true;
                require(
                    may_lack || place(&reply["message_id"]).is_some(),
                    "message to be replied not found",
                )?;
                Ok(self.add(chat, true, fields.clone()).as_message())
            }
            "editmessagetext" | "editmessagemedia" => {
                let at = place(&fields["message_id"]).ok_or(bad("message to edit not found"))?;
                let shown = &mut self.messages[at];
                let content = ["text", "entities", "reply_markup", "file_id", "file_name"];
                require(
                    shown.fields["file_id"].is_null() || !fields["file_id"].is_null(),
                    "there is no text in the message to edit",
                )?;
                require(shown.by_bot, "message can't be edited")?;
                require(
                    content
                        .iter()
                        .any(|name| shown.fields[name] != fields[name]),
                    "message is not modified",
                )?;
                content
                    .iter()
                    .for_each(|name| shown.fields[name] = fields[name].clone());
                (shown.text, shown.edits) =
                    (fields["text"].as_str().unwrap().into(), shown.edits + 1);
                Ok(shown.as_message())
            }
            "deletemessage" => {
                let at = place(&fields["message_id"]).ok_or(bad("message to delete not found"))?;
                self.messages.remove(at);
                Ok(true.into())
            }
            "answercallbackquery" => {
                let id = fields["callback_query_id"].as_str().unwrap().into();
                self.alerts
                    .insert(id, fields["text"].as_str().map(String::from));
                Ok(true.into())
            }
            _ => Ok(true.into()),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn length(text: &Value) -> usize {
    text.as_str().unwrap_or_default().chars().count()
}

/// The error is why Telegram would refuse to send this message.
pub fn would_take(message: &Value) -> Result<(), String> {
    check("sendmessage", message).map_err(|refusal| refusal.description)
}

/// What is wrong with a call whatever the state of the chat.
fn check(method: &str, fields: &Value) -> Result<(), Refusal> {
    require(fields["message_thread_id"] != 1, "message thread not found")?;
    match method {
        "setwebhook" => {
            let secret = fields["secret_token"].as_str().unwrap_or_default();
            let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
            require(
                secret.len() <= 256 && secret.chars().all(is_allowed),
                "secret token contains unallowed characters",
            )
        }
        "getwebhookinfo" | "pinchatmessage" | "unpinchatmessage" | "getme" | "getfile"
        | "deletewebhook" | "deletemessage" | "sendchataction" => Ok(()),
        "sendmessage" | "editmessagetext" => check_text(fields),
        "senddocument" | "sendphoto" | "editmessagemedia" => {
            require(
                (1..=50 << 20).contains(&fields["file_size"].as_i64().unwrap()),
                "file must be non-empty",
            )?;
            require(
                length(&fields["text"]) <= 1_024,
                "message caption is too long",
            )?;
            check_text(fields)
        }
        "createforumtopic" => require(
            (1..=128).contains(&length(&fields["name"])),
            "TOPIC_TITLE_EMPTY",
        ),
        "sendmessagedraft" => {
            require(
                fields["chat_id"].as_i64() > Some(0) && fields["draft_id"] != 0,
                "TEXTDRAFT_PEER_INVALID",
            )?;
            check_text(fields)
        }
        "answercallbackquery" => require(length(&fields["text"]) <= 200, "MESSAGE_TOO_LONG"),
        "setmycommands" => items(&fields["commands"]).try_for_each(|command| {
            let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
            require(
                command["command"].as_str().unwrap().chars().all(is_plain),
                "BOT_COMMAND_INVALID",
            )?;
            require(
                (1..=256).contains(&length(&command["description"])),
                "command description must be non-empty",
            )
        }),
        _ => Err(Refusal::new(404, "Not Found")),
    }
}

fn is_linkable(url: &str) -> bool {
    url::Url::parse(url)
        .is_ok_and(|url| url.host_str().is_some_and(|host| host.contains(['.', ':'])))
}

fn check_text(fields: &Value) -> Result<(), Refusal> {
    let text = fields["text"].as_str().unwrap_or_default();
    require(!text.trim().is_empty(), "text must be non-empty")?;
    require(text.chars().count() <= 4_096, "message is too long")?;
    let units: Vec<u16> = text.encode_utf16().collect();
    require(
        items(&fields["entities"]).count() <= 100,
        "ENTITIES_TOO_LONG",
    )?;
    for entity in items(&fields["entities"]) {
        let [offset, length] =
            ["offset", "length"].map(|name| entity[name].as_u64().unwrap() as usize);
        let covered = units
            .get(offset..offset + length)
            .ok_or(bad("entity ends after the end of the text"))?;
        require(
            String::from_utf16(covered).is_ok(),
            "entity ends in a middle of a UTF-16 symbol",
        )?;
        require(
            entity["url"].as_str().is_none_or(is_linkable),
            "Wrong HTTP URL",
        )?;
    }
    let keys: Vec<&Value> = items(&fields["reply_markup"]["inline_keyboard"])
        .flat_map(items)
        .collect();
    require(keys.len() <= 100, "reply markup is too long")?;
    keys.iter().try_for_each(|key| {
        require(
            length(&key["text"]) > 0,
            "text buttons are unallowed in the inline keyboard",
        )?;
        match (key["url"].as_str(), key["web_app"]["url"].as_str()) {
            (Some(url), _) => require(
                is_linkable(url),
                &format!("inline keyboard button URL '{url}' is invalid: Wrong HTTP URL"),
            ),
            (_, Some(url)) => require(
                url.starts_with("https://") && fields["chat_id"].as_i64() > Some(0),
                "BUTTON_TYPE_INVALID",
            ),
            _ => require(
                (1..=64).contains(&key["callback_data"].as_str().unwrap_or_default().len()),
                "BUTTON_DATA_INVALID",
            ),
        }
    })
}
