//! The tools that read one thing whole.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    ItemIdArg, KnowledgeContext, KnowledgeDeclaration, KnowledgeResume, KnowledgeRisk, ReadResult,
    ReadTool, reading::item_line,
};
use crate::{
    decisions::{Decision, DecisionStatus},
    documents::DocumentAddress,
    knowledge::{
        Draft, ItemKind, MergeResolution, Proposal, Right, TextOrigin,
        accept::{AcceptPlan, PlannedChange},
        connected, history, links,
        outline::{self, OutlineEntry},
    },
    run::Exposure,
    store::{Conn, ids::ItemId},
};

/// How many of an item's children, tasks or links are named.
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

/// An item's text, under the facts about it.
async fn read_item(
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
        linked.extend(draft.outline_entry(conn, Some(target)).await?);
    }
    let linking = draft.overlay(outline::linking_to(conn, access, id).await?, |other| {
        links::targets(&other.content).contains(&id)
    });
    let last_error = if doc.kind == ItemKind::Document {
        connected::last_error(conn, id).await?
    } else {
        None
    };
    let authors = history::authors(conn, id).await?;
    let parent = draft.outline_entry(conn, doc.parent).await?;

    let note_fact = match doc.kind {
        ItemKind::Template => ("When to use it", doc.note.clone()),
        ItemKind::File => ("Source", String::new()),
        _ => ("Source", doc.note.clone()),
    };
    let parent_label = match doc.kind {
        ItemKind::Task => "Raised from",
        _ => "Parent",
    };
    let facts = fact_lines(&[
        ("Note", origin_note(&seen.origin).into()),
        ("Address", context.hub.link(&id.page())),
        note_fact,
        ("Out of date", last_error.unwrap_or_default()),
        ("Tags", doc.tags.join(", ")),
        ("Authors", authors.join("; ")),
        (parent_label, list_neighbours(draft, parent.as_slice())),
        ("Children", list_neighbours(draft, &children)),
        ("Links to", list_neighbours(draft, &linked)),
        ("Linked from", list_neighbours(draft, &linking)),
        ("Tasks", list_neighbours(draft, &tasks)),
    ]);
    let heading = item_line(draft, &OutlineEntry::of(id, doc));
    let version = seen.version.filter(|_| access.may_edit());
    Ok(ReadResult {
        text: format!(
            "{heading} ({})\n{facts}---\n{}",
            doc.kind.as_str(),
            doc.content
        ),
        read: version.map(|version| (id, version)),
        is_outside: doc.kind == ItemKind::Document,
    })
}

/// A line for each fact that has a value.
fn fact_lines(facts: &[(&str, String)]) -> String {
    facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}: {value}\n"))
        .collect()
}

fn list_neighbours(draft: &Draft, items: &[OutlineEntry]) -> String {
    let shown = items.iter().take(MAX_NEIGHBOURS);
    let mut names: Vec<String> = shown.map(|item| item_line(draft, item)).collect();
    if items.len() > MAX_NEIGHBOURS {
        names.push(format!("{} more", items.len() - MAX_NEIGHBOURS));
    }
    names.join("; ")
}

fn origin_note(origin: &TextOrigin) -> &'static str {
    match origin {
        TextOrigin::Accepted => "",
        TextOrigin::Proposed => "This is your own proposed text, which is not yet accepted.",
        TextOrigin::Stale => {
            "Someone else has changed this, so your proposed change is stale. This is the accepted text, with the parts of your change that still fit. Make the others again: `get_proposed_change` has them."
        }
    }
}

impl KnowledgeDeclaration for GetDocument {
    const NAME: &str = "get_document";
    const OFFERED_TO: Right = Right::Reader;
    const RISK: KnowledgeRisk = KnowledgeRisk::ReadsOutside;
    const SHOWS: Exposure = Exposure::PRIVATE;
    const RESUME: KnowledgeResume = KnowledgeResume::retry::<Self>();
}

