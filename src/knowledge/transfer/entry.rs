//! One file of an import: what it is called, and its text as Markdown.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    csv_table,
    front_matter::{ExportMetadata, FrontMatter},
    paths, unreadable,
};
use crate::{
    display::rich::RichText,
    knowledge::{ItemContent, ItemKind, MAX_KB, files, item::MAX_TITLE},
    text,
    wording::locale::Msg,
};

/// A file, or a folder that no file stands for.
pub struct ImportEntry {
    /// Its path from the top of the import, with slashes. A folder's ends in one.
    pub path: String,
    pub file: Option<PathBuf>,
    pub title: String,
    pub aliases: Vec<String>,
    /// What an export wrote in its front matter.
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
        if files::is_attachment(&name) {
            check_size(file, files::MAX_MB << 10)?;
            return Ok(entry);
        }
        if !paths::is_text(&name) {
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

    /// The file's text as Markdown.
    fn text(&self) -> Result<String, Msg> {
        let Some(file) = &self.file else {
            return Ok(String::new());
        };
        // A connected document's copy may be larger than a page.
        let bytes = read(file, MAX_KB as u64 * 8)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed || text.contains('\0') {
            return Err(msg!("import-skip-not-text"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if files::extension(&self.path) == "csv" {
            csv_table::to_markdown(&text)
        } else {
            Ok(text)
        }
    }

    /// The entry as an item, with its links as they are written, and whether its front matter was
    /// broken.
    pub fn doc(&self, home: &Path) -> Result<(ItemContent, bool)> {
        if self.kind == ItemKind::File
            && let Some(file) = &self.file
        {
            let bytes = read(file, files::MAX_MB << 10)?;
            return Ok((files::save(home, &self.title, &bytes)?, false));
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

/// Reads a file, unless it is larger than this.
fn read(file: &Path, max_kb: u64) -> Result<Vec<u8>, Msg> {
    check_size(file, max_kb)?;
    std::fs::read(file).map_err(unreadable)
}

fn check_size(file: &Path, max_kb: u64) -> Result<(), Msg> {
    if file.metadata().map_err(unreadable)?.len() > max_kb << 10 {
        return Err(msg!(
            "import-skip-large",
            page = MAX_KB,
            file = files::MAX_MB as i64
        ));
    }
    Ok(())
}
