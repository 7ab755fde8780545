//! Keys that a person has pasted into a chat.

use std::ops::Range;

use anyhow::Result;

use super::Vault;
use crate::{
    security::{
        secrets::{self, Secrets},
        variables::checked_name,
    },
    store::{Tx, ids::PersonId},
    text::stems,
};

/// How the keys of well-known services begin, and the variable that each is usually kept in.
const BEGINNINGS: [(&str, &str); 19] = [
    ("sk-ant-", "ANTHROPIC_API_KEY"),
    ("sk-or-", "OPENROUTER_API_KEY"),
    ("sk-", "OPENAI_API_KEY"),
    ("sk_live_|sk_test_|rk_live_", "STRIPE_API_KEY"),
    ("ghp_|gho_|ghu_|ghs_|github_pat_", "GITHUB_TOKEN"),
    ("glpat-", "GITLAB_TOKEN"),
    ("xoxb-|xoxp-|xapp-", "SLACK_TOKEN"),
    ("AIza", "GOOGLE_API_KEY"),
    ("GOCSPX-", "GOOGLE_CLIENT_SECRET"),
    ("AKIA", "AWS_ACCESS_KEY_ID"),
    ("hf_", "HF_TOKEN"),
    ("ntn_", "NOTION_API_KEY"),
    ("lin_api_", "LINEAR_API_KEY"),
    ("gsk_", "GROQ_API_KEY"),
    ("xai-", "XAI_API_KEY"),
    ("pplx-", "PERPLEXITY_API_KEY"),
    ("tvly-", "TAVILY_API_KEY"),
    ("y0_", "YANDEX_TOKEN"),
    ("npm_", "NPM_TOKEN"),
];

/// Of the keys in one text, the scrubber learns this many.
const MAX_LEARNED: usize = 50;

pub struct PastedKey<'a> {
    pub value: &'a str,
    span: Range<usize>,
    /// The name that was written before it, or else its usual one.
    pub name: String,
}

/// The keys in a text that are known by their form, or by a word such as `API_KEY=` before them.
pub fn keys_in(text: &str) -> Vec<PastedKey<'_>> {
    let mut keys: Vec<PastedKey> = named_keys(text).chain(keys_by_form(text)).collect();
    keys.sort_by_key(|key| key.span.start);
    keys.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    keys
}

/// The text with a mark in the place of each of its `keys`.
pub fn masked(text: &str, keys: &[PastedKey]) -> String {
    let mut rest = String::new();
    let mut done = 0;
    for key in keys {
        rest += &text[done..key.span.start];
        rest += "[secret]";
        done = key.span.end;
    }
    rest + &text[done..]
}

/// For a text that stays where it is, such as a file's. Its keys are also taken out of whatever
/// reads it later.
pub fn without_keys(text: &str, scrubber: &Secrets) -> String {
    let keys = keys_in(text);
    for key in keys.iter().take(MAX_LEARNED) {
        scrubber.learn(key.value);
    }
    scrubber.scrub(&masked(text, &keys))
}

impl<'a> PastedKey<'a> {
    fn new(found: regex::Match<'a>, name: &str) -> PastedKey<'a> {
        PastedKey {
            value: found.as_str(),
            span: found.range(),
            name: name.into(),
        }
    }
}

/// A parameter of an address is left, since the address is of no use without it.
fn named_keys(text: &str) -> impl Iterator<Item = PastedKey<'_>> {
    let named = pattern!(
        r#"(?i-u)(?:^|[\s"'`{(,;-])(?<name>(?:[a-z0-9]{1,30}[_-]){0,5}(?:api)?(?:key|token|secret|password))["']? ?[=:] ?["']?(?<value>[!#-&(-+\--:<-_a-~]{6,})"#
    );
    named.captures_iter(text).filter_map(|found| {
        let value = found.name("value")?;
        let written = checked_name(&found["name"]).ok()?;
        let is_code = pattern!(r"^[$<{%*]|[(\[]|://|^[A-Za-z]+\.[A-Za-z]").is_match(value.as_str());
        let is_password = written.ends_with("PASSWORD")
            && value
                .as_str()
                .contains(|c: char| c.is_ascii_digit() || "@!#$%&*".contains(c));
        let name = usual_name(value.as_str())
            .filter(|_| !written.contains('_'))
            .unwrap_or(&written);
        (!is_code && (is_password || is_random(value.as_str())))
            .then(|| PastedKey::new(value, name))
    })
}

