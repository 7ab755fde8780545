//! Sending a card that has a file. teloxide's payloads cannot be sent as a form through
//! [`BotApi::call`].

use reqwest::multipart::{Form, Part as FormPart};

use serde_json::{Value, json};

use super::{
    api::{BotApi, BotApiError},
    render::MessagePart,
    send::SendOutcome,
};
use crate::{
    attention::{ChatAddress, outbox::OutboxMessage},
    store::blobs::Blob,
};

/// The longest caption, in UTF-16 units.
pub const MAX_CAPTION: usize = 1_024;

impl BotApi {
    /// Makes the message show the file under its caption, by editing `shown` or sending it. Returns
    /// its Telegram id.
    pub(super) async fn put_file(
        &self,
        message: &OutboxMessage,
        part: &MessagePart,
        blob: &Blob,
        bytes: Vec<u8>,
        mut shown: Option<i64>,
    ) -> Result<i64, BotApiError> {
        let mut place = message.place;

        let mut is_photo = blob.picture_type().is_some();
        loop {
            let kind = if is_photo { "photo" } else { "document" };
            let method = match shown {
                Some(_) => "editMessageMedia",
                None if is_photo => "sendPhoto",
                None => "sendDocument",
            };
            let mut fields = match shown {
                Some(id) => edit_fields(part, kind, id),
                None => caption_fields(part),
            };
            fields["chat_id"] = json!(place.address);
            fields["reply_markup"] = json!(part.keyboard);
            if shown.is_none() {
                add_send_options(&mut fields, message, place);
            }
            let file = FormPart::bytes(bytes.clone()).file_name(blob.name.clone());
            let form = text_form(&fields).part(kind, file);
            let sent = self.upload::<SendOutcome>(method, form).await;
            let done = sent.map(|sent| sent.message_id);
            let Err(failure @ BotApiError { code: 400, .. }) = &done else {
                return done;
            };
            match shown {
                Some(id) if failure.says("not modified") => return Ok(id),
                Some(_) => shown = None,
                None if place.topic != 0 && failure.is_about_a_topic() => place.topic = 0,
                // A picture of an odd shape can only go as a document.
                None if is_photo => is_photo = false,
                None => return done,
            }
        }
    }
}

fn caption_fields(part: &MessagePart) -> Value {
    json!({ "caption": part.rich.text, "caption_entities": part.entities() })
}

fn edit_fields(part: &MessagePart, kind: &str, id: i64) -> Value {
    let media = json!({
        "type": kind,
        "media": format!("attach://{kind}"),
        "caption": part.rich.text,
        "caption_entities": part.entities().unwrap_or_default(),
    });
    json!({ "message_id": id, "media": media })
}

fn add_send_options(fields: &mut Value, message: &OutboxMessage, place: ChatAddress) {
    let reply = |id: i64| json!({ "message_id": id, "allow_sending_without_reply": true });
    fields["message_thread_id"] = json!((place.topic != 0).then_some(place.topic));
    fields["disable_notification"] = json!(message.silent);
    fields["reply_parameters"] = json!(message.reply_to.map(reply));
}

/// A form of the fields that are not null. Whatever is not a string goes as JSON.
fn text_form(fields: &Value) -> Form {
    let mut form = Form::new().percent_encode_noop();
    for (name, value) in fields.as_object().into_iter().flatten() {
        match value {
            Value::Null => {}
            Value::String(text) => form = form.text(name.clone(), text.clone()),
            other => form = form.text(name.clone(), other.to_string()),
        }
    }
    form
}
