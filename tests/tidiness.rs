//! Rules about the source itself.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use adjutant::testing::wording::locale::Language;

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| vec![(path.clone(), std::fs::read_to_string(path).unwrap())];
    paths
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                read(path)
            }
        })
        .collect()
}

fn joined(folder: &str) -> String {
    sources(Path::new(folder))
        .into_iter()
        .map(|(_, source)| source)
        .collect()
}

fn product() -> Vec<(PathBuf, String)> {
    ["src", "bot-commands", "jobs"]
        .iter()
        .flat_map(|folder| sources(Path::new(folder)))
        .collect()
}

fn name_at(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
        .next()
        .unwrap()
}

/// The parts of the text at its own depth of brackets, up to the bracket that closes it.
fn items(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        if depth < 0 || depth == 0 && c == ',' {
            items.push(text[start..at].trim());
            start = at + 1;
        }
        if depth < 0 {
            break;
        }
    }
    items
}

#[test]
fn a_module_above_the_foundation_is_used_only_by_those_after_it() {
    let library = include_str!("../src/lib.rs");
    let above: Vec<&str> = library
        .split_once("// Product.")
        .unwrap()
        .1
        .split("pub mod ")
        .skip(1)
        .map(name_at)
        .collect();
    let rank = |module: &str| {
        above
            .iter()
            .position(|name| *name == module.replace('-', "_"))
    };
    assert!(rank("team") < rank("cli"));
    for (path, source) in product() {
        let module = path
            .strip_prefix("src")
            .unwrap_or(&path)
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap();
        for after in source.split("crate::").skip(1) {
            for used in after
                .strip_prefix('{')
                .map_or(vec![after], items)
                .into_iter()
                .map(name_at)
            {
                assert!(
                    rank(used) <= rank(name_at(module)),
                    "{} uses {used}",
                    path.display()
                );
            }
        }
    }
}

/// Each message's key, and the arguments that it or a message inside it uses.
fn wording(source: &str) -> BTreeMap<&str, BTreeSet<&str>> {
    let (mut messages, mut key) = (BTreeMap::<_, BTreeSet<_>>::new(), "");
    for line in source
        .lines()
        .filter(|line| !line.starts_with('#') && !line.is_empty())
    {
        key = if line.starts_with(char::is_alphabetic) {
            name_at(line)
        } else {
            key
        };
        messages
            .entry(key)
            .or_default()
            .extend(line.split("{ $").skip(1).map(name_at));
    }
    messages
}

#[test]
fn every_message_is_in_both_languages_and_gets_its_arguments() {
    let product = product();
    let calls = product.iter().flat_map(|(_, source)| {
        ["msg!(", "refuse!("].map(|opening| {
            source
                .match_indices(opening)
                .map(|(at, opening)| &source[at + opening.len()..])
        })
    });
    let calls: Vec<Vec<&str>> = calls
        .flatten()
        .map(items)
        .filter(|items| items[0].starts_with('"'))
        .collect();
    for source in ["locales/en", "locales/ru"].map(joined) {
        let messages = wording(&source);
        let used: BTreeSet<&str> = calls
            .iter()
            .map(|call| call[0].trim_matches('"'))
            .chain(["web"])
            .collect();
        let unused = messages
            .keys()
            .filter(|key| !used.contains(*key) && !source.contains(&format!("{{ {key} }}")));
        assert_eq!(
            unused
                .chain(used.iter().filter(|key| !messages.contains_key(*key)))
                .collect::<Vec<_>>(),
            [&""; 0]
        );
        for call in &calls {
            let given: BTreeSet<&str> =
                call[1..].iter().map(|argument| name_at(argument)).collect();
            assert!(
                messages[call[0].trim_matches('"')].is_subset(&given),
                "{call:?}"
            );
        }
    }
}

#[test]
fn the_pages_use_exactly_the_words_that_each_language_has() {
    let pages = joined("templates/pages");
    let used: BTreeSet<&str> = pages.split("{{ t.").skip(1).map(name_at).collect();
    for language in [Language::En, Language::Ru] {
        assert_eq!(
            language.web_words().into_keys().collect::<BTreeSet<_>>(),
            used
        );
    }
}

#[test]
fn both_databases_have_the_same_migrations() {
    let schema = |database: &str| {
        let mut files = sources(&Path::new("migrations").join(database));
        files.sort();
        // Each has its own full-text search.
        files.retain(|(path, _)| !path.ends_with("0004_full_text.sql"));
        let lines = files
            .iter()
            .flat_map(|(_, source)| source.lines())
            .filter(|line| !line.starts_with("--"));
        lines
            .map(|line| {
                if line.starts_with("    id ") {
                    name_at(line.trim())
                } else {
                    line
                }
                .to_owned()
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(schema("sqlite"), schema("postgres"));
}
