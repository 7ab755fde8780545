//! Sending a card that has a file. teloxide's payloads cannot be sent as a form through
//! [`BotApi::call`].

use reqwest::multipart::{Form, Part as FormPart};

use serde_json::json;

use super::{
    api::{BotApi, BotApiError},
    render::MessagePart,
    send::SendOutcome,
};
use crate::{attention::outbox::OutboxMessage, store::blobs::Blob};

/// In UTF-16 units, as the text's limit is counted.
pub const MAX_CAPTION: usize = 1_024;

impl BotApi {
    /// Makes the message show the file under its caption, by editing `shown` or sending it. Returns
    /// its Telegram id.
    pub(super) async fn put_file(
        &self,
        message: &OutboxMessage,
        part: &MessagePart,
        (blob, bytes): (&Blob, Vec<u8>),
        shown: Option<i64>,
    ) -> Result<i64, BotApiError> {
        let mut place = message.place;
        let mut shown = shown;
        let mut is_photo = blob.picture_type().is_some();
        loop {
            let kind = if is_photo { "photo" } else { "document" };
            let caption = json!({ "caption": part.rich.text, "caption_entities": part.entities() });
            let (method, mut fields) = match shown {
                Some(id) => {
                    let mut media = json!({ "type": kind, "media": format!("attach://{kind}"), "caption": caption["caption"] });
                    media["caption_entities"] = json!(part.entities().unwrap_or_default());
                    (
                        "editMessageMedia",
                        json!({ "message_id": id, "media": media }),
                    )
                }
                None => (
                    if is_photo {
                        "sendPhoto"
                    } else {
                        "sendDocument"
                    },
                    caption,
                ),
            };
            (fields["chat_id"], fields["reply_markup"]) =
                (json!(place.address), json!(part.keyboard));
            if shown.is_none() {
                fields["message_thread_id"] = json!((place.topic != 0).then_some(place.topic));
                fields["disable_notification"] = json!(message.silent);
                fields["reply_parameters"] =
                    json!(message.reply_to.map(
                        |id| json!({ "message_id": id, "allow_sending_without_reply": true })
                    ));
            }
            let given = fields
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null());
            let form = given.fold(Form::new().percent_encode_noop(), |form, (name, value)| {
                form.text(
                    name.clone(),
                    value.as_str().map_or(value.to_string(), Into::into),
                )
            });
            let done = self
                .upload(
                    method,
                    form.part(
                        kind,
                        FormPart::bytes(bytes.clone()).file_name(blob.name.clone()),
                    ),
                )
                .await
                .map(|sent: SendOutcome| sent.message_id);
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
