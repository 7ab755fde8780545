//! The base as one agent sees it: what is accepted, with its own pending changes laid over that.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::{
    Item, ItemContent, ItemKind, MergeResolution, ProjectAccess, Proposal, ProposedChange,
    StaleReason, merge,
    outline::{self, OutlineEntry},
};
use crate::{
    decisions::{Asker, Decision, NewDecision},
    store::{Conn, Tx, ids::ItemId},
    time::clock::MINUTE,
};

const MAX_CHANGES: usize = 100;

/// An agent in one conversation.
pub struct DraftAuthor {
    pub asker: Asker,
    /// Its calls collect in one proposal.
    pub conversation: String,
    /// Over MCP this outlasts a session, and its readings stand in where the session has none.
    pub reader: String,
    /// How long after its last call the notice goes out, unless its turn ends first.
    pub patience: Duration,
}

pub struct Draft<'a> {
    pub access: &'a ProjectAccess,
    pub author: &'a DraftAuthor,
    pub proposal: Option<Proposal>,
    pub(super) changes: BTreeMap<ItemId, ProposedChange>,
}

/// An item as the agent is shown it.
pub struct DraftView {
    pub doc: ItemContent,
    /// The accepted version that it is, or that the agent's change is laid over. Something new has
    /// none.
    pub version: Option<i64>,
    pub origin: TextOrigin,
}

/// Whose text an agent is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum TextOrigin {
    Accepted,
    /// The accepted text with the agent's pending change.
    Proposed,
    /// The accepted text with as much of the agent's stale change as still fits.
    Stale,
}

impl DraftAuthor {
    /// One of the hub's own, whose readings last as long as its conversation.
    pub fn own(asker: Asker, conversation: String) -> DraftAuthor {
        DraftAuthor {
            asker,
            reader: conversation.clone(),
            conversation,
            patience: MINUTE * 30,
        }
    }

    /// A later change of the item starts from this version.
    pub async fn mark_read(&self, tx: &mut Tx, id: ItemId, version: i64) -> Result<()> {
        mark_read(tx, [&self.conversation, &self.reader], id, version).await
    }
}

