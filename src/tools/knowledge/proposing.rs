//! The nine tools that propose. None of them applies anything.
//!
//! A misnamed argument is refused, since leaving one out means something. The schemas do not spend bytes on saying so.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Id, Propose};
use crate::{
    ids::ItemId,
    knowledge::{Doc, Edit, Fields, Kind, Stage, Text},
};

/// Propose a page. Its id works at once: link to any item as [words](kb:ID). All your changes form one proposal, which a person accepts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct CreatePage {
    title: String,
    /// Markdown.
    content: String,
    parent: Option<Id>,
    #[serde(default)]
    tags: Vec<String>,
}

/// Propose a page's text: the whole `content`, after reading the page, or `new` in place of `old`, which must occur once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct UpdatePage {
    id: Id,
    content: Option<String>,
    old: Option<String>,
    new: Option<String>,
    tags: Option<Vec<String>>,
}

/// Propose a page's title.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct RenamePage {
    id: Id,
    title: String,
}

/// Propose moving a page. With no parent, to the top.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct MovePage {
    id: Id,
    parent: Option<Id>,
}

/// Propose deleting a page that has none under it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct DeletePage {
    id: Id,
}

/// Propose a project task: an item in the team's tracker, not work for you and not a reminder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct CreateTask {
    title: String,
    #[serde(default)]
    content: String,
    /// The page that it is raised from.
    page: Option<Id>,
}

/// Propose changes to a project task.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct UpdateTask {
    id: Id,
    title: Option<String>,
    content: Option<String>,
    old: Option<String>,
    new: Option<String>,
    page: Option<Id>,
}

/// Propose a project task's status.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct SetTaskStatus {
    id: Id,
    status: Stage,
}

/// Propose deleting a project task.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct DeleteTask {
    id: Id,
}

/// Models also write 0 for the top.
fn place(parent: Option<Id>) -> Option<ItemId> {
    parent.map(|parent| parent.0).filter(|parent| parent.0 > 0)
}

const EITHER_TEXT: &str = "give either `content`, or `old` and `new`";

/// Models also write an empty string for an argument that they leave out.
fn text(content: Option<String>, old: Option<String>, new: Option<String>) -> Result<Option<Text>> {
    match (content, old.filter(|old| !old.is_empty()), new) {
        (Some(content), None, _) => Ok(Some(Text::Whole(content))),
        (content, Some(old), Some(new)) if content.as_deref().is_none_or(str::is_empty) => {
            Ok(Some(Text::Replace { old, new }))
        }
        (None, None, new) if new.as_deref().is_none_or(str::is_empty) => Ok(None),
        _ => refuse!("tool-arguments", cause = EITHER_TEXT),
    }
}

impl Propose for CreatePage {
    fn edit(self) -> Result<Edit> {
        Ok(Edit::Create(Doc {
            title: self.title,
            content: self.content,
            parent: place(self.parent),
            tags: self.tags,
            ..Doc::default()
        }))
    }
}

impl Propose for UpdatePage {
    fn edit(self) -> Result<Edit> {
        let text = text(self.content, self.old, self.new)?;
        if text.is_none() && self.tags.is_none() {
            refuse!("tool-arguments", cause = EITHER_TEXT);
        }
        Ok(Edit::Update(Kind::Page, self.id.0, Fields { text, tags: self.tags, ..Fields::default() }))
    }
}

impl Propose for RenamePage {
    fn edit(self) -> Result<Edit> {
        Ok(Edit::Update(Kind::Page, self.id.0, Fields { title: Some(self.title), ..Fields::default() }))
    }
}

impl Propose for MovePage {
    fn edit(self) -> Result<Edit> {
        Ok(Edit::Update(Kind::Page, self.id.0, Fields { parent: Some(place(self.parent)), ..Fields::default() }))
    }
}

impl Propose for DeletePage {
    fn edit(self) -> Result<Edit> {
        Ok(Edit::Delete(Kind::Page, self.id.0))
    }
}

impl Propose for CreateTask {
    fn edit(self) -> Result<Edit> {
        let CreateTask { title, content, page } = self;
        Ok(Edit::Create(Doc {
            kind: Kind::Task,
            title,
            content,
            parent: place(page),
            status: Some(Stage::Todo),
            ..Doc::default()
        }))
    }
}

impl Propose for UpdateTask {
    fn edit(self) -> Result<Edit> {
        let text = text(self.content, self.old, self.new)?;
        let parent = self.page.map(|page| place(Some(page)));
        Ok(Edit::Update(Kind::Task, self.id.0, Fields { title: self.title, text, parent, ..Fields::default() }))
    }
}

impl Propose for SetTaskStatus {
    fn edit(self) -> Result<Edit> {
        Ok(Edit::Update(Kind::Task, self.id.0, Fields { status: Some(self.status), ..Fields::default() }))
    }
}

impl Propose for DeleteTask {
    fn edit(self) -> Result<Edit> {
        Ok(Edit::Delete(Kind::Task, self.id.0))
    }
}
