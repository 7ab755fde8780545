//! A reviewer's edit of a change. It is merged with whatever has been accepted or amended since the editor was opened.

use anyhow::Result;

use super::{
    Change, Doc, Proposal, Resolved, Stale,
    accept::{Plan, Planned},
    merge,
    text_merge::{self, TextMerge},
};
use crate::{
    decisions::Decision,
    ids::ItemId,
    locale::{Language, Msg},
    store::{Json, Tx},
};

/// What the editor holds.
#[derive(Clone, serde::Serialize)]
pub struct Wording {
    pub title: String,
    pub content: String,
}

pub enum Reworded {
    Saved,
    /// Nothing is saved. The editor goes on with `merged`, which has both sides, as an edit of `start`.
    Clashes {
        start: Wording,
        merged: Wording,
        problem: Msg,
    },
}

impl Wording {
    fn of(doc: &Doc) -> Wording {
        Wording { title: doc.title.clone(), content: doc.content.clone() }
    }

    /// Whether it has both sides of a clash that is still to be settled.
    pub fn has_clash(&self) -> bool {
        text_merge::has_marks(&self.content)
    }

    fn tidied(&self) -> Wording {
        Wording::of(&Doc { title: self.title.clone(), content: self.content.clone(), ..Doc::default() }.normalized())
    }
}

impl Planned {
    pub fn is_editable(&self) -> bool {
        match &self.resolved {
            Resolved::Clean(doc) | Resolved::Merged(doc) => !doc.deleted,
            Resolved::Stale(why) => *why == Stale::Overlap,
        }
    }

    /// What the editor opens with. For a stale change that has both sides of each clash.
    pub fn wording(&self, language: Language) -> Result<Wording> {
        self.editable(language).map(|doc| Wording::of(&doc))
    }

    fn editable(&self, language: Language) -> Result<Doc> {
        match (self.resolved.doc(), self.change.base.as_deref(), &self.before) {
            _ if !self.is_editable() => refuse!("kb-cannot-edit"),
            (Some(doc), ..) => Ok(doc.clone()),
            (None, Some(base), Some(current)) => {
                let proposed = &*self.change.doc;
                let content = TextMerge::of(&base.content, &proposed.content, &current.content).marked(language);
                // Where a field clashes the proposed value stands, and the card shows what it replaces.
                let fields = merge::merge(base, current, proposed).doc;
                Ok(Doc { content, ..fields })
            }
            (None, ..) => refuse!("kb-cannot-edit"),
        }
    }
}

impl Plan {
    /// The reviewer was shown `start`, and has made it `typed`.
    pub async fn reword(
        &self,
        tx: &mut Tx,
        entry: &mut Decision,
        id: ItemId,
        start: &Wording,
        typed: &Wording,
    ) -> Result<Reworded> {
        self.access.must_edit()?;
        let language = self.access.person.language;
        let step = self.step(id).ok_or(msg!("kb-cannot-edit"))?;
        let current = step.editable(language)?;
        let start = start.tidied();
        let typed = typed.tidied();

        let title = merge::field(&start.title, &typed.title, &current.title);
        let merged = Wording {
            title: title.clone().unwrap_or(typed.title.clone()),
            content: TextMerge::of(&start.content, &typed.content, &current.content).marked(language),
        };
        if title.is_none() {
            let problem = msg!("kb-title-clashes", title = &current.title);
            return Ok(Reworded::Clashes { start: Wording::of(&current), merged, problem });
        }
        if merged.has_clash() {
            return Ok(Reworded::Clashes { start: Wording::of(&current), merged, problem: msg!("kb-text-clashes") });
        }

        let mut change = step.change.clone();
        change.base = step.before.clone().map(Json);
        change.doc = Json(Doc { title: merged.title, content: merged.content, ..current }.tidied()?);
        change.edited = true;
        change.traces.0.note_review(&start, &typed);
        change.save(tx, entry.id).await?;

        let changes: Vec<&Change> =
            self.steps.iter().map(|step| if step.change.id == id { &change } else { &step.change }).collect();
        entry.amend(tx, Proposal::matter(&self.access, &changes)).await?;
        Ok(Reworded::Saved)
    }
}
