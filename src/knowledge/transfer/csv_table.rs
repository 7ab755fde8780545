//! A spreadsheet's CSV as a Markdown table.

use super::unreadable;
use crate::wording::locale::Msg;

pub fn to_markdown(text: &str) -> Result<String, Msg> {
    let (separator, text) = find_separator(text.trim_start());
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let mut rows = reader
        .records()
        .collect::<Result<Vec<_>, _>>()
        .map_err(unreadable)?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let Some((header, rows)) = rows.split_first() else {
        return Ok(String::new());
    };
    let mut table = table_row(header, width);
    table += &format!("|{}\n", " --- |".repeat(width));
    table.extend(rows.iter().map(|row| table_row(row, row.len())));
    Ok(table)
}

/// The separator that a first line declares, or else the one that the header has most of, and the
/// text without such a declaration.
fn find_separator(text: &str) -> (u8, &str) {
    let header = text.lines().next().unwrap_or_default();
    let count = |separator: &u8| header.bytes().filter(|byte| byte == separator).count();
    let commonest = [b'\t', b';', b',']
        .into_iter()
        .max_by_key(count)
        .unwrap_or(b',');
    match header.strip_prefix("sep=") {
        Some(declared) => {
            let separator = declared.bytes().next().unwrap_or(commonest);
            (separator, &text[header.len()..])
        }
        None => (commonest, text),
    }
}

fn table_row(row: &csv::StringRecord, width: usize) -> String {
    let cells: Vec<String> = (0..width)
        .map(|at| row.get(at).unwrap_or_default())
        .map(|cell| cell.replace('\n', " ").replace('|', "\\|"))
        .collect();
    format!("| {} |\n", cells.join(" | "))
}
