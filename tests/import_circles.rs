//! No file of `bot-commands/` uses one that, directly or through others, uses it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

/// The source of each module, by its path from the crate's root.
type Modules = BTreeMap<String, String>;

fn read_modules(folder: &Path, module: &str, modules: &mut Modules) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = match path.file_stem().unwrap().to_str().unwrap() {
            "mod" => module.to_owned(),
            stem => format!("{module}::{stem}"),
        };
        if path.is_dir() {
            read_modules(&path, &name, modules);
        } else {
            let source = std::fs::read_to_string(path).unwrap();
            let code = source.lines().filter(|line| !line.trim().starts_with("//"));
            modules.insert(name, code.collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The paths of the tree at the start of the text: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn expand(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut prefixes: Vec<String> = Vec::new();
    let mut path = String::new();
    for c in text.chars() {
        if c.is_alphanumeric() || "_:".contains(c) {
            path.push(c);
        } else if c == '{' && path.ends_with("::") {
            prefixes.push(std::mem::take(&mut path));
        } else {
            if !path.is_empty() {
                paths.push(prefixes.concat() + path.as_str());
                path.clear();
            }
            if c == '}' {
                prefixes.pop();
            }
            if prefixes.is_empty() {
                break;
            }
        }
    }
    paths
}

/// Every path in the module that starts with `crate`, `super` or `self`, from the crate's root.
fn paths_in(module: &str, source: &str) -> Vec<String> {
    let mut found = Vec::new();
    let starts = ["crate::", "super::", "self::"]
        .iter()
        .flat_map(|root| source.match_indices(root));
    for (at, _) in starts.filter(|(at, _)| !source[..*at].ends_with(':')) {
        for path in expand(&source[at..]) {
            let mut whole: Vec<&str> = module.split("::").collect();
            for segment in path.split("::") {
                match segment {
                    "crate" => whole.truncate(1),
                    "super" => whole.truncate(whole.len() - 1),
                    "self" => {}
                    name => whole.push(name),
                }
            }
            found.push(whole.join("::"));
        }
    }
    found
}

/// The module that declares what the path names, behind any re-exports.
fn declarer(modules: &Modules, path: &str) -> Option<String> {
    if modules.contains_key(path) {
        return Some(path.to_owned());
    }
    let (parent, name) = path.rsplit_once("::")?;
    let module = declarer(modules, parent)?;
    let imports = paths_in(&module, &modules[&module]);
    let origin = imports
        .iter()
        .find(|import| *import != path && import.ends_with(&format!("::{name}")));
    origin
        .and_then(|origin| declarer(modules, origin))
        .or(Some(module))
}

#[test]
fn bot_commands_has_no_import_circle() {
    let mut modules = Modules::new();
    read_modules(
        Path::new("bot-commands"),
        "crate::bot_commands",
        &mut modules,
    );
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, source) in &modules {
        let mut paths = paths_in(module, source);
        // A `mod.rs` can name its own files with no prefix.
        let is_named = |child: &&String| {
            child.rsplit_once("::").is_some_and(|(parent, name)| {
                parent == module && source.contains(&format!("{name}::"))
            })
        };
        paths.extend(modules.keys().filter(is_named).cloned());
        let used = paths.iter().filter_map(|path| declarer(&modules, path));
        let others = used.filter(|used| used != module);
        uses.insert(module.clone(), others.collect());
    }
    assert!(uses["crate::bot_commands::quote"].contains("crate::bot_commands::context"));

    // A module that uses none of those left, or that none of them uses, is in no circle.
    loop {
        let left = uses.clone();
        uses.retain(|module, used| {
            used.retain(|used| left.contains_key(used));
            !used.is_empty() && left.values().any(|theirs| theirs.contains(module))
        });
        if uses.len() == left.len() {
            break;
        }
    }
    assert!(uses.is_empty(), "these use each other: {uses:#?}");
}