fn keys_by_form(text: &str) -> impl Iterator<Item = PastedKey<'_>> {
    let candidates = pattern!(
        r"(?x)(?<block>-----BEGIN\ [A-Z\ ]*PRIVATE\ KEY-----(?:[A-Za-z0-9+/=:,\s\\]|-[A-Za-z0-9])*-----END\ [A-Z\ ]*PRIVATE\ KEY-----)
        | Bearer\ (?<bearer>[A-Za-z0-9_.~+/=-]{16,})
        | ://[A-Za-z0-9_.%-]+:(?<password>[^\s/@]{4,})@
        | (?<word>(?:[0-9]{8,12}:)?[A-Za-z0-9_-]{20,})"
    );
    candidates.captures_iter(text).filter_map(|found| {
        if let Some(block) = found.name("block") {
            return Some(PastedKey::new(block, "PRIVATE_KEY"));
        }
        if let Some(password) = found.name("password") {
            return Some(PastedKey::new(password, "PASSWORD"));
        }
        let bearer = found.name("bearer");
        let value = bearer.or(found.name("word"))?;
        let before = &text[..value.start()];
        let is_in_path = before.ends_with('/') && !before.ends_with("//");
        let name = usual_name(value.as_str()).or(bearer.map(|_| "API_TOKEN"))?;
        (!is_in_path && is_random(value.as_str())).then(|| PastedKey::new(value, name))
    })
}

fn usual_name(value: &str) -> Option<&'static str> {
    if pattern!("^[0-9]{8,12}:AA[A-Za-z0-9_-]{33}$").is_match(value) {
        return Some("TELEGRAM_TOKEN");
    }
    let mut known = BEGINNINGS
        .iter()
        .filter(|_| value.len() >= 20 && !value.contains(['/', '.', ':']));
    known
        .find(|(beginnings, _)| {
            beginnings
                .split('|')
                .any(|beginning| value.starts_with(beginning))
        })
        .map(|(_, name)| *name)
}

/// A key has a long run of letters and digits, which words joined by hyphens do not.
fn is_random(value: &str) -> bool {
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    let has_both_cases =
        |run: &str| run[1..].contains(char::is_uppercase) && run.contains(char::is_lowercase);
    runs.any(|run| run.len() >= 12 && (run.contains(char::is_numeric) || has_both_cases(run)))
}

/// The password in a message, while one is asked for. Right after the request that is anything but
/// a command or a sentence. Later, it is only what could be nothing else.
pub fn password_in(message: &str, is_just_asked: bool) -> Option<&str> {
    let labelled = pattern!(
        r"(?i)^(?:(?:my|the|app|мой|вот) ){0,2}(?:password|key|token|пароль|ключ|токен)(?:\s?[:=—]\s*(.+)|(?: is| -)? (\S*[0-9_-]\S{2,}|\S{4,}[0-9]))$"
    );
    if let Some(found) = labelled.captures(message) {
        return Some(found.get(1).or(found.get(2))?.as_str());
    }
    if message.contains("://")
        || pattern!(r"^/[A-Za-z_]+[0-9]*(?:@[A-Za-z0-9_]+)?(?:\s|$)|^[\p{L}\s,'’]+\?$")
            .is_match(message)
    {
        return None;
    }
    let words = message.split_whitespace().count();
    let is_prose = stems::of(message).len() < words;
    let is_in_groups =
        !is_prose && pattern!(r"^[A-Za-z]{4}(?:[\s-]+[A-Za-z]{4}){3}$").is_match(message);
    let is_mixed =
        words == 1 && message.contains(char::is_numeric) && message.contains(char::is_alphabetic);
    let is_certain = is_in_groups
        || is_mixed && message.len() >= 8
        || pattern!("^[A-Za-z]{16}$").is_match(message);
    let is_likely = match words {
        1 => is_mixed || message.chars().count() >= 6,
        2 => false,
        _ => !is_prose && pattern!("^[ -~]{12,}$").is_match(message),
    };
    (is_certain || is_just_asked && is_likely).then_some(message)
}

impl Vault {
    /// Keeps a pasted key for a day, and returns the ticket by which it can be named or dropped.
    pub async fn hold(&self, tx: &mut Tx, person: PersonId, value: &str) -> Result<String> {
        let ticket = secrets::token();
        self.scrubber.learn(value);
        self.store(tx, person, &format!("pasted {ticket}"), value)
            .await?;
        Ok(ticket)
    }

    /// Saves a held key under this name or, with none, forgets it.
    pub async fn settle_held(
        &self,
        tx: &mut Tx,
        person: PersonId,
        ticket: &str,
        name: Option<&str>,
    ) -> Result<()> {
        let held = format!("pasted {ticket}");
        let value = self
            .load(tx, person, &held)
            .await?
            .ok_or(msg!("secret-not-held"))?;
        if let Some(name) = name {
            self.set(tx, person, name, &value).await?;
        }
        Vault::remove(tx, person, &held).await
    }
}
