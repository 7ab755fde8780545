//! Text as it was sent, for whoever approves it. Markdown adds emphasis here, and takes no
//! character away.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::markdown;
use crate::text;

/// Spells out what cannot be seen, or reorders what is. The joiners and selectors that make up an
/// emoji stay.
pub fn reveal(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let emoji = pattern!(
        r"[0-9#*]\x{FE0F}\x{20E3}|\p{Extended_Pictographic}[\x{FE0F}\p{Emoji_Modifier}]?(\x{200D}\p{Extended_Pictographic}[\x{FE0F}\p{Emoji_Modifier}]?)*"
    );
    let mut revealed = String::new();
    let mut done = 0;
    for found in emoji.find_iter(&text) {
        revealed += &text::reveal_invisible(&text[done..found.start()]);
        revealed += found.as_str();
        done = found.end();
    }
    revealed + &text::reveal_invisible(&text[done..])
}

/// HTML that numbers each line, so that one which wraps is not taken for two.
pub fn numbered(text: &str) -> String {
    let line = |line| format!("<span class=\"numbered\">{}</span>", escape(line));
    text.split_inclusive('\n').map(line).collect()
}

/// HTML whose text is every character of `source`, in order.
pub fn html(source: &str) -> String {
    let mut html = String::new();
    let mut done = 0;
    // What closes each tag that is open.
    let mut closings: Vec<&str> = Vec::new();
    for (event, range) in Parser::new(source).into_offset_iter() {
        let mut text_up_to = |end: usize| {
            let text = &source[done..end.max(done)];
            done += text.len();
            text
        };
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                html += &escape(text_up_to(range.start));
                let line_end = range.end + usize::from(source[range.end..].starts_with('\n'));
                html += &format!(
                    "<span class=\"lines\">{}</span>",
                    numbered(text_up_to(line_end))
                );
                closings.push("");
            }
            Event::Start(tag) => {
                let (opening, closing) = style(&tag, closings.contains(&"</a>"));
                html += &escape(text_up_to(range.start));
                html += &opening;
                closings.push(closing);
            }
            Event::End(_) => {
                html += &escape(text_up_to(range.end));
                html += closings.pop().unwrap_or_default();
            }
            Event::Code(_) => {
                html += &escape(text_up_to(range.start));
                html += &format!("<code>{}</code>", escape(text_up_to(range.end)));
            }
            _ => {}
        }
    }
    html + &escape(&source[done..])
}

/// A table is hard to read as it was sent, so it is offered formatted as well.
pub fn has_table(source: &str) -> bool {
    Parser::new_ext(source, Options::ENABLE_TABLES)
        .any(|event| matches!(event, Event::Start(Tag::Table(_))))
}

/// The HTML that opens and closes a tag.
fn style(tag: &Tag, is_in_link: bool) -> (String, &'static str) {
    match tag {
        Tag::Strong | Tag::Heading { .. } => ("<strong>".into(), "</strong>"),
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
            if !is_in_link && markdown::leads_out(dest_url) =>
        {
            let address = escape(dest_url).replace('"', "&quot;");
            (format!("<a href=\"{address}\">"), "</a>")
        }
        _ => (String::new(), ""),
    }
}

fn escape(text: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, [Event::Text(reveal(text).into())].into_iter());
    html
}
