//! The tools that search and list.

use std::collections::HashMap;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ItemIdArg, KnowledgeContext, ReadResult, ReadTool};
use crate::{
    knowledge::{
        Draft, ItemKind, Stage, connected,
        outline::{self, OutlineEntry},
        search,
    },
    store::{Conn, ids::ItemId},
};

/// Rows of a list.
const MAX_ROWS: usize = 300;

/// Search the project's knowledge base by meaning and keywords, in English or Russian.
#[derive(Deserialize, JsonSchema)]
pub struct SearchKnowledge {
    query: String,
}

/// Find a page or project task by its name.
#[derive(Deserialize, JsonSchema)]
pub struct Find {
    query: String,
}

/// The tree of pages with their ids, or the branch under one.
#[derive(Deserialize, JsonSchema)]
pub struct ListPages {
    id: Option<ItemIdArg>,
}

/// The connected Google and Miro documents.
#[derive(Deserialize, JsonSchema)]
pub struct ListDocuments {}

/// The templates, each with when to use it.
#[derive(Deserialize, JsonSchema)]
pub struct ListTemplates {}

/// The project's tasks.
#[derive(Deserialize, JsonSchema)]
pub struct ListTasks {
    status: Option<Stage>,
}

pub fn line(draft: &Draft, heading: &OutlineEntry) -> String {
    let status = heading
        .status
        .map(|status| format!(" [{}]", status.as_str()))
        .unwrap_or_default();
    format!(
        "#{} {}{status}{}",
        heading.id,
        heading.title,
        if draft.is_pending(heading.id) {
            " (proposed)"
        } else {
            ""
        }
    )
}

fn listed(mut rows: Vec<String>) -> ReadResult {
    let more = rows.split_off(rows.len().min(MAX_ROWS)).len();
    rows.extend((more > 0).then(|| format!("…and {more} more. Narrow it down, or use `find`.")));
    if rows.is_empty() {
        "There are none.".into()
    } else {
        rows.join("\n")
    }
    .into()
}

impl ReadTool for SearchKnowledge {
    async fn read(
        self,
        context: &KnowledgeContext<'_>,
        _: Draft<'_>,
        _: &mut Conn,
    ) -> Result<ReadResult> {
        let found = search::run(
            &context.hub.db,
            &context.hub.vector_index,
            &context.access,
            &self.query,
        )
        .await?;
        let hit = |hit: &search::SearchHit| {
            let section = if hit.section.is_empty() {
                String::new()
            } else {
                format!(" › {}", hit.section)
            };
            format!(
                "#{} {}{section} ({}, {})\n{}",
                hit.id,
                hit.title,
                hit.kind.as_str(),
                context.hub.link(&hit.id.page()),
                hit.text
            )
        };
        let nothing = found
            .hits
            .is_empty()
            .then(|| "Nothing was found.".to_owned());
        let parts: Vec<String> = found
            .caveat
            .map(|caveat| format!("[{caveat}]"))
            .into_iter()
            .chain(found.hits.iter().map(hit))
            .chain(nothing)
            .collect();
        Ok(ReadResult {
            is_outside: found.hits.iter().any(|hit| hit.kind == ItemKind::Document),
            ..parts.join("\n\n").into()
        })
    }
}

impl ReadTool for Find {
    async fn read(
        self,
        _: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let all = [
            draft.all(conn, ItemKind::Page).await?,
            draft.all(conn, ItemKind::Task).await?,
        ]
        .concat();
        Ok(listed(
            outline::most_like(&self.query, all, 10)
                .iter()
                .map(|found| format!("{} ({})", line(&draft, found), found.kind.as_str()))
                .collect(),
        ))
    }
}

impl ReadTool for ListPages {
    /// A tree that is too large is shown to the depth that fits, with what lies under each page
    /// counted.
    async fn read(
        self,
        _: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let top = self.id.map(|id| id.0).filter(|id| id.0 > 0);
        if let Some(id) = top {
            draft.get(conn, id).await?;
        }
        let mut under: HashMap<Option<ItemId>, Vec<OutlineEntry>> = HashMap::new();
        draft
            .all(conn, ItemKind::Page)
            .await?
            .into_iter()
            .for_each(|page| under.entry(page.parent).or_default().push(page));
        let children = |id: Option<ItemId>| under.get(&id).map_or(&[][..], Vec::as_slice);
        let mut level: Vec<&OutlineEntry> = children(top).iter().collect();
        let mut depth = 0;
        let mut rows = 0;
        while !level.is_empty() && rows + level.len() <= MAX_ROWS {
            (depth, rows) = (depth + 1, rows + level.len());
            level = level
                .iter()
                .flat_map(|page| children(Some(page.id)))
                .collect();
        }
        let mut next: Vec<(&OutlineEntry, usize)> =
            children(top).iter().rev().map(|page| (page, 1)).collect();
        let mut rows = Vec::new();
        while let Some((page, level)) = next.pop() {
            let below = children(Some(page.id));
            let hidden = if level >= depth && !below.is_empty() {
                format!(" (+{} under it)", below.len())
            } else {
                String::new()
            };
            rows.push(format!(
                "{}{}{hidden}",
                "  ".repeat(level - 1),
                line(&draft, page)
            ));
            next.extend(
                below
                    .iter()
                    .rev()
                    .filter(|_| level < depth)
                    .map(|page| (page, level + 1)),
            );
        }
        Ok(listed(rows))
    }
}

impl ReadTool for ListDocuments {
    async fn read(
        self,
        _: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let mut rows = Vec::new();
        for document in draft.all(conn, ItemKind::Document).await? {
            let last_error = connected::last_error(conn, document.id).await?;
            rows.push(format!(
                "{} {}{}",
                line(&draft, &document),
                document.note,
                last_error
                    .map(|why| format!(" [out of date: {why}]"))
                    .unwrap_or_default()
            ));
        }
        Ok(listed(rows))
    }
}

impl ReadTool for ListTemplates {
    async fn read(
        self,
        _: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        Ok(listed(
            draft
                .all(conn, ItemKind::Template)
                .await?
                .iter()
                .map(|template| format!("{}: {}", line(&draft, template), template.note))
                .collect(),
        ))
    }
}

impl ReadTool for ListTasks {
    async fn read(
        self,
        _: &KnowledgeContext<'_>,
        draft: Draft<'_>,
        conn: &mut Conn,
    ) -> Result<ReadResult> {
        let mut tasks = draft.all(conn, ItemKind::Task).await?;
        tasks.retain(|task| self.status.is_none() || task.status == self.status);
        tasks.sort_by_key(|task| {
            (
                matches!(task.status, Some(Stage::Done | Stage::Cancelled)),
                std::cmp::Reverse(task.id),
            )
        });
        Ok(listed(
            tasks.iter().map(|task| line(&draft, task)).collect(),
        ))
    }
}
