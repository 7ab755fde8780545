//! Reads a folder: which files become items, what each is called, and which stands under which.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    MOST_FILES,
    front_matter::{Front, Own},
    paths,
};
use crate::{
    knowledge::{Doc, Kind, LARGEST_KB, files},
    locale::{Arg, Msg},
    rich::Rich,
    text,
};

const DEEPEST: usize = 20;

/// A file, or a folder that no file stands for.
pub struct Entry {
    /// From the top of the import, with slashes. A folder's ends in one.
    pub path: String,
    pub file: Option<PathBuf>,
    pub title: String,
    pub aliases: Vec<String>,
    pub own: Option<Own>,
    pub kind: Kind,
    /// The path of the entry that it stands under.
    pub parent: Option<String>,
}

/// Parents come before their children.
pub fn scan(top: &Path, skipped: &mut Vec<(String, Msg)>) -> Result<Vec<Entry>> {
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && text::is(".*|__MACOSX|node_modules", &entry.file_name().to_string_lossy())
    };
    let mut entries = Vec::new();
    for (count, found) in
        walkdir::WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry)).enumerate()
    {
        if count > MOST_FILES {
            refuse!("import-many-files", limit = Arg::Amount(MOST_FILES as i64));
        }
        let way = |file: &Path| {
            let inside =
                file.strip_prefix(if top.is_file() { top.parent().unwrap_or(top) } else { top }).unwrap_or(file);
            paths::composed(&inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
        };
        match found {
            Ok(found) if found.file_type().is_dir() => {}
            Ok(found) if !found.file_type().is_file() => skipped.push((way(found.path()), msg!("import-skip-escapes"))),
            Ok(found) if found.depth() > DEEPEST => {
                skipped.push((way(found.path()), msg!("import-skip-deep", limit = DEEPEST)))
            }
            Ok(found) => match Entry::of(way(found.path()), found.path()) {
                Ok(entry) => entries.push(entry),
                Err(why) => skipped.push((way(found.path()), why)),
            },
            Err(error) => skipped
                .push((way(error.path().unwrap_or(top)), msg!("import-skip-unreadable", cause = error.to_string()))),
        }
    }
    // Notion writes each table twice. Links lead to its current view, and `_all` has every row.
    let all: std::collections::HashSet<String> = entries.iter().map(|entry| entry.path.clone()).collect();
    entries
        .retain(|entry| !entry.path.strip_suffix("_all.csv").is_some_and(|stem| all.contains(&format!("{stem}.csv"))));
    let mut namesakes: HashMap<(String, String), usize> = HashMap::new();
    for entry in &entries {
        *namesakes.entry((paths::folder(&entry.path).into(), entry.title.clone())).or_default() += 1;
    }
    for entry in &mut entries {
        let name = paths::stem(paths::name(&entry.path));
        if all.contains(&format!("{}_all.csv", paths::stem(&entry.path))) && entry.path.ends_with(".csv") {
            entry.file = entry.file.as_ref().map(|file| file.with_file_name(format!("{name}_all.csv")));
        }
        // Daily notes all begin with the same heading.
        if entry.own.is_none() && namesakes[&(paths::folder(&entry.path).into(), entry.title.clone())] > 1 {
            entry.title = text::line(paths::bare(name), 200);
        }
    }
    Ok(hang(entries))
}

/// A folder's page is the file of the same name beside it or inside it, its index, or else an empty one.
fn hang(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut pages: HashMap<String, String> = HashMap::new();
    for path in entries.iter().filter(|entry| entry.kind == Kind::Page).map(|entry| &entry.path) {
        pages.entry(text::fold(paths::stem(path))).or_insert(path.clone());
        pages.entry(text::fold(paths::bare(paths::stem(path)))).or_insert(path.clone());
    }
    let page_of = |folder: &str| {
        let names = [
            folder.to_owned(),
            format!("{folder}/{}", paths::name(folder)),
            format!("{folder}/index"),
            format!("{folder}/readme"),
        ];
        names.iter().find_map(|name| pages.get(&text::fold(name)).cloned()).unwrap_or(format!("{folder}/"))
    };
    let (mut folders, mut next) = (std::collections::HashSet::new(), 0);
    while let Some(entry) = entries.get_mut(next) {
        next += 1;
        let mut folder = paths::folder(entry.path.trim_end_matches('/')).to_owned();
        if !folder.is_empty() && page_of(&folder) == entry.path {
            if text::is("index|readme", &text::fold(&entry.title)) {
                entry.title = paths::bare(paths::name(&folder)).into();
            }
            folder = paths::folder(&folder).into();
        }
        if entry.kind == Kind::Page && !folder.is_empty() {
            let parent = entry.parent.insert(page_of(&folder)).clone();
            if parent.ends_with('/') && folders.insert(parent.clone()) {
                let title = paths::bare(paths::name(&folder)).into();
                entries.push(Entry {
                    path: parent,
                    file: None,
                    title,
                    aliases: Vec::new(),
                    own: None,
                    kind: Kind::Page,
                    parent: None,
                });
            }
        }
    }
    let depth = |entry: &Entry| {
        entry.parent.as_ref().map_or(0, |parent| parent.matches('/').count() + 1)
            + entry.path.trim_end_matches('/').matches('/').count()
    };
    entries.sort_by_cached_key(|entry| (entry.kind != Kind::Page, depth(entry)));
    entries
}

