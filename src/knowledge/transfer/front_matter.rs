//! A Markdown file's front matter. Fields that mean nothing here are kept, and written out again.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use yaml_serde::{Mapping, Value as Yaml};

use crate::{
    knowledge::{ItemContent, ItemKind, Stage},
    store::ids::ItemId,
};

/// What an export writes under the key `adjutant`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportMetadata {
    /// The project's mark, and the item's id and version there.
    pub project: String,
    pub id: ItemId,
    pub version: i64,
    pub kind: ItemKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Stage>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// The path of the page that a task was raised from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

#[derive(Default)]
pub struct FrontMatter {
    pub title: Option<String>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
    pub own: Option<ExportMetadata>,
    pub extra: String,
    /// It could not be read, and has been left in the text.
    pub is_broken: bool,
}

fn scalar(value: &Yaml) -> Option<String> {
    value
        .as_str()
        .map(String::from)
        .or_else(|| value.is_number().then(|| json!(value).to_string()))
}

fn list(value: Option<&Yaml>) -> Vec<String> {
    match value {
        Some(Yaml::Sequence(items)) => items.iter().filter_map(scalar).collect(),
        Some(Yaml::String(items)) => items
            .split(if items.contains([',', ';']) {
                &[',', ';'][..]
            } else {
                &[' ']
            })
            .map(|item| item.trim().into())
            .collect(),
        _ => Vec::new(),
    }
}

impl FrontMatter {
    /// The front matter, and the text after it.
    pub fn split(text: &str) -> (FrontMatter, &str) {
        let Some(found) =
            pattern!(r"\A\s*---[ \t]*\n((?s:.*?)\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)").captures(text)
        else {
            return (FrontMatter::default(), text);
        };
        let yaml = found.get(1).map_or("", |yaml| yaml.as_str());
        let Ok(mut fields) =
            yaml_serde::from_str::<Option<Mapping>>(yaml).map(Option::unwrap_or_default)
        else {
            return (
                FrontMatter {
                    is_broken: true,
                    ..FrontMatter::default()
                },
                text,
            );
        };
        let key = |fields: &Mapping, name: &str| {
            fields
                .keys()
                .find(|key| {
                    key.as_str()
                        .is_some_and(|key| key.eq_ignore_ascii_case(name))
                })
                .cloned()
        };
        let aliases = list(key(&fields, "aliases").and_then(|key| fields.get(key)));
        let mut take = |name: &str| key(&fields, name).and_then(|key| fields.shift_remove(key));
        let title = take("title").as_ref().and_then(scalar);
        let tags = list(take("tags").as_ref());
        let own = take("adjutant");
        let extra = if fields.is_empty() {
            String::new()
        } else {
            yaml_serde::to_string(&fields).unwrap_or_default()
        };
        let own = own.and_then(|own| yaml_serde::from_value(own).ok());
        (
            FrontMatter {
                title: title.filter(|title| !title.trim().is_empty()),
                tags,
                aliases,
                own,
                extra,
                is_broken: false,
            },
            &text[found[0].len()..],
        )
    }

    pub fn write(doc: &ItemContent, own: &ExportMetadata) -> Result<String> {
        let mut fields = Mapping::new();
        fields.insert("title".into(), doc.title.clone().into());
        fields.extend((!doc.tags.is_empty()).then(|| ("tags".into(), doc.tags.clone().into())));
        let own = Mapping::from_iter([("adjutant".into(), yaml_serde::to_value(own)?)]);
        Ok(format!(
            "---\n{}{}{}---\n\n",
            yaml_serde::to_string(&fields)?,
            doc.extra,
            yaml_serde::to_string(&own)?
        ))
    }
}
