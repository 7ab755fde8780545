//! Tables, which Telegram lacks: aligned in a code block when that fits a phone, else row by row.

use pulldown_cmark::{Event, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;

use super::{RichText, Style};

/// About as many monospaced characters as a phone shows on a line.
const WIDEST: usize = 42;
const GAP: &str = "  ";

pub(super) fn write<'a>(rich: &mut RichText, events: impl Iterator<Item = Event<'a>>) {
    let rows = rows(events);
    let Some((head, body)) = rows.split_first() else {
        return;
    };
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| cell.width())
            .max()
    };
    let widths: Vec<usize> = (0..head.len()).filter_map(width).collect();
    if widths.iter().map(|width| width + GAP.len()).sum::<usize>() <= WIDEST + GAP.len()
        || body.is_empty()
    {
        let rule: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
        let lines: Vec<String> = [head, &rule]
            .into_iter()
            .chain(body)
            .map(|row| aligned(row, &widths))
            .collect();
        return rich.push_styled(&lines.join("\n"), Style::Block(None));
    }
    for (index, row) in body.iter().enumerate() {
        rich.text.push_str(if index == 0 { "" } else { "\n\n" });
        for (column, (name, cell)) in head.iter().zip(row).enumerate() {
            let line = if name.is_empty() {
                cell.clone()
            } else {
                format!("{name}: {cell}")
            };
            match column {
                0 => rich.push_styled(&line, Style::Bold),
                _ if cell.is_empty() => {}
                _ => rich.text.push_str(&format!("\n{line}")),
            }
        }
    }
}

fn aligned(row: &[String], widths: &[usize]) -> String {
    let cells = row
        .iter()
        .zip(widths)
        .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width()));
    cells.collect::<Vec<_>>().join(GAP).trim_end().into()
}

fn rows<'a>(events: impl Iterator<Item = Event<'a>>) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut cell = String::new();
    let mut link = None;
    for event in events {
        match event {
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => cell.push_str(&text),
            Event::Start(Tag::Link { dest_url, .. }) => link = Some(dest_url),
            Event::End(TagEnd::Link) => {
                let address = link.take().filter(|address| !cell.ends_with(&**address));
                cell.extend(address.map(|address| format!(" ({address})")));
            }
            Event::End(TagEnd::TableCell) => row.push(std::mem::take(&mut cell)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            _ => {}
        }
    }
    rows
}
