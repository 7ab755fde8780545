//! Markdown as HTML. Markup in it stays text, only the project's own images are loaded, and a link leads to the web or
//! to an item.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use url::Url;

use super::view;
use crate::{hub::Hub, ids::ItemId, knowledge::links};

pub fn html(hub: &Hub, markdown: &str) -> String {
    html_with(hub, markdown, |item| view::path(hub, &item.page()))
}

/// A link to an item leads to its `address`.
pub fn html_with(hub: &Hub, markdown: &str, address: impl Fn(ItemId) -> String) -> String {
    let root = view::path(hub, "");
    let mut open = Vec::new();
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
            .filter_map(|event| match event {
                Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
                Event::Start(Tag::Image { link_type, dest_url, id, title })
                    if let Some((file, _)) = links::target(&dest_url) =>
                {
                    open.push(Some(TagEnd::Image));
                    Some(Event::Start(Tag::Image {
                        link_type,
                        dest_url: format!("{root}files/{file}").into(),
                        id,
                        title,
                    }))
                }
                Event::SoftBreak => Some(Event::HardBreak),
                Event::Start(
                    Tag::Link { link_type, dest_url, id, .. } | Tag::Image { link_type, dest_url, id, .. },
                ) => {
                    let web = Url::parse(&dest_url)
                        .ok()
                        .filter(|url| matches!(url.scheme(), "http" | "https"))
                        .map(|_| dest_url.to_string());
                    let leads_to = links::target(&dest_url).map(|(item, _)| address(item)).or(web);
                    open.push(leads_to.as_ref().map(|_| TagEnd::Link));
                    Some(Event::Start(Tag::Link { link_type, title: dest_url, dest_url: leads_to?.into(), id }))
                }
                Event::End(TagEnd::Link | TagEnd::Image) => open.pop()?.map(Event::End),
                event => Some(event),
            });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
