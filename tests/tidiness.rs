//! Rules about the source itself.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use adjutant::testing::{
    triggers::TriggerKind,
    wording::locale::{Language, Msg},
};
use fluent_bundle::{FluentBundle, FluentResource};
use strum::IntoEnumIterator;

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

/// The top-level module that a file belongs to.
fn module_of(path: &Path) -> String {
    let inside = path.strip_prefix("src").unwrap_or(path);
    let first = inside.iter().next().unwrap().to_str().unwrap();
    name_at(first).replace('-', "_")
}

/// The first name of each path that the source begins with this prefix.
fn used_after<'a>(source: &'a str, prefix: &str) -> Vec<&'a str> {
    let paths = source
        .split(prefix)
        .skip(1)
        .flat_map(|after| match after.strip_prefix('{') {
            Some(group) => items(group),
            None => vec![after],
        });
    paths.map(name_at).filter(|name| !name.is_empty()).collect()
}

#[test]
fn a_module_is_used_only_by_those_after_it() {
    let layers: Vec<&str> = include_str!("../src/lib.rs")
        .lines()
        .filter_map(|line| line.strip_prefix("mod "))
        .map(name_at)
        .collect();
    let rank = |module: &str| layers.iter().position(|name| *name == module);
    assert!(rank("text").is_some() && rank("text") < rank("cli"));

    let mut upward = Vec::new();
    for (path, source) in product() {
        let module = module_of(&path);
        // The roots list every module, and a macro names a module where it is expanded.
        if ["lib", "main", "testing", "macros"].contains(&module.as_str()) {
            continue;
        }
        for used in used_after(&source, "crate::") {
            if rank(used).is_none() || rank(used) > rank(&module) {
                upward.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn a_type_name_that_leaves_its_file_has_one_meaning() {
    let declaration =
        regex::Regex::new(r"(?m)^ *pub(?:\(\w+\))? (?:struct|enum|trait) (\w+)").unwrap();
    let mut files_by_name = BTreeMap::<String, Vec<PathBuf>>::new();
    for (path, source) in product() {
        for found in declaration.captures_iter(&source) {
            let files = files_by_name.entry(found[1].to_owned()).or_default();
            files.push(path.clone());
        }
    }
    assert!(files_by_name.contains_key("Hub"));
    files_by_name.retain(|_, files| files.len() > 1);
    assert_eq!(files_by_name, BTreeMap::new());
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

/// The hub parses a message only when it is used, and by then a fault would be a person's.
#[test]
fn all_wording_parses_and_no_key_stands_twice() {
    for source in ["locales/en", "locales/ru"].map(joined) {
        let parsed = FluentResource::try_new(source).map_err(|(_, errors)| errors);
        let added = FluentBundle::default().add_resource(parsed.unwrap());
        assert_eq!(added, Ok(()));
    }
}

/// A selector in `locales/` gives a kind that it does not list the words of another.
#[test]
fn every_kind_of_trigger_has_its_own_name_and_icon_in_both_languages() {
    for language in [Language::En, Language::Ru] {
        let mut seen = BTreeSet::new();
        for kind in TriggerKind::iter() {
            for key in ["trigger-kind", "trigger-row"] {
                let args = vec![
                    ("kind", kind.into()),
                    ("text", "".into()),
                    ("meaning", "".into()),
                ];
                let is_new = seen.insert(Msg { key, args }.plain(language));
                assert!(is_new, "{key} lacks {kind:?} in {language:?}");
            }
        }
    }
}

#[test]
fn the_pages_use_exactly_the_words_that_each_language_has() {
    let pages = joined("templates/pages");
    let used: BTreeSet<&str> = pages.split("{{ t.").skip(1).map(name_at).collect();
    for language in [Language::En, Language::Ru] {
        assert_eq!(
            language
                .web_words()
                .keys()
                .map(String::as_str)
                .collect::<BTreeSet<_>>(),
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
        files.retain(|(path, _)| !path.to_string_lossy().ends_with("_full_text.sql"));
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
