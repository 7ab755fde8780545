//! What writing an item would do to it, in words and as a difference. Proposals, reverts and old
//! versions share this.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{diff, guard::SignedIn, verbatim};
use crate::{
    knowledge::{Item, ItemContent, ItemKind, ProjectAccess, Stage, dead_links::LinkCheck},
    store::{Conn, ids::ItemId},
    wording::locale::{Arg, Msg},
};

/// How many items a warning names.
const MAX_NAMED: usize = 10;

text_enum! { pub enum ChangeEffect { New, Changed, Deleted, Restored } }

/// One item, before and after.
#[derive(Serialize)]
pub struct Comparison {
    pub id: ItemId,
    pub effect: ChangeEffect,
    label: String,
    title: String,
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    /// How its text changes, and for a deletion all the text that goes.
    diff: Option<Vec<Value>>,
    /// The whole text of something new, as HTML.
    sent: Option<String>,
}

/// Compares the items of one set, which are written together.
pub struct Comparer<'a> {
    signed: &'a SignedIn,
    access: &'a ProjectAccess,
    written: &'a BTreeMap<ItemId, ItemContent>,
    links: LinkCheck<'a>,
}

impl ChangeEffect {
    pub fn of(before: Option<&ItemContent>, after: &ItemContent) -> ChangeEffect {
        match before {
            None => ChangeEffect::New,
            Some(_) if after.deleted => ChangeEffect::Deleted,
            Some(before) if before.deleted => ChangeEffect::Restored,
            Some(_) => ChangeEffect::Changed,
        }
    }
}

impl<'a> Comparer<'a> {
    pub fn new(
        signed: &'a SignedIn,
        access: &'a ProjectAccess,
        written: &'a BTreeMap<ItemId, ItemContent>,
    ) -> Comparer<'a> {
        Comparer {
            signed,
            access,
            written,
            links: LinkCheck::new(access, written),
        }
    }

    pub async fn compare(
        &self,
        conn: &mut Conn,
        id: ItemId,
        before: Option<&ItemContent>,
        after: &ItemContent,
    ) -> Result<Comparison> {
        let effect = ChangeEffect::of(before, after);
        let new_text = if after.deleted { "" } else { &after.content };
        let facts = self.in_words(conn, before, after).await?;
        Ok(Comparison {
            id,
            effect,
            label: self.signed.say(msg!(
                "web-kb-act",
                act = effect,
                is_task = after.kind == ItemKind::Task
            )),
            title: verbatim::reveal(&after.title),
            facts: facts
                .into_iter()
                .map(|fact| self.signed.say(fact))
                .collect(),
            warnings: Vec::new(),
            diff: before
                .filter(|before| before.content != new_text)
                .map(|before| diff::runs(&before.content, new_text)),
            sent: (before.is_none() && !new_text.is_empty()).then(|| verbatim::html(new_text)),
        })
    }

    /// For what is still to be written. It warns of the links that would then lead nowhere.
    pub async fn foresee(
        &self,
        conn: &mut Conn,
        id: ItemId,
        before: Option<&ItemContent>,
        after: &ItemContent,
    ) -> Result<Comparison> {
        let mut warnings = Vec::new();
        if after.deleted {
            let linking = self.links.linking_to(conn, id).await?;
            if !linking.is_empty() {
                warnings.push(msg!(
                    "web-kb-breaks",
                    count = linking.len(),
                    titles = named(&linking)
                ));
            }
        }
        let binned = self.links.binned_targets(id);
        if !binned.is_empty() {
            warnings.push(msg!("web-kb-links-binned", titles = named(&binned)));
        }
        let missing = self.links.missing_targets(conn, id, before).await?;
        if !missing.is_empty() {
            let ids: Vec<String> = missing.iter().map(|id| format!("kb:{id}")).collect();
            warnings.push(msg!("web-kb-links-missing", ids = named(&ids)));
        }
        let warnings = warnings
            .into_iter()
            .map(|warning| self.signed.say(warning))
            .collect();
        Ok(Comparison {
            warnings,
            ..self.compare(conn, id, before, after).await?
        })
    }

    /// Renames, moves and the like.
    async fn in_words(
        &self,
        conn: &mut Conn,
        before: Option<&ItemContent>,
        after: &ItemContent,
    ) -> Result<Vec<Msg>> {
        let mut facts = Vec::new();
        let Some(before) = before else {
            if after.parent.is_some() {
                facts.push(msg!("web-kb-put", place = self.place(conn, after).await?));
            }
            if !after.tags.is_empty() {
                facts.push(msg!("web-kb-tags", tags = after.tags.join(", ")));
            }
            if after.status.is_some_and(|stage| stage != Stage::Todo) {
                facts.push(after.describe());
            }
            return Ok(facts);
        };
        if before.title != after.title {
            facts.push(msg!("web-kb-renamed", title = &before.title));
        }
        if before.parent != after.parent {
            let from = self.place(conn, before).await?;
            facts.push(msg!(
                "web-kb-moved",
                from = from,
                to = self.place(conn, after).await?
            ));
        }
        if before.tags != after.tags {
            facts.push(msg!(
                "web-kb-tags",
                tags = format!("{} → {}", before.tags.join(", "), after.tags.join(", "))
            ));
        }
        if before.status != after.status {
            facts.push(msg!(
                "web-kb-status",
                from = stage(before),
                to = stage(after)
            ));
        }
        if before.note != after.note && after.kind == ItemKind::Template {
            facts.push(msg!(
                "as-is",
                text = format!("{} → {}", before.note, after.note)
            ));
        }
        Ok(facts)
    }

    async fn place(&self, conn: &mut Conn, doc: &ItemContent) -> Result<Msg> {
        let title = match doc.parent {
            None => None,
            Some(parent) if let Some(written) = self.written.get(&parent) => {
                Some(written.title.clone())
            }
            Some(parent) => Item::find(conn, self.access, parent)
                .await?
                .map(|item| item.doc.0.title),
        };
        let is_task = doc.kind == ItemKind::Task;
        Ok(msg!(
            "web-kb-place",
            is_top = title.is_none(),
            is_task = is_task,
            title = title.unwrap_or_default()
        ))
    }
}

fn stage(doc: &ItemContent) -> Msg {
    msg!(
        "kb-stage",
        stage = doc.status.map_or(Arg::from(Stage::Todo), Arg::from)
    )
}

fn named(names: &[String]) -> String {
    let more = if names.len() > MAX_NAMED { ", …" } else { "" };
    names[..names.len().min(MAX_NAMED)].join(", ") + more
}
