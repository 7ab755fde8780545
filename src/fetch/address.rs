//! Web addresses as people and models write them. Whatever judges an address compares parsed
//! values, never spellings.

use anyhow::Result;
use url::{Position, Url};

/// The punctuation that may stand around an address in prose or Markdown.
const OPENERS: [char; 9] = ['(', '[', '{', '\'', '«', '“', '*', '_', ':'];
const CLOSERS: [char; 14] = [
    ')', ']', '}', '\'', '»', '”', '*', '_', '.', ',', ';', ':', '!', '?',
];

/// Parses an address with or without its scheme.
pub fn address(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let has_scheme = pattern!(r"^(?i-u:https?:|[a-z][a-z0-9+.-]*://)").is_match(typed);
    let whole = if has_scheme {
        typed.into()
    } else {
        format!("https://{typed}")
    };
    Ok(Url::parse(&whole).map_err(|_| msg!("fetch-bad-address"))?)
}

/// The address's host and path, for a person to read.
pub fn display_url(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterQuery]
        .trim_end_matches('/')
        .into()
}

/// Whether the text has this very address, and not only a part of it or something that it is a part
/// of.
pub fn appears_in(text: &str, url: &Url) -> bool {
    candidates(text).any(|word| {
        readings(word).any(|written| address(written).is_ok_and(|other| is_same(&other, url)))
    })
}

/// The addresses in a text, without the punctuation around them.
pub fn addresses_in(text: &str) -> Vec<Url> {
    candidates(text)
        .filter_map(|word| address(readings(word).last()?).ok())
        .collect()
}

/// The words that may be addresses.
fn candidates(text: &str) -> impl Iterator<Item = &str> {
    let words = text
        .split(|c: char| c.is_whitespace() || "<>\"`|".contains(c))
        .flat_map(|word| word.split("]("));
    words.filter(|word| word.trim_end_matches(CLOSERS).contains(['.', ':']))
}

/// The word with ever less of its final punctuation. Punctuation at the end of a word may be the
/// sentence's or the address's own.
fn readings(word: &str) -> impl Iterator<Item = &str> {
    let word = word.trim_start_matches(OPENERS);
    std::iter::successors(Some(word), |word| word.strip_suffix(CLOSERS)).take(5)
}

/// Whether the same request would reach the same server. Only the scheme and a final slash may
/// differ.
fn is_same(one: &Url, other: &Url) -> bool {
    let server = |url: &Url| url[Position::BeforeUsername..Position::AfterPort].to_owned();
    server(one) == server(other)
        && one.path().trim_end_matches('/') == other.path().trim_end_matches('/')
        && one.path().len().abs_diff(other.path().len()) <= 1
        && one.query() == other.query()
}
