//! The content of a page or of JSON as lines, in which order, tokens and clocks make no difference.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::{text, triggers::page};

const MAX_LINES: usize = 5_000;
const MAX_LINE: usize = 2_000;
/// Fields of JSON that differ in every answer.
const FLEETING: &str = "token|csrf|csrftoken|nonce|requestid|traceid|sessionid|timestamp|ts|now|\
    servertime|generated*|took|elapsed*";

/// The lines in the form in which they are compared. `exact` is for a part that the person chose,
/// where a hash or a time may be the very thing watched.
pub fn of_lines(lines: impl IntoIterator<Item = String>, exact: bool) -> Vec<String> {
    let lines = lines
        .into_iter()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let lines = lines
        .map(|line| {
            if exact {
                line
            } else {
                without_fleeting_parts(&line)
            }
        })
        .filter(|line| line.contains(char::is_alphanumeric) || exact && !line.is_empty());

    let mut lines: Vec<String> = lines.map(shortened).collect();
    if lines.len() > MAX_LINES {
        let mut rest = lines.split_off(MAX_LINES);
        rest.sort();
        lines.push(format!("… #{}", &text::digest(&rest.join("\n"))[..8]));
    }
    lines
}

/// The line with an ellipsis in place of each clock, counter and token.
fn without_fleeting_parts(line: &str) -> String {
    let clocks = pattern!(
        r"(?x) (?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T\ ]|[0-9]{2}[./][0-9]{2}[./][0-9]{4},?\ )?[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9:]{4,5})?
        | (?:(?:[0-9]+|[Aa]n?)\ ?)?(?i:seconds?|secs?|minutes?|mins?|hours?|days?|weeks?|months?|[smhdw]|сек[а-я]*|мин[а-я]*|час[а-я]*|д[ен][а-я]*|недел[а-я]+|месяц[а-я]*|ч)\.?\ (?:ago|назад)
        | [Jj]ust\ now | [Тт]олько\ что | (?:[Gg]enerated|[Rr]endered|[Ll]oaded)\ in\ [0-9.,]+
        | [0-9][0-9,.\ ]*[KkMm]?\ (?:views|visitors|online|people\ are|просмотр[а-я]*|онлайн)
        | (?:[Vv]iews|[Vv]isitors|[Oo]nline|[Пп]росмотр[а-я]*|[Оо]нлайн):\ ?[0-9][0-9,.\ ]*[KkMm]?"
    );
    let line = clocks.replace_all(line, "…");
    let is_token = |word: &str| {
        word.len() >= 16
            && word.bytes().filter(u8::is_ascii_digit).count() >= 3
            && word.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    pattern!("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[A-Za-z0-9+=]{16,}")
        .replace_all(&line, |word: &regex::Captures| {
            if is_token(&word[0]) {
                "…".into()
            } else {
                word[0].to_owned()
            }
        })
        .into_owned()
}

/// A line that is too long is cut, and ends in a hash of the whole, so that a change still shows.
fn shortened(line: String) -> String {
    if line.len() <= MAX_LINE {
        return line;
    }
    let digest = text::digest(&line);
    format!("{}… #{}", text::head(&line, MAX_LINE), &digest[..8])
}

/// A line for each field, and for each item of a list.
pub fn of_json(value: &Value, exact: bool) -> Vec<String> {
    let mut lines = Vec::new();
    collect_lines(value, "", exact, &mut lines);
    lines
}

fn collect_lines(value: &Value, path: &str, exact: bool, lines: &mut Vec<String>) {
    let line = |value| {
        let line = format!("{path}: {}", sorted_text(value, exact));
        line.trim_start_matches(['.', ':', ' ']).to_owned()
    };
    match value {
        Value::Object(_) => {
            for (name, field) in lasting_fields(value, exact) {
                let path = format!("{path}.{}", text::head(name, 60));
                collect_lines(field, &path, exact, lines);
            }
        }
        Value::Array(items) => lines.extend(items.iter().map(line)),
        _ => lines.push(line(value)),
    }
}

/// A value as text in which the order of items and fields makes no difference.
fn sorted_text(value: &Value, exact: bool) -> String {
    let mut parts: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(|item| sorted_text(item, exact)).collect(),
        Value::Object(_) => lasting_fields(value, exact)
            .map(|(name, value)| format!("{name}: {}", sorted_text(value, exact)))
            .collect(),
        other => return other.to_string(),
    };
    parts.sort();
    format!("{{{}}}", parts.join(", "))
}

/// An object's fields, without the fleeting ones unless `exact`.
fn lasting_fields(value: &Value, exact: bool) -> impl Iterator<Item = (&String, &Value)> {
    let fields = value.as_object().into_iter().flatten();
    fields.filter(move |(name, _)| {
        exact || !text::matches_any(FLEETING, &name.to_lowercase().replace(['_', '-'], ""))
    })
}

/// The lines of `these` that `those` lack, or have fewer of.
pub fn only_in<'a>(these: &'a [String], those: &[String]) -> Vec<&'a str> {
    let mut unmatched = HashMap::<&str, usize>::new();
    for line in those {
        *unmatched.entry(line).or_default() += 1;
    }
    let mut extra = Vec::new();
    for line in these {
        match unmatched.get_mut(line.as_str()) {
            Some(count) if *count > 0 => *count -= 1,
            _ => extra.push(line.as_str()),
        }
    }
    extra
}

/// Whether a line has these words, as whole words. A Russian one may have another ending.
pub fn mentions(line: &str, wanted: &str) -> bool {
    let plain = |text: &str| {
        text::fold(text)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let wanted = plain(wanted);
    has_whole_words(&plain(line), &wanted)
        || has_whole_words(&plain(&line.replace(page::SEAM, "")), &wanted)
}

fn has_whole_words(line: &str, wanted: &str) -> bool {
    let is_ascii_word = |c: char| c.is_ascii_alphanumeric();
    line.match_indices(wanted).any(|(at, _)| {
        let before = &line[..at];
        let after = &line[at + wanted.len()..];
        let runs_in =
            before.ends_with(char::is_alphanumeric) && wanted.starts_with(char::is_alphanumeric);
        let runs_on = wanted.ends_with(is_ascii_word) && after.starts_with(is_ascii_word);
        !runs_in && !runs_on
    })
}

/// Whether the JSON only says that the request failed.
pub fn is_error(json: &Value) -> bool {
    let says = |name| {
        json.get(name).is_some_and(|error: &Value| {
            ![json!(null), json!(false), json!(0), json!(""), json!([])].contains(error)
        })
    };
    json.as_object().is_some_and(|fields| fields.len() <= 4) && (says("error") || says("errors"))
}
