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
    /// Mini Apps sign the person in with one tap, which takes HTTPS and a private chat.
    MiniApps(&'a Url),
    Buttons(&'a Url),
    Text(&'a Url),
}

impl<'a> LinkStyle<'a> {
    pub fn best(address: &'a Url, place: ChatAddress) -> LinkStyle<'a> {
        if address.domain().is_some_and(|name| !name.contains('.')) {
            LinkStyle::Text(address)
        } else if address.scheme() == "https" && !place.is_group() {
            LinkStyle::MiniApps(address)
        } else {
            LinkStyle::Buttons(address)
        }
    }

    fn address(self) -> &'a Url {
        match self {
            LinkStyle::MiniApps(url) | LinkStyle::Buttons(url) | LinkStyle::Text(url) => url,
        }
    }

    pub fn plainer(self) -> Option<LinkStyle<'a>> {
        match self {
            LinkStyle::MiniApps(address) => Some(LinkStyle::Buttons(address)),
            LinkStyle::Buttons(address) => Some(LinkStyle::Text(address)),
            LinkStyle::Text(_) => None,
        }
    }

    /// `None` for a link that cannot be a button.
    fn render_button(self, button: &Button, id: MessageId) -> Option<InlineKeyboardButton> {
        let Some(link) = button.link() else {
            let data = format!("{id}:{}", button.key());
            return Some(InlineKeyboardButton::callback(&button.label, data));
        };
        match self {
            LinkStyle::MiniApps(address) => {
                let url = address.join(&link.web_page).ok()?;
                Some(InlineKeyboardButton::web_app(
                    &button.label,
                    WebAppInfo { url },
                ))
            }
            LinkStyle::Buttons(address) => {
                let url = address.join(&link.web_page).ok()?;
                Some(InlineKeyboardButton::url(&button.label, url))
            }
            LinkStyle::Text(_) => None,
        }
    }
}

/// The messages that show a card. There is at least one, and the buttons go under the last.
pub fn parts(card: &Card, id: MessageId, links: Option<LinkStyle>) -> Vec<MessagePart> {
    let mut card = card.clone();
    if let Some(LinkStyle::Text(address)) = links
        && let Some(link) = card.buttons.iter().flatten().find_map(Button::link)
    {
        let url = format!("{address}{}", link.web_page);
        card = card.paragraph(msg!("reach-link-as-text", link = url).markdown(link.language));
    }
    let mut parts: Vec<MessagePart> = split_text(&card, links.map(LinkStyle::address))
        .into_iter()
        .map(|rich| MessagePart {
            rich,
            keyboard: None,
        })
        .collect();
    if let Some(last) = parts.last_mut() {
        last.keyboard = links.and_then(|links| keyboard(&card, id, links));
    }
    parts
}

/// Markdown that would show nothing is shown as it is written, and an empty card as an ellipsis.
fn split_text(card: &Card, hub: Option<&Url>) -> Vec<RichText> {
    let literal = |text: &str| RichText {
        text: text.into(),
        spans: Vec::new(),
    };
    let units = if card.file.is_some() {
        super::upload::MAX_CAPTION
    } else {
        MAX_UNITS
    };
    let mut texts = RichText::with_pages(&card.markdown, hub).split(units, MAX_ENTITIES);
    if texts.is_empty() {
        texts = literal(&card.markdown).split(units, MAX_ENTITIES);
    }
    if texts.is_empty() {
        texts.push(literal("…"));
    }
    texts
}

fn keyboard(card: &Card, id: MessageId, links: LinkStyle) -> Option<InlineKeyboardMarkup> {
    let mut rows = Vec::new();
    for row in &card.buttons {
        let buttons: Vec<_> = row
            .iter()
            .filter_map(|button| links.render_button(button, id))
            .collect();
        if !buttons.is_empty() {
            rows.push(buttons);
        }
    }
    (!rows.is_empty()).then(|| InlineKeyboardMarkup::new(rows))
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

    /// The part with no formatting, and its links written out if there is room.
    pub fn plain(&self) -> MessagePart {
        let mut text = self.rich.plain();
        if text.encode_utf16().count() > MAX_UNITS {
            text = self.rich.text.clone();
        }
        MessagePart {
            rich: RichText {
                text,
                spans: Vec::new(),
            },
            keyboard: self.keyboard.clone(),
        }
    }

    /// A hash that differs when what the person would see differs.
    pub fn digest(&self) -> String {
        let seen = serde_json::json!([self.rich.text, self.entities(), self.keyboard]);
        text::digest(&seen.to_string())[..16].into()
    }
}
