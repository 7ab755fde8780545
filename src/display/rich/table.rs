//! Tables, which Telegram lacks: aligned in a code block when that fits a phone, else row by row.

use pulldown_cmark::{Event, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;

use super::{RichText, Style};

/// About as many monospaced characters as a phone shows on a line.
const MAX_WIDTH: usize = 42;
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
    let width_with_gaps: usize = widths.iter().map(|width| width + GAP.len()).sum();
    if width_with_gaps <= MAX_WIDTH + GAP.len() || body.is_empty() {
        let rule: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
        let lines: Vec<String> = [head, &rule]
            .into_iter()
            .chain(body)
            .map(|row| aligned(row, &widths))
            .collect();
        rich.push_styled(&lines.join("\n"), Style::Block(None));
    } else {
        write_row_by_row(rich, head, body);
    }
}

/// Each row becomes a paragraph with a line for each cell, the first in bold.
fn write_row_by_row(rich: &mut RichText, head: &[String], body: &[Vec<String>]) {
    for (index, row) in body.iter().enumerate() {
        if index > 0 {
            rich.text.push_str("\n\n");
        }
        for (column, (name, cell)) in head.iter().zip(row).enumerate() {
            let line = if name.is_empty() {
                cell.clone()
            } else {
                format!("{name}: {cell}")
            };
            if column == 0 {
                rich.push_styled(&line, Style::Bold);
            } else if !cell.is_empty() {
                rich.text.push_str(&format!("\n{line}"));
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
                if let Some(address) = link.take()
                    && !cell.ends_with(&*address)
                {
                    cell.push_str(&format!(" ({address})"));
                }
            }
            Event::End(TagEnd::TableCell) => row.push(std::mem::take(&mut cell)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => rows.push(std::mem::take(&mut row)),
            _ => {}
        }
    }
    rows
}
