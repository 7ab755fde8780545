//! The tools that read one thing whole.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Desk, Id, Read, Reading, reading::line};
use crate::{
    decisions::{Decision, Status},
    documents::Address,
    ids::ItemId,
    knowledge::{
        Draft, Kind, Origin, Proposal, Resolved,
        accept::{Plan, Planned},
        connected, history, links,
        outline::{self, Heading},
    },
    store::Conn,
};

/// Of each kind of neighbour.
const MOST_NEIGHBOURS: usize = 50;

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
    id: Id,
}

/// Read a project task.
#[derive(Deserialize, JsonSchema)]
pub struct GetTask {
    id: Id,
}

/// Your own unaccepted change of an item, also if stale or rejected. With no id, your proposals and their outcomes.
#[derive(Deserialize, JsonSchema)]
pub struct GetProposedChange {
    id: Option<Id>,
}

async fn whole(desk: &Desk<'_>, draft: &Draft<'_>, conn: &mut Conn, id: ItemId) -> Result<Reading> {
    let (seen, access) = (draft.get(conn, id).await?, &desk.access);
    let doc = &seen.doc;
    let (tasks, children): (Vec<_>, Vec<_>) =
        draft.under(conn, id).await?.into_iter().partition(|child| child.kind == Kind::Task);
    let mut linked = Vec::new();
    for target in links::targets(&doc.content).into_iter().take(MOST_NEIGHBOURS) {
        linked.extend(draft.heading(conn, Some(target)).await?);
    }
    let linking =
        draft.over(outline::linking_to(conn, access, id).await?, |other| links::targets(&other.content).contains(&id));
    let named = |headings: &[Heading]| {
        let more = (headings.len() > MOST_NEIGHBOURS).then(|| format!("{} more", headings.len() - MOST_NEIGHBOURS));
        headings
            .iter()
            .take(MOST_NEIGHBOURS)
            .map(|heading| line(draft, heading))
            .chain(more)
            .collect::<Vec<_>>()
            .join("; ")
    };
    let state = match seen.origin {
        Origin::Accepted => "",
        Origin::Proposed => "This is your own proposed text, which is not yet accepted.",
        Origin::Stale => {
            "Someone else has changed this, so your proposed change is stale. This is the accepted text, with the parts of your change that still fit. Make the others again: `get_proposed_change` has them."
        }
    };
    let trouble = if doc.kind == Kind::Document { connected::trouble(conn, id).await? } else { None };
    let facts = [
        ("Note", state.into()),
        ("Address", desk.hub.link(&id.page())),
        (
            if doc.kind == Kind::Template { "When to use it" } else { "Source" },
            if doc.kind == Kind::File { String::new() } else { doc.note.clone() },
        ),
        ("Out of date", trouble.unwrap_or_default()),
        ("Tags", doc.tags.join(", ")),
        ("Authors", history::authors(conn, id).await?.join("; ")),
        (
            if doc.kind == Kind::Task { "Raised from" } else { "Parent" },
            named(draft.heading(conn, doc.parent).await?.as_slice()),
        ),
        ("Children", named(&children)),
        ("Links to", named(&linked)),
        ("Linked from", named(&linking)),
        ("Tasks", named(&tasks)),
    ];
    let facts: String =
        facts.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\n")).collect();
    let text = format!("{} ({})\n{facts}---\n{}", line(draft, &Heading::of(id, doc)), doc.kind.as_str(), doc.content);
    Ok(Reading {
        text,
        read: seen.version.filter(|_| access.may_edit()).map(|version| (id, version)),
        is_outside: doc.kind == Kind::Document,
    })
}

impl Read for GetDocument {
    async fn read(self, desk: &Desk<'_>, draft: Draft<'_>, conn: &mut Conn) -> Result<Reading> {
        let Some(address) = self.id.as_str().and_then(Address::of) else {
            return whole(desk, &draft, conn, Id::try_from(self.id).map_err(|_| msg!("document-bad-link"))?.0).await;
        };
        let read = Box::pin(address.read(&desk.hub.config.documents, desk.access.person.is_owner())).await;
        match (read, connected::with_address(conn, &desk.access, &address).await?) {
            // What an owner has connected is open to the whole project.
            (Err(_), Some(id)) => whole(desk, &draft, conn, id).await,
            (read, _) => connected::doc(&desk.hub.config, &address, read?).map(|doc| Reading {
                is_outside: true,
                ..format!("{}\nSource: {}\n---\n{}", doc.title, doc.note, doc.content).into()
            }),
        }
    }
}

impl Read for GetTemplate {
    async fn read(self, desk: &Desk<'_>, draft: Draft<'_>, conn: &mut Conn) -> Result<Reading> {
        whole(desk, &draft, conn, self.id.0).await
    }
}

impl Read for GetTask {
    async fn read(self, desk: &Desk<'_>, draft: Draft<'_>, conn: &mut Conn) -> Result<Reading> {
        whole(desk, &draft, conn, self.id.0).await
    }
}

impl Read for GetProposedChange {
    async fn read(self, desk: &Desk<'_>, _: Draft<'_>, conn: &mut Conn) -> Result<Reading> {
        let mut rows = Vec::new();
        for proposal in Proposal::made_by(conn, &desk.access, &desk.author.reader).await? {
            let entry = Decision::load(conn, proposal.id).await?;
            let reason = entry.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            rows.push(format!(
                "Proposal {}, {}{reason}",
                entry.id,
                if proposal.reverted { "reverted" } else { entry.status.as_str() }
            ));
            let plan = Plan::of(conn, &desk.access.person, proposal.id).await?;
            for Planned { change, resolved, .. } in
                plan.steps.into_iter().filter(|step| self.id.is_none_or(|id| id.0 == step.change.id))
            {
                let state = match (change.applied, entry.status, resolved) {
                    (Some(_), ..) => "accepted".into(),
                    (_, _, Resolved::Stale(why)) if entry.is_open() => {
                        format!("stale: {}. Read it again, and redo the change", msg!("kb-stale", why = why))
                    }
                    (_, Status::Approved, _) => "left out by the reviewer".into(),
                    _ => "not accepted".into(),
                };
                rows.push(format!("  #{} {} ({state})", change.id, change.label()));
                if self.id.is_some() {
                    return Ok(format!("{}\n---\n{}", rows[rows.len() - 2..].join("\n"), change.doc.content).into());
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
