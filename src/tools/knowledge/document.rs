//! The tools that read one thing whole.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{ItemIdArg, KnowledgeContext, ReadResult, ReadTool, reading::line};
use crate::{
    decisions::{Decision, DecisionStatus},
    documents::DocumentAddress,
    knowledge::{
        Draft, ItemKind, MergeResolution, Proposal, TextOrigin,
        accept::{AcceptPlan, PlannedChange},
        connected, history, links,
        outline::{self, OutlineEntry},
    },
    store::{Conn, ids::ItemId},
};

/// Of each kind of neighbour.
const MAX_NEIGHBOURS: usize = 50;

/// Read a page with its links, children and tasks, or a Google Doc, Google Slides or Miro board.
#[derive(Deserialize, JsonSchema)]
pub struct GetDocument {
    /// An id or a link.
    #[schemars(with = "String")]
    id: Value,
}

/// Read a template.
#[derive(Deserialize, JsonSchema)]
pub struct GetTemplate {
    id: ItemIdArg,
}

/// Read a project task.
#[derive(Deserialize, JsonSchema)]
pub struct GetTask {
    id: ItemIdArg,
}

/// Your own unaccepted change of an item, also if stale or rejected. With no id, your proposals and their outcomes.
#[derive(Deserialize, JsonSchema)]
pub struct GetProposedChange {
    id: Option<ItemIdArg>,
}

async fn whole(
    context: &KnowledgeContext<'_>,
    draft: &Draft<'_>,
    conn: &mut Conn,
    id: ItemId,
) -> Result<ReadResult> {
    let seen = draft.get(conn, id).await?;
    let access = &context.access;
    let doc = &seen.doc;
    let (tasks, children): (Vec<_>, Vec<_>) = draft
        .under(conn, id)
        .await?
        .into_iter()
        .partition(|child| child.kind == ItemKind::Task);
    let mut linked = Vec::new();
    for target in links::targets(&doc.content)
        .into_iter()
        .take(MAX_NEIGHBOURS)
    {
        linked.extend(draft.heading(conn, Some(target)).await?);
    }
    let linking = draft.over(outline::linking_to(conn, access, id).await?, |other| {
        links::targets(&other.content).contains(&id)
    });
    let named = |headings: &[OutlineEntry]| {
        let more = (headings.len() > MAX_NEIGHBOURS)
            .then(|| format!("{} more", headings.len() - MAX_NEIGHBOURS));
        headings
            .iter()
            .take(MAX_NEIGHBOURS)
            .map(|heading| line(draft, heading))
            .chain(more)
            .collect::<Vec<_>>()
            .join("; ")
    };
    let state = match seen.origin {
        TextOrigin::Accepted => "",
        TextOrigin::Proposed => "This is your own proposed text, which is not yet accepted.",
        TextOrigin::Stale => {
            "Someone else has changed this, so your proposed change is stale. This is the accepted text, with the parts of your change that still fit. Make the others again: `get_proposed_change` has them."
        }
    };
    let last_error = if doc.kind == ItemKind::Document {
        connected::last_error(conn, id).await?
    } else {
        None
    };
    let facts = [
        ("Note", state.into()),
        ("Address", context.hub.link(&id.page())),
        (
            if doc.kind == ItemKind::Template {
                "When to use it"
            } else {
                "Source"
            },
            if doc.kind == ItemKind::File {
                String::new()
            } else {
                doc.note.clone()
            },
        ),
        ("Out of date", last_error.unwrap_or_default()),
        ("Tags", doc.tags.join(", ")),
        ("Authors", history::authors(conn, id).await?.join("; ")),
        (
            if doc.kind == ItemKind::Task {
                "Raised from"
            } else {
                "Parent"
            },
            named(draft.heading(conn, doc.parent).await?.as_slice()),
        ),
        ("Children", named(&children)),
        ("Links to", named(&linked)),
        ("Linked from", named(&linking)),
        ("Tasks", named(&tasks)),
    ];
    let facts: String = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}: {value}\n"))
        .collect();
    let text = format!(
        "{} ({})\n{facts}---\n{}",
        line(draft, &OutlineEntry::of(id, doc)),
        doc.kind.as_str(),
        doc.content
    );
    Ok(ReadResult {
        text,
        read: seen
            .version
            .filter(|_| access.may_edit())
            .map(|version| (id, version)),
        is_outside: doc.kind == ItemKind::Document,
    })
}

impl ReadTool for GetDocument {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let Some(address) = self.id.as_str().and_then(DocumentAddress::of) else {
            return whole(
                context,
                &draft,
                conn,
                ItemIdArg::try_from(self.id)
                    .map_err(|_| msg!("document-bad-link"))?
                    .0,
            )
            .await;
        };
        let read = Box::pin(address.read(
            &context.hub.config.documents,
            context.access.person.is_owner(),
        ))
        .await;
        match (
            read,
            connected::with_address(conn, &context.access, &address).await?,
        ) {
            // What an owner has connected is open to the whole project.
            (Err(_), Some(id)) => whole(context, &draft, conn, id).await,
            (read, _) => {
                connected::doc(&context.hub.config, &address, read?).map(|doc| ReadResult {
                    is_outside: true,
                    ..format!("{}\nSource: {}\n---\n{}", doc.title, doc.note, doc.content).into()
                })
            }
        }
    }
}

impl ReadTool for GetTemplate {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        whole(context, &draft, conn, self.id.0).await
    }
}

impl ReadTool for GetTask {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        whole(context, &draft, conn, self.id.0).await
    }
}

impl ReadTool for GetProposedChange {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        _: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let mut rows = Vec::new();
        for proposal in Proposal::made_by(conn, &context.access, &context.author.reader).await? {
            let entry = Decision::load(conn, proposal.id).await?;
            let reason = entry
                .reason
                .as_ref()
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            rows.push(format!(
                "Proposal {}, {}{reason}",
                entry.id,
                if proposal.reverted {
                    "reverted"
                } else {
                    entry.status.as_str()
                }
            ));
            let plan = AcceptPlan::of(conn, &context.access.person, proposal.id).await?;
            for PlannedChange {
                change, resolved, ..
            } in plan
                .steps
                .into_iter()
                .filter(|step| self.id.is_none_or(|id| id.0 == step.change.id))
            {
                let state = match (change.applied, entry.status, resolved) {
                    (Some(_), ..) => "accepted".into(),
                    (_, _, MergeResolution::Stale(why)) if entry.is_open() => {
                        format!(
                            "stale: {}. Read it again, and redo the change",
                            msg!("kb-stale", why = why)
                        )
                    }
                    (_, DecisionStatus::Approved, _) => "left out by the reviewer".into(),
                    _ => "not accepted".into(),
                };
                rows.push(format!("  #{} {} ({state})", change.id, change.label()));
                if self.id.is_some() {
                    return Ok(format!(
                        "{}\n---\n{}",
                        rows[rows.len() - 2..].join("\n"),
                        change.doc.content
                    )
                    .into());
                }
            }
        }
        Ok(if rows.is_empty() || self.id.is_some() {
            "You have proposed no such change.".into()
        } else {
            rows.join("\n")
        }
        .into())
    }
}
