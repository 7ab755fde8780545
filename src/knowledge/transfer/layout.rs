//! Reads a folder: which files become items, and which stands under which.

use std::{collections::HashMap, path::Path};

use anyhow::Result;

use super::{MAX_FILES, entry::ImportEntry, paths};
use crate::{
    knowledge::{ItemKind, item::MAX_TITLE},
    text,
    wording::locale::{Arg, Msg},
};

const MAX_DEPTH: usize = 20;

/// Parents come before their children.
pub fn scan(top: &Path, skipped: &mut Vec<(String, Msg)>) -> Result<Vec<ImportEntry>> {
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && text::matches_any(
                ".*|__MACOSX|node_modules",
                &entry.file_name().to_string_lossy(),
            )
    };
    let mut entries = Vec::new();
    for (count, found) in walkdir::WalkDir::new(top)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_hidden(entry))
        .enumerate()
    {
        if count > MAX_FILES {
            refuse!("import-many-files", limit = Arg::Amount(MAX_FILES as i64));
        }
        let way = |file: &Path| {
            let inside = file
                .strip_prefix(if top.is_file() {
                    top.parent().unwrap_or(top)
                } else {
                    top
                })
                .unwrap_or(file);
            paths::composed(
                &inside
                    .iter()
                    .map(|part| part.to_string_lossy())
                    .collect::<Vec<_>>()
                    .join("/"),
            )
        };
        match found {
            Ok(found) if found.file_type().is_dir() => {}
            Ok(found) if !found.file_type().is_file() => {
                skipped.push((way(found.path()), msg!("import-skip-escapes")))
            }
            Ok(found) if found.depth() > MAX_DEPTH => skipped.push((
                way(found.path()),
                msg!("import-skip-deep", limit = MAX_DEPTH),
            )),
            Ok(found) => match ImportEntry::of(way(found.path()), found.path()) {
                Ok(entry) => entries.push(entry),
                Err(why) => skipped.push((way(found.path()), why)),
            },
            Err(error) => skipped.push((
                way(error.path().unwrap_or(top)),
                msg!("import-skip-unreadable", cause = error.to_string()),
            )),
        }
    }
    // Notion writes each table twice. Links lead to its current view, and `_all` has every row.
    let all: std::collections::HashSet<String> =
        entries.iter().map(|entry| entry.path.clone()).collect();
    entries.retain(|entry| {
        !entry
            .path
            .strip_suffix("_all.csv")
            .is_some_and(|stem| all.contains(&format!("{stem}.csv")))
    });
    let mut namesakes: HashMap<(String, String), usize> = HashMap::new();
    for entry in &entries {
        *namesakes
            .entry((paths::folder(&entry.path).into(), entry.title.clone()))
            .or_default() += 1;
    }
    for entry in &mut entries {
        let name = paths::stem(paths::name(&entry.path));
        if all.contains(&format!("{}_all.csv", paths::stem(&entry.path)))
            && entry.path.ends_with(".csv")
        {
            entry.file = entry
                .file
                .as_ref()
                .map(|file| file.with_file_name(format!("{name}_all.csv")));
        }
        // Daily notes all begin with the same heading.
        if entry.own.is_none()
            && namesakes[&(paths::folder(&entry.path).into(), entry.title.clone())] > 1
        {
            entry.title = text::line(paths::bare(name), MAX_TITLE);
        }
    }
    Ok(hang(entries))
}

/// A folder's page is the file of the same name beside it or inside it, its index, or else an empty
/// one.
fn hang(mut entries: Vec<ImportEntry>) -> Vec<ImportEntry> {
    let mut pages: HashMap<String, String> = HashMap::new();
    for path in entries
        .iter()
        .filter(|entry| entry.kind == ItemKind::Page)
        .map(|entry| &entry.path)
    {
        pages
            .entry(text::fold(paths::stem(path)))
            .or_insert(path.clone());
        pages
            .entry(text::fold(paths::bare(paths::stem(path))))
            .or_insert(path.clone());
    }
    let page_of = |folder: &str| {
        let names = [
            folder.to_owned(),
            format!("{folder}/{}", paths::name(folder)),
            format!("{folder}/index"),
            format!("{folder}/readme"),
        ];
        names
            .iter()
            .find_map(|name| pages.get(&text::fold(name)).cloned())
            .unwrap_or(format!("{folder}/"))
    };
    let mut folders = std::collections::HashSet::new();
    let mut next = 0;
    while let Some(entry) = entries.get_mut(next) {
        next += 1;
        let mut folder = paths::folder(entry.path.trim_end_matches('/')).to_owned();
        if !folder.is_empty() && page_of(&folder) == entry.path {
            if text::matches_any("index|readme", &text::fold(&entry.title)) {
                entry.title = paths::bare(paths::name(&folder)).into();
            }
            folder = paths::folder(&folder).into();
        }
        if entry.kind == ItemKind::Page && !folder.is_empty() {
            let parent = entry.parent.insert(page_of(&folder)).clone();
            if parent.ends_with('/') && folders.insert(parent.clone()) {
                let title = paths::bare(paths::name(&folder)).into();
                entries.push(ImportEntry::folder(parent, title));
            }
        }
    }
    let depth = |entry: &ImportEntry| {
        entry
            .parent
            .as_ref()
            .map_or(0, |parent| parent.matches('/').count() + 1)
            + entry.path.trim_end_matches('/').matches('/').count()
    };
    entries.sort_by_cached_key(|entry| (entry.kind != ItemKind::Page, depth(entry)));
    entries
}
