//! A card as Telegram messages. Formatting goes as entities, so no text is ever parsed as markup.

use teloxide::types::{
    InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity, MessageEntityKind, WebAppInfo,
};
use url::Url;

use crate::{
    attention::ChatAddress,
    display::{
        card::{Button, Card},
        rich::{RichText, Style},
    },
    store::ids::MessageId,
    text,
};

const MAX_UNITS: usize = 4_096;
/// Telegram ignores entities past the hundredth.
const MAX_ENTITIES: usize = 90;

/// One Telegram message.
#[derive(Clone)]
pub struct MessagePart {
    pub rich: RichText,
    pub keyboard: Option<InlineKeyboardMarkup>,
}

/// How the links of a card are shown, from the best way to the one that Telegram cannot refuse.
#[derive(Clone, Copy)]
pub enum LinkStyle<'a> {
    /// They sign the person in with one tap, which takes HTTPS and a private chat.
    MiniApps(&'a Url),
    Buttons(&'a Url),
    Text(&'a Url),
}

impl<'a> LinkStyle<'a> {
    pub fn best(address: &'a Url, place: ChatAddress) -> LinkStyle<'a> {
        match address {
            _ if address.domain().is_some_and(|name| !name.contains('.')) => {
                LinkStyle::Text(address)
            }
            _ if address.scheme() == "https" && !place.is_group() => LinkStyle::MiniApps(address),
            _ => LinkStyle::Buttons(address),
        }
    }

    fn address(self) -> &'a Url {
        let (LinkStyle::MiniApps(address) | LinkStyle::Buttons(address) | LinkStyle::Text(address)) =
            self;
        address
    }

    pub fn plainer(self) -> Option<LinkStyle<'a>> {
        match self {
            LinkStyle::MiniApps(address) => Some(LinkStyle::Buttons(address)),
            LinkStyle::Buttons(address) => Some(LinkStyle::Text(address)),
            LinkStyle::Text(_) => None,
        }
    }

    fn key(self, button: &Button, id: MessageId) -> Option<InlineKeyboardButton> {
        let Some(link) = button.link() else {
            return Some(InlineKeyboardButton::callback(
                &button.label,
                format!("{id}:{}", button.key()),
            ));
        };
        match self {
            LinkStyle::MiniApps(address) => Some(InlineKeyboardButton::web_app(
                &button.label,
                WebAppInfo {
                    url: address.join(&link.web_page).ok()?,
                },
            )),
            LinkStyle::Buttons(address) => Some(InlineKeyboardButton::url(
                &button.label,
                address.join(&link.web_page).ok()?,
            )),
            LinkStyle::Text(_) => None,
        }
    }
}

/// Never empty. The buttons go under the last part.
pub fn parts(card: &Card, id: MessageId, links: Option<LinkStyle>) -> Vec<MessagePart> {
    let mut card = card.clone();
    if let Some((LinkStyle::Text(address), link)) =
        links.zip(card.buttons.iter().flatten().find_map(Button::link))
    {
        card = card.paragraph(
            msg!(
                "reach-link-as-text",
                link = format!("{address}{}", link.web_page)
            )
            .markdown(link.language),
        );
    }
    let literal = |text: &str| RichText {
        text: text.into(),
        spans: Vec::new(),
    };
    let units = if card.file.is_some() {
        super::upload::MAX_CAPTION
    } else {
        MAX_UNITS
    };
    let split =
        |rich: RichText| Some(rich.split(units, MAX_ENTITIES)).filter(|parts| !parts.is_empty());
    let parts = split(RichText::with_pages(
        &card.markdown,
        links.map(LinkStyle::address),
    ))
    .or_else(|| split(literal(&card.markdown)));
    let mut parts: Vec<MessagePart> = parts
        .unwrap_or(vec![literal("…")])
        .into_iter()
        .map(|rich| MessagePart {
            rich,
            keyboard: None,
        })
        .collect();
    let rows = card.buttons.iter().map(|row| {
        row.iter()
            .filter_map(|button| links?.key(button, id))
            .collect::<Vec<_>>()
    });
    let rows: Vec<_> = rows.filter(|row| !row.is_empty()).collect();
    if let Some(last) = parts.last_mut().filter(|_| !rows.is_empty()) {
        last.keyboard = Some(InlineKeyboardMarkup::new(rows));
    }
    parts
}

/// The message and the button that a press names.
pub fn pressed(data: &str) -> Option<(MessageId, String)> {
    let (id, key) = data.split_once(':')?;
    Some((MessageId(id.parse().ok()?), key.into()))
}

impl MessagePart {
    pub fn entities(&self) -> Option<Vec<MessageEntity>> {
        let units = |text: &str| text.encode_utf16().count();
        let entities = self.rich.spans.iter().map(|span| {
            let kind = match &span.style {
                Style::Bold => MessageEntityKind::Bold,
                Style::Italic => MessageEntityKind::Italic,
                Style::Struck => MessageEntityKind::Strikethrough,
                Style::Code => MessageEntityKind::Code,
                Style::Block(language) => MessageEntityKind::Pre {
                    language: language.clone(),
                },
                Style::Quote => MessageEntityKind::Blockquote,
                Style::Link(url) => MessageEntityKind::TextLink { url: url.clone() },
            };
            MessageEntity::new(
                kind,
                units(&self.rich.text[..span.range.start]),
                units(&self.rich.text[span.range.clone()]),
            )
        });
        (!self.rich.spans.is_empty()).then(|| entities.collect())
    }

    /// With no formatting, and its links written out if there is room.
    pub fn plain(&self) -> MessagePart {
        let text = Some(self.rich.plain()).filter(|text| text.encode_utf16().count() <= MAX_UNITS);
        MessagePart {
            rich: RichText {
                text: text.unwrap_or(self.rich.text.clone()),
                spans: Vec::new(),
            },
            keyboard: self.keyboard.clone(),
        }
    }

    /// Differs when what the person would see differs.
    pub fn digest(&self) -> String {
        text::digest(
            &serde_json::json!([self.rich.text, self.entities(), self.keyboard]).to_string(),
        )[..16]
            .into()
    }
}
