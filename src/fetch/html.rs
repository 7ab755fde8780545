//! What a reader would see of an HTML page, as Markdown with whole links.

use std::time::{Duration, Instant};

use anyhow::Result;
use dom_query::Document;
use html5ever::{ParseOpts, tendril::TendrilSink};
use url::Url;

const UNSEEN: &str = "script, style, noscript, template, svg, iframe, img, nav, [hidden]";
const MAX_DEPTH: usize = 200;
/// HTML parsing takes quadratic time in the depth of nesting, which is known only afterwards.
const MAX_PARSE: Duration = Duration::from_secs(3);

pub(super) fn declared_charset(body: &[u8]) -> Option<String> {
    let head = Document::from(&*String::from_utf8_lossy(&body[..body.len().min(4_096)]));
    if let Some(charset) = head.select("meta[charset]").attr("charset") {
        return Some(charset.into());
    }
    let meta = head.select("meta[http-equiv='content-type' i]");
    let kind: mime::Mime = meta.attr("content")?.parse().ok()?;
    Some(kind.get_param(mime::CHARSET)?.to_string())
}

pub(super) fn readable(html: &str, base: &Url) -> Result<String> {
    let page = parse(html)?;
    page.select(UNSEEN).remove();
    for link in page.select("a[href]").iter() {
        if let Some(whole) = link.attr("href").and_then(|href| base.join(&href).ok()) {
            link.set_attr("href", whole.as_str());
        }
    }
    let title = page.select_single("title").text();
    let body = page
        .select_single("body")
        .nodes()
        .first()
        .map(|body| body.md(None))
        .unwrap_or_default();
    // The converter escapes punctuation, which would only cost a model tokens.
    let mut body = body.to_string();
    for mark in [".", "!", "(", ")", "-", "+", "#", "_"] {
        body = body.replace(&format!("\\{mark}"), mark);
    }
    if body.trim().is_empty() {
        return Ok(String::new());
    }
    Ok(format!("{}\n\n{}", title.trim(), body.trim()).trim().into())
}

/// Parses a page, and refuses one that is nested too deeply.
pub fn parse(mut html: &str) -> Result<Document> {
    let began = Instant::now();
    let mut parser = html5ever::parse_document(Document::default(), ParseOpts::default());
    while !html.is_empty() {
        let (piece, rest) = html.split_at(html.ceil_char_boundary(4_096));
        parser.process(piece.into());
        html = rest;
        if began.elapsed() > MAX_PARSE {
            refuse!("fetch-deep", limit = MAX_DEPTH);
        }
    }
    let page = parser.finish();
    let mut level = vec![page.root()];
    for _ in 0..MAX_DEPTH {
        level = level.iter().flat_map(|node| node.children()).collect();
    }
    if !level.is_empty() {
        refuse!("fetch-deep", limit = MAX_DEPTH);
    }
    Ok(page)
}
