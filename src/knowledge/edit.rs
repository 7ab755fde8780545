//! What an agent can propose. Each edit rewrites the one change that its item has in the proposal.

use anyhow::Result;

use super::{
    Change, Doc, Draft, Item, Kind, Stage,
    merge::{self, Merge},
};
use crate::{
    ids::ItemId,
    store::{Conn, Json, Tx},
};

const DEEPEST: usize = 20;

pub enum Edit {
    Create(Doc),
    Update(Kind, ItemId, Fields),
    Delete(Kind, ItemId),
}

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct Fields {
    pub title: Option<String>,
    pub text: Option<Text>,
    pub parent: Option<Option<ItemId>>,
    pub tags: Option<Vec<String>>,
    pub status: Option<Stage>,
}

pub enum Text {
    Whole(String),
    Replace { old: String, new: String },
}

impl Draft<'_> {
    /// Returns the item's id, which something new has from now on.
    pub async fn propose(&mut self, tx: &mut Tx, edit: Edit) -> Result<ItemId> {
        self.access.must_edit()?;
        let mut change = match edit {
            Edit::Create(doc) => Change {
                id: ItemId(Item::reserve_ids(tx, 1).await?),
                base: None,
                doc: Json(doc),
                edited: false,
                applied: None,
            },
            Edit::Update(kind, id, fields) => {
                let mut change = self.start(tx, kind, id, fields.text.is_some()).await?;
                self.apply(tx, &mut change, fields).await?;
                change
            }
            Edit::Delete(kind, id) => self.deletion(tx, kind, id).await?,
        };
        change.doc = Json(change.doc.0.tidied()?);
        if !change.doc.deleted && change.doc.parent != change.base.as_deref().and_then(|base| base.parent) {
            self.must_hang(tx, change.id, change.doc.parent).await?;
        }
        let id = change.id;
        self.put(tx, change).await.map(|()| id)
    }

    /// The pending change to go on with. One that has gone stale is begun again from the item as it is, with all
    /// of it that still fits. A text that does not fit keeps it stale until that is redone.
    async fn start(&self, conn: &mut Conn, kind: Kind, id: ItemId, redoes_text: bool) -> Result<Change> {
        let seen = self.get(conn, id).await?;
        if seen.doc.kind != kind {
            refuse!("kb-wrong-kind", id = id, kind = seen.doc.kind.as_str());
        }
        let doc = match self.changes.get(&id) {
            Some(change) if !seen.is_stale => return Ok(change.clone()),
            Some(change @ Change { base: Some(base), doc, .. }) => match merge::merge(base, doc, &seen.doc) {
                Merge { doc: kept, .. } if redoes_text => Doc { content: seen.doc.content.clone(), ..kept },
                Merge { doc: kept, has_text: true, .. } => kept,
                _ => return Ok(change.clone()),
            },
            _ => seen.doc.clone(),
        };
        Ok(Change { id, base: Some(Json(seen.doc)), doc: Json(doc), edited: false, applied: None })
    }

    async fn apply(&self, conn: &mut Conn, change: &mut Change, fields: Fields) -> Result<()> {
        let doc = &mut change.doc.0;
        match fields.text {
            None => {}
            Some(Text::Replace { old, new }) => match doc.content.matches(&old.replace("\r\n", "\n")).count() {
                1 if !old.is_empty() => doc.content = doc.content.replacen(&old.replace("\r\n", "\n"), &new, 1),
                count => refuse!("kb-no-single-match", count = if old.is_empty() { 0 } else { count }),
            },
            Some(Text::Whole(_)) if change.edited && doc.kind == Kind::Page => refuse!("kb-edited-in-review"),
            Some(Text::Whole(content)) => {
                // A whole text replaces what the agent has read, and not what was written since.
                if let Some(Json(base)) = change.base.as_mut().filter(|base| !base.content.is_empty()) {
                    match self.last_read(conn, change.id).await? {
                        Some(read) => base.content = read.content,
                        None if base.content == doc.content => refuse!("kb-read-first", id = change.id),
                        None => {}
                    }
                }
                doc.content = content;
            }
        }
        doc.title = fields.title.unwrap_or(doc.title.clone());
        doc.parent = fields.parent.unwrap_or(doc.parent);
        doc.tags = fields.tags.unwrap_or(doc.tags.clone());
        doc.status = fields.status.or(doc.status);
        Ok(())
    }

    async fn deletion(&mut self, tx: &mut Tx, kind: Kind, id: ItemId) -> Result<Change> {
        let mut change = self.start(tx, kind, id, true).await?;
        let (pages, tasks): (Vec<_>, Vec<_>) =
            self.under(tx, id).await?.into_iter().partition(|child| child.kind == Kind::Page);
        if !pages.is_empty() {
            refuse!(
                "kb-has-children",
                ids = pages.iter().take(20).map(|page| page.id.to_string()).collect::<Vec<_>>().join(", ")
            );
        }
        match &mut change.base {
            Some(Json(base)) => {
                base.content = self.last_read(tx, id).await?.map_or(base.content.clone(), |read| read.content);
                change.doc = Json(base.clone());
            }
            // A page that will never be has raised no task.
            None => {
                for mut task in tasks.iter().filter_map(|task| self.changes.get(&task.id).cloned()).collect::<Vec<_>>()
                {
                    task.doc.0.parent = None;
                    self.put(tx, task).await?;
                }
            }
        }
        change.doc.0.deleted = true;
        Ok(change)
    }

    /// The parent is a page, and not the item itself or one under it.
    async fn must_hang(&self, conn: &mut Conn, id: ItemId, mut parent: Option<ItemId>) -> Result<()> {
        for _ in 0..DEEPEST {
            let Some(above) = parent else { return Ok(()) };
            if above == id {
                refuse!("kb-under-itself");
            }
            let heading = self.heading(conn, parent).await?.ok_or(msg!("kb-unknown", id = above))?;
            if heading.kind != Kind::Page {
                refuse!("kb-wrong-kind", id = above, kind = heading.kind.as_str());
            }
            parent = heading.parent;
        }
        refuse!("kb-too-deep", limit = DEEPEST)
    }
}
