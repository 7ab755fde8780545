//! The content of a page or of JSON as lines, in which order, tokens and clocks make no difference.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::{text, triggers::page};

const MAX_LINES: usize = 5_000;
const MAX_LINE: usize = 2_000;
/// Fields of JSON that differ in every answer.
const FLEETING: &str = "token|csrf|csrftoken|nonce|requestid|traceid|sessionid|timestamp|ts|now|servertime|generated*|took|elapsed*";

/// `exact` is for a part that the person chose, where a hash or a time may be the very thing
/// watched.
pub fn of_lines(lines: impl IntoIterator<Item = String>, exact: bool) -> Vec<String> {
    let lines = lines
        .into_iter()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let lines = lines
        .map(|line| if exact { line } else { steady(&line) })
        .filter(|line| line.contains(char::is_alphanumeric) || exact && !line.is_empty());
    let shortened = |line: String| match line.len() > MAX_LINE {
        true => format!(
            "{}… #{}",
            text::head(&line, MAX_LINE),
            &text::digest(&line)[..8]
        ),
        false => line,
    };
    let mut lines: Vec<String> = lines.map(shortened).collect();
    if lines.len() > MAX_LINES {
        let mut rest = lines.split_off(MAX_LINES);
        rest.sort();
        lines.push(format!("… #{}", &text::digest(&rest.join("\n"))[..8]));
    }
    lines
}

fn steady(line: &str) -> String {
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

/// A line for each field, and for each item of a list.
pub fn of_json(value: &Value, exact: bool) -> Vec<String> {
    fn written(value: &Value, exact: bool) -> String {
        let mut parts: Vec<String> = match value {
            Value::String(text) => return text.clone(),
            Value::Array(items) => items.iter().map(|item| written(item, exact)).collect(),
            Value::Object(_) => fields(value, exact)
                .map(|(name, value)| format!("{name}: {}", written(value, exact)))
                .collect(),
            other => return other.to_string(),
        };
        parts.sort();
        format!("{{{}}}", parts.join(", "))
    }
    fn fields(value: &Value, exact: bool) -> impl Iterator<Item = (&String, &Value)> {
        value
            .as_object()
            .into_iter()
            .flatten()
            .filter(move |(name, _)| {
                exact || !text::matches_any(FLEETING, &name.to_lowercase().replace(['_', '-'], ""))
            })
    }
    fn walk(value: &Value, path: &str, exact: bool, lines: &mut Vec<String>) {
        let line = |value| {
            format!("{path}: {}", written(value, exact))
                .trim_start_matches(['.', ':', ' '])
                .to_owned()
        };
        match value {
            Value::Object(_) => fields(value, exact).for_each(|(name, value)| {
                walk(
                    value,
                    &format!("{path}.{}", text::head(name, 60)),
                    exact,
                    lines,
                )
            }),
            Value::Array(items) => lines.extend(items.iter().map(line)),
            _ => lines.push(line(value)),
        }
    }
    let mut lines = Vec::new();
    walk(value, "", exact, &mut lines);
    lines
}

/// The lines of `these` that `those` lack, or have fewer of.
pub fn only_in<'a>(these: &'a [String], those: &[String]) -> Vec<&'a str> {
    let mut spare = HashMap::<&str, i64>::new();
    those
        .iter()
        .for_each(|line| *spare.entry(line).or_default() += 1);
    let is_extra = |line: &&str| {
        spare
            .get_mut(line as &str)
            .is_none_or(|count| std::mem::replace(count, *count - 1) <= 0)
    };
    these.iter().map(String::as_str).filter(is_extra).collect()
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
    [plain(line), plain(&line.replace(page::SEAM, ""))]
        .iter()
        .any(|line| {
            line.match_indices(&wanted).any(|(at, _)| {
                let runs_in = line[..at].ends_with(char::is_alphanumeric)
                    && wanted.starts_with(char::is_alphanumeric);
                let runs_on = [
                    wanted.chars().next_back(),
                    line[at + wanted.len()..].chars().next(),
                ]
                .iter()
                .all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()));
                !runs_in && !runs_on
            })
        })
}

/// JSON that only says that the request failed.
pub fn is_error(json: &Value) -> bool {
    let says = |name| {
        json.get(name).is_some_and(|error: &Value| {
            ![json!(null), json!(false), json!(0), json!(""), json!([])].contains(error)
        })
    };
    json.as_object().is_some_and(|fields| fields.len() <= 4) && (says("error") || says("errors"))
}