impl<'a> Draft<'a> {
    pub async fn open(
        conn: &mut Conn,
        access: &'a ProjectAccess,
        author: &'a DraftAuthor,
    ) -> Result<Draft<'a>> {
        let proposal = Proposal::open_in(conn, access, &author.conversation).await?;
        let changes = match &proposal {
            Some(proposal) => proposal
                .changes(conn)
                .await?
                .into_iter()
                .map(|change| (change.id, change))
                .collect(),
            None => BTreeMap::new(),
        };
        Ok(Draft {
            access,
            author,
            proposal,
            changes,
        })
    }

    pub fn is_pending(&self, id: ItemId) -> bool {
        self.changes.contains_key(&id)
    }

    /// The item as it is now, with the agent's own pending change.
    pub async fn get(&self, conn: &mut Conn, id: ItemId) -> Result<DraftView> {
        let current = Item::find(conn, self.access, id).await?;
        let version = current.as_ref().map(|item| item.version);
        let accepted = current.map(|item| item.doc.0);
        let (doc, origin) = match self.changes.get(&id) {
            None => (accepted, TextOrigin::Accepted),
            Some(change) => {
                match MergeResolution::of(change.base.as_deref(), &change.doc, accepted.as_ref()) {
                    MergeResolution::Clean(doc) | MergeResolution::Merged(doc) => {
                        (Some(doc), TextOrigin::Proposed)
                    }
                    MergeResolution::Stale(StaleReason::Overlap) => {
                        let sides = change.base.as_deref().zip(accepted.as_ref());
                        (
                            sides.map(|(base, accepted)| {
                                merge::merge(base, &change.doc, accepted).doc
                            }),
                            TextOrigin::Stale,
                        )
                    }
                    MergeResolution::Stale(_) => (accepted, TextOrigin::Stale),
                }
            }
        };
        let doc = doc
            .filter(|doc| !doc.deleted)
            .ok_or(msg!("kb-unknown", id = id))?;
        Ok(DraftView {
            doc,
            version,
            origin,
        })
    }

    pub fn change(&self, id: ItemId) -> Option<&ProposedChange> {
        self.changes.get(&id)
    }

    /// Lays its changes over accepted headings. `fits` says which of its own belong among them.
    pub fn over(
        &self,
        mut headings: Vec<OutlineEntry>,
        fits: impl Fn(&ItemContent) -> bool,
    ) -> Vec<OutlineEntry> {
        headings.retain(|heading| !self.is_pending(heading.id));
        let own = self
            .changes
            .values()
            .filter(|change| !change.doc.deleted && fits(&change.doc));
        headings.extend(own.map(|change| OutlineEntry::of(change.id, &change.doc)));
        headings
    }

    pub async fn all(&self, conn: &mut Conn, kind: ItemKind) -> Result<Vec<OutlineEntry>> {
        Ok(
            self.over(outline::all(conn, self.access, kind).await?, |doc| {
                doc.kind == kind
            }),
        )
    }

    pub async fn under(&self, conn: &mut Conn, id: ItemId) -> Result<Vec<OutlineEntry>> {
        Ok(
            self.over(outline::under(conn, self.access, id).await?, |doc| {
                doc.parent == Some(id)
            }),
        )
    }

    pub async fn heading(
        &self,
        conn: &mut Conn,
        id: Option<ItemId>,
    ) -> Result<Option<OutlineEntry>> {
        match id.and_then(|id| self.changes.get(&id)) {
            Some(change) => {
                Ok((!change.doc.deleted).then(|| OutlineEntry::of(change.id, &change.doc)))
            }
            None => outline::one(conn, self.access, id).await,
        }
    }

    pub(super) async fn last_read(
        &self,
        conn: &mut Conn,
        id: ItemId,
    ) -> Result<Option<ItemContent>> {
        const SELECT: &str = "SELECT version FROM reads WHERE reader IN ($1, $2) AND item_id = $3
            ORDER BY reader = $1";
        let read = sql!(SELECT, self.author.conversation, self.author.reader, id)
            .column(conn)
            .await?
            .pop();
        Item::as_of(conn, id, read.unwrap_or(0)).await
    }

    /// A change that comes to nothing is taken out, and a proposal with no changes is withdrawn.
    pub(super) async fn put(&mut self, tx: &mut Tx, change: ProposedChange) -> Result<()> {
        let id = change.id;
        let is_void = change
            .base
            .as_deref()
            .map_or(change.doc.deleted, |base| *base == *change.doc);
        if is_void && change.edited {
            refuse!("kb-edited-stays");
        }
        if is_void {
            self.changes.remove(&id)
        } else {
            self.changes.insert(id, change)
        };
        if self.changes.len() > MAX_CHANGES {
            refuse!("kb-too-many-changes", limit = MAX_CHANGES);
        }
        let content = Proposal::content(self.access, &self.changes.values().collect::<Vec<_>>());
        let tell_at = tx.now + self.author.patience;
        let proposal = match &self.proposal {
            None if is_void => return Ok(()),
            None => {
                // It outlives the run that made it, so it names none.
                let asker = Asker {
                    run: None,
                    ..self.author.asker.clone()
                };
                let entry = NewDecision::new(content, crate::security::secrets::token())
                    .enter_quietly(tx, &asker)
                    .await?;
                const INSERT: &str = "INSERT INTO proposals (id, project_id, conversation, reader,
                    tell_at) VALUES ($id, $project, $conversation, $reader, $tell_at) RETURNING *";
                let insert = sql!(
                    INSERT,
                    id = entry.id,
                    project = self.access.project.id,
                    conversation = self.author.conversation,
                    reader = self.author.reader,
                    tell_at = tell_at
                );
                self.proposal.insert(insert.one(tx).await?).id
            }
            Some(proposal) => {
                let mut entry = Decision::load(tx, proposal.id).await?;
                if self.changes.is_empty() {
                    entry.withdraw(tx).await?
                } else {
                    entry.amend(tx, content).await?
                }
                sql!(
                    "UPDATE proposals SET tell_at = $2 WHERE id = $1 AND tell_at IS NOT NULL",
                    proposal.id,
                    tell_at
                )
                .run(tx)
                .await?;
                proposal.id
            }
        };
        match self.changes.get(&id) {
            Some(change) => change.save(tx, proposal).await,
            None => sql!(
                "DELETE FROM changes WHERE proposal_id = $1 AND item_id = $2",
                proposal,
                id
            )
            .run(tx)
            .await
            .map(drop),
        }
    }
}

pub(super) async fn mark_read(
    tx: &mut Tx,
    readers: [&str; 2],
    id: ItemId,
    version: i64,
) -> Result<()> {
    const UPSERT: &str = "INSERT INTO reads (reader, item_id, version) VALUES ($1, $2, $3)
        ON CONFLICT (reader, item_id) DO UPDATE SET version = $3";
    for reader in readers {
        sql!(UPSERT, reader, id, version).run(tx).await?;
    }
    Ok(())
}

/// Whoever had read the version before this one has read this one too.
pub(super) async fn advance_read(
    tx: &mut Tx,
    readers: [&str; 2],
    id: ItemId,
    version: i64,
) -> Result<()> {
    const UPDATE: &str = "UPDATE reads SET version = $version
        WHERE reader IN ($conversation, $agent) AND item_id = $item_id AND version = $version - 1";
    sql!(
        UPDATE,
        conversation = readers[0],
        agent = readers[1],
        item_id = id,
        version = version
    )
    .run(tx)
    .await
    .map(drop)
}