impl ReadTool for GetDocument {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let Some(address) = self.id.as_str().and_then(DocumentAddress::of) else {
            let id = ItemIdArg::try_from(self.id).map_err(|_| msg!("document-bad-link"))?;
            return read_item(context, &draft, conn, id.0).await;
        };
        let config = &context.hub.config;
        let is_owner = context.access.person.is_owner();
        let fetched = Box::pin(address.read(&config.documents, is_owner)).await;
        let stored = connected::with_address(conn, &context.access, &address).await?;
        // What an owner has connected is open to the whole project.
        if fetched.is_err()
            && let Some(id) = stored
        {
            return read_item(context, &draft, conn, id).await;
        }
        let doc = connected::doc(config, &address, fetched?)?;
        Ok(ReadResult {
            text: format!("{}\nSource: {}\n---\n{}", doc.title, doc.note, doc.content),
            read: None,
            is_outside: true,
        })
    }
}

impl KnowledgeDeclaration for GetTemplate {
    const NAME: &str = "get_template";
    const OFFERED_TO: Right = Right::Reader;
    const RISK: KnowledgeRisk = KnowledgeRisk::Reads;
    const SHOWS: Exposure = Exposure::PRIVATE;
    const RESUME: KnowledgeResume = KnowledgeResume::retry::<Self>();
}

impl ReadTool for GetTemplate {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        read_item(context, &draft, conn, self.id.0).await
    }
}

impl KnowledgeDeclaration for GetTask {
    const NAME: &str = "get_task";
    const OFFERED_TO: Right = Right::Reader;
    const RISK: KnowledgeRisk = KnowledgeRisk::Reads;
    const SHOWS: Exposure = Exposure::PRIVATE;
    const RESUME: KnowledgeResume = KnowledgeResume::retry::<Self>();
}

impl ReadTool for GetTask {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        read_item(context, &draft, conn, self.id.0).await
    }
}

impl KnowledgeDeclaration for GetProposedChange {
    const NAME: &str = "get_proposed_change";
    const OFFERED_TO: Right = Right::Reader;
    const RISK: KnowledgeRisk = KnowledgeRisk::Reads;
    const SHOWS: Exposure = Exposure::PRIVATE;
    const RESUME: KnowledgeResume = KnowledgeResume::retry::<Self>();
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
            let decision = Decision::load(conn, proposal.id).await?;
            rows.push(proposal_line(&proposal, &decision));
            let plan = AcceptPlan::of(conn, &context.access.person, proposal.id).await?;
            for step in plan.steps {
                if self.id.is_some_and(|id| id.0 != step.change.id) {
                    continue;
                }
                rows.push(change_line(&step, &decision));
                if self.id.is_some() {
                    let heading = rows[rows.len() - 2..].join("\n");
                    let text = format!("{heading}\n---\n{}", step.change.doc.content);
                    return Ok(ReadResult::internal(text));
                }
            }
        }
        if rows.is_empty() || self.id.is_some() {
            return Ok(ReadResult::internal(
                "You have proposed no such change.".into(),
            ));
        }
        Ok(ReadResult::internal(rows.join("\n")))
    }
}

fn proposal_line(proposal: &Proposal, decision: &Decision) -> String {
    let status = if proposal.reverted {
        "reverted"
    } else {
        decision.status.as_str()
    };
    match &decision.reason {
        Some(reason) => format!("Proposal {}, {status}: {reason}", decision.id),
        None => format!("Proposal {}, {status}", decision.id),
    }
}

fn change_line(step: &PlannedChange, decision: &Decision) -> String {
    let change = &step.change;
    let state = match &step.resolved {
        _ if change.applied.is_some() => "accepted".into(),
        MergeResolution::Stale(why) if decision.is_open() => {
            let why = msg!("kb-stale", why = *why);
            format!("stale: {why}. Read it again, and redo the change")
        }
        _ if decision.status == DecisionStatus::Approved => "left out by the reviewer".into(),
        _ => "not accepted".into(),
    };
    format!("  #{} {} ({state})", change.id, change.label())
}
