//! A proposal: the changes of one conversation, which are one entry in the queue and one notice.

use anyhow::Result;

use super::{Access, Doc, Item, Resolved, traces::Traces};
use crate::{
    decisions::{Decision, Matter, Subject},
    ids::{DecisionId, ItemId, ProjectId},
    store::{Conn, Json, Tx},
    team::Person,
    text,
};

/// How many changes its notice names.
const NAMED: usize = 5;

#[derive(Clone, sqlx::FromRow)]
pub struct Proposal {
    /// Its entry's.
    pub id: DecisionId,
    pub project_id: ProjectId,

    pub(super) conversation: String,
    pub(super) reader: String,
    pub reverted: bool,
}

#[derive(Clone, sqlx::FromRow)]
pub struct Change {
    #[sqlx(rename = "item_id")]
    pub id: ItemId,
    /// What the agent started from. `None` for something new.
    pub base: Option<Json<Doc>>,
    pub doc: Json<Doc>,
    /// The reviewer has changed its text.
    pub edited: bool,
    pub traces: Json<Traces>,
    /// The version that it became.
    pub applied: Option<i64>,
}

impl Change {
    pub(super) fn new(id: ItemId, base: Option<Doc>, doc: Doc) -> Change {
        Change {
            id,
            base: base.map(Json),
            doc: Json(doc),
            edited: false,
            traces: Json(Traces::default()),
            applied: None,
        }
    }

    /// The item as it is now, and what the change comes to against that.
    pub async fn resolve(&self, conn: &mut Conn, access: &Access) -> Result<(Option<Item>, Resolved)> {
        let current = Item::find(conn, access, self.id).await?;
        let resolved = Resolved::of(self.base.as_deref(), &self.doc, current.as_ref().map(|item| &*item.doc));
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
            "INSERT INTO changes (proposal_id, item_id, base, doc, edited, traces, applied) VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (proposal_id, item_id) DO UPDATE SET base = $3, doc = $4, edited = $5, traces = $6, applied = $7",
            proposal, self.id, self.base, self.doc, self.edited, self.traces, self.applied
        );
        upsert.run(tx).await.map(drop)
    }
}

impl Proposal {
    pub async fn load(conn: &mut Conn, id: DecisionId) -> Result<Proposal> {
        Ok(sql!("SELECT * FROM proposals WHERE id = $1", id).optional(conn).await?.ok_or(msg!("decision-unknown"))?)
    }

    pub async fn count_waiting(conn: &mut Conn, person: &Person) -> Result<i64> {
        let count = "SELECT count(*) FROM decisions JOIN proposals USING (id) WHERE status = 'pending' AND ($1 IS NULL OR decisions.person_id = $1)";
        sql!(count, person.sees_only()).value(conn).await
    }

    pub(super) async fn open_in(conn: &mut Conn, access: &Access, conversation: &str) -> Result<Option<Proposal>> {
        let select = "SELECT * FROM proposals WHERE conversation = $1 AND project_id = $2
            AND (SELECT status FROM decisions WHERE decisions.id = proposals.id) IN ('pending', 'hidden')";
        sql!(select, conversation, access.project.id).optional(conn).await
    }

    /// Gives the undecided proposals of someone who can no longer accept them to whoever has `access`.
    pub(super) async fn take_over(tx: &mut Tx, access: &Access, from: &Person) -> Result<()> {
        let select = "SELECT id FROM decisions JOIN proposals USING (id)
            WHERE status IN ('pending', 'hidden') AND person_id = $1 AND project_id = $2 ORDER BY id";
        for id in sql!(select, from.id, access.project.id).column(tx).await? {
            Decision::load(tx, id).await?.take_over(tx, &access.person).await?;
        }
        Ok(())
    }

    /// An agent's latest, newest first.
    pub async fn made_by(conn: &mut Conn, access: &Access, reader: &str) -> Result<Vec<Proposal>> {
        sql!(
            "SELECT * FROM proposals WHERE reader = $1 AND project_id = $2 ORDER BY id DESC LIMIT 10",
            reader,
            access.project.id
        )
        .all(conn)
        .await
    }

    pub async fn changes(&self, conn: &mut Conn) -> Result<Vec<Change>> {
        sql!("SELECT * FROM changes WHERE proposal_id = $1 ORDER BY item_id", self.id).all(conn).await
    }

    pub(super) fn matter(access: &Access, changes: &[&Change]) -> Matter {
        let mut lines: Vec<String> = changes.iter().take(NAMED).map(|change| change.label()).collect();
        lines.extend((changes.len() > NAMED).then(|| "…".into()));
        Matter {
            title: access.project.name.clone(),
            ..Matter::new(Subject::Proposal { count: changes.len(), lines, taken: None, chosen: Vec::new() })
        }
    }

    /// Sends the notices of what a conversation has proposed, now that its turn is over.
    pub async fn tell_of(tx: &mut Tx, conversation: &str, is_awaited: bool) -> Result<()> {
        let told = sql!(
            "UPDATE proposals SET tell_at = NULL WHERE conversation = $1 AND tell_at IS NOT NULL RETURNING id",
            conversation
        );
        let ids = told.column(tx).await?;
        for id in ids {
            Decision::load(tx, id).await?.tell(tx, is_awaited).await?;
        }
        Ok(())
    }
}
