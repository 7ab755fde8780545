//! The content of a page or of JSON as a set of lines, in which order, tokens and clocks make no difference.

use std::collections::HashSet;

use serde_json::Value;

use crate::text;

const MOST_LINES: usize = 5_000;
const LONGEST_LINE: usize = 2_000;
/// Fields of JSON that differ in every answer.
const FLEETING: &str =
    "token|csrf|csrftoken|nonce|requestid|traceid|sessionid|timestamp|ts|now|servertime|generated*|took|elapsed*";

/// `exact` is for a part that the person chose, where a hash or a time may be the very thing watched.
pub fn of_lines(lines: impl IntoIterator<Item = String>, exact: bool) -> Vec<String> {
    let mut seen = HashSet::new();
    let lines = lines.into_iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let lines = lines.map(|line| if exact { line } else { steady(&line) }).filter(|line| !line.is_empty());
    let shortened = |line: String| match line.len() > LONGEST_LINE {
        true => format!("{}… #{}", text::head(&line, LONGEST_LINE), &text::digest(&line)[..8]),
        false => line,
    };
    let mut lines: Vec<String> = lines.map(shortened).filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > MOST_LINES {
        let mut rest = lines.split_off(MOST_LINES);
        rest.sort();
        lines.push(format!("… #{}", &text::digest(&rest.join("\n"))[..8]));
    }
    lines
}

fn steady(line: &str) -> String {
    let clocks = pattern!(
        r"(?x) (?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T\ ]|[0-9]{2}[./][0-9]{2}[./][0-9]{4},?\ )?[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9:]{4,5})?
        | (?:[0-9]+|[Aa]n?)\ [a-zа-я]+\.?\ (?:ago|назад) | [Jj]ust\ now | [Тт]олько\ что
        | (?:[Gg]enerated|[Rr]endered|[Ll]oaded)\ in\ [0-9.,]+ | [0-9][0-9,.\ ]*\ (?:views|visitors|online|people\ are|просмотр[а-я]*|онлайн)"
    );
    let line = clocks.replace_all(line, "…");
    let is_token = |word: &str| {
        word.len() >= 16
            && word.bytes().filter(u8::is_ascii_digit).count() >= 3
            && word.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    pattern!("[A-Za-z0-9_+=-]{16,}")
        .replace_all(&line, |word: &regex::Captures| if is_token(&word[0]) { "…".into() } else { word[0].to_owned() })
        .into_owned()
}

/// A line for each field, and for each item of a list.
pub fn of_json(value: &Value, exact: bool) -> Vec<String> {
    fn written(value: &Value, exact: bool) -> String {
        let mut parts: Vec<String> = match value {
            Value::String(text) => return text.clone(),
            Value::Array(items) => items.iter().map(|item| written(item, exact)).collect(),
            Value::Object(_) => {
                fields(value, exact).map(|(name, value)| format!("{name}: {}", written(value, exact))).collect()
            }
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
            .filter(move |(name, _)| exact || !text::is(FLEETING, &name.to_lowercase().replace(['_', '-'], "")))
    }
    fn walk(value: &Value, path: &str, exact: bool, lines: &mut Vec<String>) {
        let line = |value| format!("{path}: {}", written(value, exact)).trim_start_matches(['.', ':', ' ']).to_owned();
        match value {
            Value::Object(_) => fields(value, exact)
                .for_each(|(name, value)| walk(value, &format!("{path}.{}", text::head(name, 60)), exact, lines)),
            Value::Array(items) => lines.extend(items.iter().map(line)),
            _ => lines.push(line(value)),
        }
    }
    let mut lines = Vec::new();
    walk(value, "", exact, &mut lines);
    lines
}

/// The lines of `these` that `those` lack.
pub fn only_in<'a>(these: &'a [String], those: &[String]) -> Vec<&'a str> {
    let those: HashSet<&String> = those.iter().collect();
    these.iter().filter(|line| !those.contains(line)).map(String::as_str).collect()
}
