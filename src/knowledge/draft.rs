//! The base as one agent sees it: what is accepted, with its own pending changes laid over that.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::{
    Item, ItemContent, ItemKind, MergeResolution, ProjectAccess, Proposal, ProposedChange,
    StaleReason, merge,
    outline::{self, OutlineEntry},
};
use crate::{
    decisions::{Asker, Decision, DecisionContent, NewDecision},
    security::secrets,
    store::{
        Conn, Tx,
        ids::{DecisionId, ItemId},
    },
    time::clock::MINUTE,
};

const MAX_CHANGES: usize = 100;

/// An agent in one conversation.
pub struct DraftAuthor {
    pub asker: Asker,
    /// The conversation whose calls collect in one proposal.
    pub conversation: String,
    /// The name under which its readings are kept. Over MCP this outlasts a session, and its
    /// readings stand in where the session has none.
    pub reader: String,
    /// How long after its last call the notice goes out, unless its turn ends first.
    pub patience: Duration,
}

/// One agent's view of a project, through which it reads and proposes.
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
    /// One of the hub's own agents, whose readings last as long as its conversation.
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
            Some(proposal) => proposal.changes(conn).await?,
            None => Vec::new(),
        };
        let changes = changes
            .into_iter()
            .map(|change| (change.id, change))
            .collect();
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
            Some(change) => overlay(change, accepted),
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

    /// Lays the pending changes over accepted entries. `fits` says which changes belong among them.
    pub fn overlay(
        &self,
        mut entries: Vec<OutlineEntry>,
        fits: impl Fn(&ItemContent) -> bool,
    ) -> Vec<OutlineEntry> {
        entries.retain(|entry| !self.is_pending(entry.id));
        let own = self
            .changes
            .values()
            .filter(|change| !change.doc.deleted && fits(&change.doc));
        entries.extend(own.map(|change| OutlineEntry::of(change.id, &change.doc)));
        entries
    }

    pub async fn all(&self, conn: &mut Conn, kind: ItemKind) -> Result<Vec<OutlineEntry>> {
        let accepted = outline::all(conn, self.access, kind).await?;
        Ok(self.overlay(accepted, |doc| doc.kind == kind))
    }

    pub async fn under(&self, conn: &mut Conn, id: ItemId) -> Result<Vec<OutlineEntry>> {
        let accepted = outline::under(conn, self.access, id).await?;
        Ok(self.overlay(accepted, |doc| doc.parent == Some(id)))
    }

    pub async fn outline_entry(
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

    /// The version of an item that the agent has last read.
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
        if is_void {
            if change.edited {
                refuse!("kb-edited-stays");
            }
            self.changes.remove(&id);
        } else {
            self.changes.insert(id, change);
        }
        if self.changes.len() > MAX_CHANGES {
            refuse!("kb-too-many-changes", limit = MAX_CHANGES);
        }
        let proposal = match &self.proposal {
            None if is_void => return Ok(()),
            None => self.create_proposal(tx).await?,
            Some(proposal) => {
                self.amend_proposal(tx, proposal.id).await?;
                proposal.id
            }
        };
        if let Some(change) = self.changes.get(&id) {
            return change.save(tx, proposal).await;
        }
        const DELETE: &str = "DELETE FROM changes WHERE proposal_id = $1 AND item_id = $2";
        sql!(DELETE, proposal, id).run(tx).await.map(drop)
    }

    /// What the queue shows of the pending changes.
    fn decision_content(&self) -> DecisionContent {
        let changes: Vec<&ProposedChange> = self.changes.values().collect();
        Proposal::content(self.access, &changes)
    }

    async fn create_proposal(&mut self, tx: &mut Tx) -> Result<DecisionId> {
        // A proposal outlives the run that made it, so it names none.
        let asker = Asker {
            run: None,
            ..self.author.asker.clone()
        };
        let entry = NewDecision::new(self.decision_content(), secrets::token())
            .enter_quietly(tx, &asker)
            .await?;
        let insert = sql!(
            "INSERT INTO proposals (id, project_id, conversation, reader, tell_at)
             VALUES ($id, $project, $conversation, $reader, $tell_at) RETURNING *",
            id = entry.id,
            project = self.access.project.id,
            conversation = self.author.conversation,
            reader = self.author.reader,
            tell_at = tx.now + self.author.patience
        );
        self.proposal = Some(insert.one(tx).await?);
        Ok(entry.id)
    }

    /// Brings the proposal's entry up to date, and puts off its notice if that is still to go out.
    async fn amend_proposal(&self, tx: &mut Tx, id: DecisionId) -> Result<()> {
        let mut entry = Decision::load(tx, id).await?;
        if self.changes.is_empty() {
            entry.withdraw(tx).await?;
        } else {
            entry.amend(tx, self.decision_content()).await?;
        }
        let update = sql!(
            "UPDATE proposals SET tell_at = $2 WHERE id = $1 AND tell_at IS NOT NULL",
            id,
            tx.now + self.author.patience
        );
        update.run(tx).await.map(drop)
    }
}

/// The accepted item with as much of a pending change as fits it.
fn overlay(
    change: &ProposedChange,
    accepted: Option<ItemContent>,
) -> (Option<ItemContent>, TextOrigin) {
    let base = change.base.as_deref();
    match MergeResolution::of(base, &change.doc, accepted.as_ref()) {
        MergeResolution::Clean(doc) | MergeResolution::Merged(doc) => {
            (Some(doc), TextOrigin::Proposed)
        }
        MergeResolution::Stale(StaleReason::Overlap) => {
            let sides = base.zip(accepted.as_ref());
            let merged = sides.map(|(base, accepted)| merge::merge(base, &change.doc, accepted));
            (merged.map(|merged| merged.doc), TextOrigin::Stale)
        }
        MergeResolution::Stale(StaleReason::Gone | StaleReason::Changed | StaleReason::Tree) => {
            (accepted, TextOrigin::Stale)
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
