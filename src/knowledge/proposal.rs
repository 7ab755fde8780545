//! A proposal: the changes of one conversation, which are one entry in the queue and one notice.

use anyhow::Result;

use super::{Item, ItemContent, MergeResolution, ProjectAccess, displaced_lines::DisplacedLines};
use crate::{
    decisions::{Decision, DecisionContent, DecisionSubject, ProposalSubject},
    store::{
        Conn, Json, Tx,
        ids::{DecisionId, ItemId, ProjectId},
    },
    team::Person,
    text,
};

/// How many changes a proposal's notice names.
const MAX_NAMED: usize = 5;

/// The changes that an agent has made in one conversation, for a person to accept.
#[derive(Clone, sqlx::FromRow)]
pub struct Proposal {
    /// The id of its entry in the queue.
    pub id: DecisionId,
    pub project_id: ProjectId,
    pub(super) conversation: String,
    pub(super) reader: String,
    pub reverted: bool,
}

/// What a proposal does to one item.
#[derive(Clone, sqlx::FromRow)]
pub struct ProposedChange {
    #[sqlx(rename = "item_id")]
    pub id: ItemId,
    /// What the agent started from. `None` for something new.
    pub base: Option<Json<ItemContent>>,
    pub doc: Json<ItemContent>,
    /// The reviewer has changed its text.
    pub edited: bool,
    pub traces: Json<DisplacedLines>,
    /// The version that it became.
    pub applied: Option<i64>,
}

impl ProposedChange {
    pub(super) fn new(id: ItemId, base: Option<ItemContent>, doc: ItemContent) -> ProposedChange {
        ProposedChange {
            id,
            base: base.map(Json),
            doc: Json(doc),
            edited: false,
            traces: Json(DisplacedLines::default()),
            applied: None,
        }
    }

    /// The item as it is now, and what the change comes to against that.
    pub async fn resolve(
        &self,
        conn: &mut Conn,
        access: &ProjectAccess,
    ) -> Result<(Option<Item>, MergeResolution)> {
        let current = Item::find(conn, access, self.id).await?;
        let resolved = MergeResolution::of(
            self.base.as_deref(),
            &self.doc,
            current.as_ref().map(|item| &*item.doc),
        );
        Ok((current, resolved))
    }

    /// What it does, as a sign and a title.
    pub fn label(&self) -> String {
        let sign = if self.base.is_none() {
            '+'
        } else if self.doc.deleted {
            '−'
        } else {
            '✎'
        };
        format!("{sign} {}", text::line(&self.doc.title, 80))
    }

    pub(super) async fn save(&self, tx: &mut Tx, proposal: DecisionId) -> Result<()> {
        let upsert = sql!(
            "INSERT INTO changes (proposal_id, item_id, base, doc, edited, traces, applied)
             VALUES ($proposal_id, $item_id, $base, $doc, $edited, $traces, $applied)
             ON CONFLICT (proposal_id, item_id) DO UPDATE
             SET base = $base, doc = $doc, edited = $edited, traces = $traces, applied = $applied",
            proposal_id = proposal,
            item_id = self.id,
            base = self.base,
            doc = self.doc,
            edited = self.edited,
            traces = self.traces,
            applied = self.applied
        );
        upsert.run(tx).await.map(drop)
    }
}

impl Proposal {
    pub async fn load(conn: &mut Conn, id: DecisionId) -> Result<Proposal> {
        let select = sql!("SELECT * FROM proposals WHERE id = $1", id);
        let proposal = select.optional(conn).await?;
        Ok(proposal.ok_or(msg!("decision-unknown"))?)
    }

    pub async fn count_waiting(conn: &mut Conn, person: &Person) -> Result<i64> {
        const COUNT: &str = "SELECT count(*) FROM decisions JOIN proposals USING (id)
            WHERE status = 'pending' AND ($1 IS NULL OR decisions.person_id = $1)";
        sql!(COUNT, person.visible_person()).value(conn).await
    }

    pub(super) async fn open_in(
        conn: &mut Conn,
        access: &ProjectAccess,
        conversation: &str,
    ) -> Result<Option<Proposal>> {
        const SELECT: &str = "SELECT * FROM proposals WHERE conversation = $1 AND project_id = $2
            AND (SELECT status FROM decisions WHERE decisions.id = proposals.id)
                IN ('pending', 'hidden')";
        sql!(SELECT, conversation, access.project.id)
            .optional(conn)
            .await
    }

    /// Gives the undecided proposals of someone who can no longer accept them to whoever has
    /// `access`.
    pub(super) async fn take_over(
        tx: &mut Tx,
        access: &ProjectAccess,
        from: &Person,
    ) -> Result<()> {
        const SELECT: &str = "SELECT id FROM decisions JOIN proposals USING (id)
            WHERE status IN ('pending', 'hidden') AND person_id = $1 AND project_id = $2
            ORDER BY id";
        for id in sql!(SELECT, from.id, access.project.id).column(tx).await? {
            let mut entry = Decision::load(tx, id).await?;
            entry.take_over(tx, &access.person).await?;
        }
        Ok(())
    }

    /// An agent's latest proposals, newest first.
    pub async fn made_by(
        conn: &mut Conn,
        access: &ProjectAccess,
        reader: &str,
    ) -> Result<Vec<Proposal>> {
        sql!(
            "SELECT * FROM proposals WHERE reader = $1 AND project_id = $2 ORDER BY id DESC
             LIMIT 10",
            reader,
            access.project.id
        )
        .all(conn)
        .await
    }

    pub async fn changes(&self, conn: &mut Conn) -> Result<Vec<ProposedChange>> {
        sql!(
            "SELECT * FROM changes WHERE proposal_id = $1 ORDER BY item_id",
            self.id
        )
        .all(conn)
        .await
    }

    /// What the queue shows of these changes.
    pub(super) fn content(access: &ProjectAccess, changes: &[&ProposedChange]) -> DecisionContent {
        let mut lines: Vec<String> = changes
            .iter()
            .take(MAX_NAMED)
            .map(|change| change.label())
            .collect();
        if changes.len() > MAX_NAMED {
            lines.push("…".into());
        }
        DecisionContent {
            title: access.project.name.clone(),
            ..DecisionContent::new(DecisionSubject::Proposal(ProposalSubject {
                count: changes.len(),
                lines,
                taken: None,
                chosen: Vec::new(),
            }))
        }
    }

    /// Sends the notices of what a conversation has proposed, now that its turn is over.
    pub async fn send_notices(tx: &mut Tx, conversation: &str, is_awaited: bool) -> Result<()> {
        let told = sql!(
            "UPDATE proposals SET tell_at = NULL WHERE conversation = $1 AND tell_at IS NOT NULL
             RETURNING id",
            conversation
        );
        let ids = told.column(tx).await?;
        for id in ids {
            Decision::load(tx, id)
                .await?
                .announce_if_pending(tx, is_awaited)
                .await?;
        }
        Ok(())
    }
}
