//! One file of an import: what it is called, and its text as Markdown.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    front_matter::{ExportMetadata, FrontMatter},
    paths,
};
use crate::{
    display::rich::RichText,
    knowledge::{ItemContent, ItemKind, MAX_KB, files, item::MAX_TITLE},
    text,
    wording::locale::Msg,
};

/// A file, or a folder that no file stands for.
pub struct ImportEntry {
    /// From the top of the import, with slashes. A folder's ends in one.
    pub path: String,
    pub file: Option<PathBuf>,
    pub title: String,
    pub aliases: Vec<String>,
    pub own: Option<ExportMetadata>,
    pub kind: ItemKind,
    /// The path of the entry that it stands under.
    pub parent: Option<String>,
}

impl ImportEntry {
    pub(super) fn folder(path: String, title: String) -> ImportEntry {
        ImportEntry {
            path,
            file: None,
            title,
            aliases: Vec::new(),
            own: None,
            kind: ItemKind::Page,
            parent: None,
        }
    }

    pub(super) fn of(path: String, file: &Path) -> Result<ImportEntry, Msg> {
        let name = paths::name(&path).to_owned();
        let mut entry = ImportEntry {
            title: name.clone(),
            path,
            file: Some(file.into()),
            aliases: Vec::new(),
            own: None,
            kind: ItemKind::File,
            parent: None,
        };
        if files::is_kept(&name) {
            return read(file, files::MAX_MB << 10, false).map(|_| entry);
        } else if !paths::is_text(&name) {
            return Err(msg!("import-skip-kind"));
        }
        let text = entry.text()?;
        let (front, body) = FrontMatter::split(&text);
        let heading = body
            .trim_start()
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# "))
            .map(|heading| RichText::from_markdown(heading.trim_end_matches(['#', ' '])).text);
        let titles = [
            front.title,
            heading,
            Some(paths::bare(paths::stem(&name)).into()),
            Some(name),
        ];
        entry.title = titles
            .into_iter()
            .flatten()
            .map(|title| text::line(&title, MAX_TITLE))
            .find(|title| !title.is_empty())
            .unwrap_or_default();
        entry.kind = front
            .own
            .as_ref()
            .map(|own| own.kind)
            .filter(|kind| *kind != ItemKind::File)
            .unwrap_or_default();
        Ok(ImportEntry {
            aliases: front.aliases,
            own: front.own,
            ..entry
        })
    }

    /// As Markdown.
    fn text(&self) -> Result<String, Msg> {
        let Some(file) = &self.file else {
            return Ok(String::new());
        };
        // A connected document's copy may be larger than a page.
        let bytes = read(file, MAX_KB as u64 * 8, true)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed || text.contains('\0') {
            return Err(msg!("import-skip-not-text"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if files::extension(&self.path) == "csv" {
            table(&text)
        } else {
            Ok(text)
        }
    }

    /// With its links as they are written, and whether its front matter was broken.
    pub fn doc(&self, home: &Path) -> Result<(ItemContent, bool)> {
        if let Some(file) = self.file.as_ref().filter(|_| self.kind == ItemKind::File) {
            return Ok((
                files::keep(home, &self.title, &read(file, files::MAX_MB << 10, true)?)?,
                false,
            ));
        }
        let text = self.text()?;
        let (front, body) = FrontMatter::split(&text);
        let own = self.own.as_ref();
        let doc = ItemContent {
            kind: self.kind,
            title: self.title.clone(),
            content: body.into(),
            tags: front.tags,
            status: own.and_then(|own| own.status),
            note: own
                .map(|own| text::line(&own.note, 500))
                .unwrap_or_default(),
            extra: front.extra,
            ..ItemContent::default()
        };
        Ok((doc, front.is_broken))
    }
}

/// Checks its size, and reads it if that is `wanted`.
fn read(file: &Path, kibibytes: u64, wanted: bool) -> Result<Vec<u8>, Msg> {
    let unreadable =
        |error: std::io::Error| msg!("import-skip-unreadable", cause = error.to_string());
    match file.metadata().map_err(unreadable)?.len() {
        size if size > kibibytes << 10 => Err(msg!(
            "import-skip-large",
            page = MAX_KB,
            file = files::MAX_MB as i64
        )),
        _ if wanted => std::fs::read(file).map_err(unreadable),
        _ => Ok(Vec::new()),
    }
}

/// A spreadsheet separates by what its header has most of.
fn table(text: &str) -> Result<String, Msg> {
    let text = text.trim_start();
    let header = text.lines().next().unwrap_or_default();
    let (declared, text) = match header.strip_prefix("sep=") {
        Some(separator) => (separator.bytes().next(), &text[header.len()..]),
        None => (None, text),
    };
    let separator = declared.or([b'\t', b';', b',']
        .into_iter()
        .max_by_key(|separator| header.bytes().filter(|byte| byte == separator).count()));
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator.unwrap_or(b','))
        .from_reader(text.as_bytes());
    let mut rows = reader
        .records()
        .collect::<Result<Vec<_>, _>>()
        .map_err(|error| msg!("import-skip-unreadable", cause = error.to_string()))?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let line = |row: &csv::StringRecord, width: usize| {
        let cells = (0..width).map(|at| {
            row.get(at)
                .unwrap_or_default()
                .replace('\n', " ")
                .replace('|', "\\|")
        });
        format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
    };
    let Some((header, rows)) = rows.split_first() else {
        return Ok(String::new());
    };
    Ok(format!(
        "{}|{}\n{}",
        line(header, width),
        " --- |".repeat(width),
        rows.iter()
            .map(|row| line(row, row.len()))
            .collect::<String>()
    ))
}
