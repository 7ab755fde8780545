//! Paths inside an import, and which file a link in it means.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use url::Url;

use crate::{
    knowledge::{files, links::ItemLink},
    store::ids::ItemId,
    text,
};

/// A path in one Unicode form, since macOS writes `й` as two characters.
pub fn composed(path: &str) -> String {
    path.nfc().collect()
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_text(path: &str) -> bool {
    matches!(
        files::extension(path).as_str(),
        "md" | "markdown" | "mdx" | "txt" | "csv"
    )
}

/// A page's path without its extension, which is also the folder of the pages under it.
pub fn stem(path: &str) -> &str {
    if is_text(path) {
        path.rsplit_once('.').map_or(path, |(stem, _)| stem)
    } else {
        path
    }
}

/// A name without the id that Notion adds.
pub fn bare(name: &str) -> &str {
    pattern!(r" [0-9a-f]{32}(_all)?$")
        .find(name)
        .map_or(name, |id| &name[..id.start()])
}

/// The path from one file's folder to another file, as a link writes it.
pub fn relative(from: &str, to: &str) -> String {
    let from: Vec<&str> = from.split('/').collect();
    let to: Vec<&str> = to.split('/').collect();
    let shared = from[..from.len() - 1]
        .iter()
        .zip(&to[..to.len() - 1])
        .take_while(|(one, other)| one == other)
        .count();
    let route = "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/");
    route
        .chars()
        .map(|c| {
            if " ()<>#%?[]&\"".contains(c) {
                format!("%{:02X}", c as u32)
            } else {
                c.into()
            }
        })
        .collect()
}

/// Where a relative path leads from a folder. `None` when it leaves the import.
fn joined(folder: &str, route: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder
        .split('/')
        .filter(|part| !part.is_empty() && !route.starts_with('/'))
        .collect();
    for part in route.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// What each way of naming a file leads to. The first file to claim a name keeps it.
#[derive(Default)]
pub struct PathIndex {
    by_path: HashMap<String, ItemId>,
    by_name: HashMap<String, ItemId>,
}

impl PathIndex {
    pub fn add(&mut self, id: ItemId, path: &str, names: &[&str]) {
        for path in [path, stem(path)] {
            self.by_path.entry(text::fold(path)).or_insert(id);
            let endings = path
                .match_indices('/')
                .map(|(at, _)| &path[at + 1..])
                .chain([path]);
            for name in endings.chain(names.iter().copied()) {
                self.by_name.entry(text::fold(name)).or_insert(id);
            }
        }
    }

    pub fn at(&self, path: &str) -> Option<ItemId> {
        self.by_path.get(&text::fold(path)).copied()
    }

    /// The `kb:` address of a link that stands in the file `from`. `None` for one that leads out of
    /// the import.
    pub fn resolve(&self, from: &str, link: ItemLink) -> Option<String> {
        let (route, anchor) = link
            .address
            .split_at(link.address.find('#').unwrap_or(link.address.len()));
        if route.is_empty() || !link.is_wiki && Url::parse(route).is_ok() {
            return None;
        }
        let route = if link.is_wiki {
            composed(route.trim())
        } else {
            composed(&percent_encoding::percent_decode_str(route).decode_utf8_lossy())
        };
        let by_path = |folder: &str| self.at(&joined(folder, &route)?);
        let by_name = || self.by_name.get(&text::fold(&route)).copied();
        let id = by_path(folder(from))
            .or_else(|| by_path(""))
            .or_else(by_name)?;
        let anchor = anchor
            .replace(' ', "%20")
            .replace('(', "%28")
            .replace(')', "%29");
        Some(format!("kb:{id}{anchor}"))
    }
}