impl Entry {
    fn of(path: String, file: &Path) -> Result<Entry, Msg> {
        let name = paths::name(&path).to_owned();
        let mut entry = Entry {
            title: name.clone(),
            path,
            file: Some(file.into()),
            aliases: Vec::new(),
            own: None,
            kind: Kind::File,
            parent: None,
        };
        if files::is_kept(&name) {
            return read(file, files::LARGEST_MB << 10, false).map(|_| entry);
        } else if !paths::is_text(&name) {
            return Err(msg!("import-skip-kind"));
        }
        let text = entry.text()?;
        let (front, body) = Front::split(&text);
        let heading = body
            .trim_start()
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# "))
            .map(|heading| Rich::from_markdown(heading.trim_end_matches(['#', ' '])).text);
        let titles = [front.title, heading, Some(paths::bare(paths::stem(&name)).into()), Some(name)];
        entry.title = titles
            .into_iter()
            .flatten()
            .map(|title| text::line(&title, 200))
            .find(|title| !title.is_empty())
            .unwrap_or_default();
        entry.kind = front.own.as_ref().map(|own| own.kind).filter(|kind| *kind != Kind::File).unwrap_or_default();
        Ok(Entry { aliases: front.aliases, own: front.own, ..entry })
    }

    /// As Markdown.
    fn text(&self) -> Result<String, Msg> {
        let Some(file) = &self.file else { return Ok(String::new()) };
        // A connected document's copy may be larger than a page.
        let bytes = read(file, LARGEST_KB as u64 * 8, true)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed || text.contains('\0') {
            return Err(msg!("import-skip-not-text"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if files::extension(&self.path) == "csv" { table(&text) } else { Ok(text) }
    }

    /// With its links as they are written, and whether its front matter was broken.
    pub fn doc(&self, home: &Path) -> Result<(Doc, bool)> {
        if let Some(file) = self.file.as_ref().filter(|_| self.kind == Kind::File) {
            return Ok((files::keep(home, &self.title, &read(file, files::LARGEST_MB << 10, true)?)?, false));
        }
        let text = self.text()?;
        let ((front, body), own) = (Front::split(&text), self.own.as_ref());
        let doc = Doc {
            kind: self.kind,
            title: self.title.clone(),
            content: body.into(),
            tags: front.tags,
            status: own.and_then(|own| own.status),
            note: own.map(|own| text::line(&own.note, 500)).unwrap_or_default(),
            extra: front.extra,
            ..Doc::default()
        };
        Ok((doc, front.is_broken))
    }
}

/// Checks its size, and reads it if that is `wanted`.
fn read(file: &Path, kibibytes: u64, wanted: bool) -> Result<Vec<u8>, Msg> {
    let unreadable = |error: std::io::Error| msg!("import-skip-unreadable", cause = error.to_string());
    match file.metadata().map_err(unreadable)?.len() {
        size if size > kibibytes << 10 => {
            Err(msg!("import-skip-large", page = LARGEST_KB, file = files::LARGEST_MB as i64))
        }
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
        let cells = (0..width).map(|at| row.get(at).unwrap_or_default().replace('\n', " ").replace('|', "\\|"));
        format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
    };
    let Some((header, rows)) = rows.split_first() else { return Ok(String::new()) };
    Ok(format!(
        "{}|{}\n{}",
        line(header, width),
        " --- |".repeat(width),
        rows.iter().map(|row| line(row, row.len())).collect::<String>()
    ))
}
