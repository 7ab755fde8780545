//! Finding and counting tasks.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Section, Task};
use crate::{
    attention::Scope,
    card::Page,
    ids::{PersonId, TaskId, TriggerId},
    store::Conn,
    text,
};

text_enum! {
    #[derive(Default)]
    pub enum Filter { #[default] All, Active, Waiting, Done, Failed }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Query {
    pub section: Section,
    pub filter: Filter,
    /// Looked for in titles and goals.
    pub search: String,
    pub page: i64,
}

macro_rules! matching {
    () => {
        concat!(
            in_scope!(),
            r" AND section = $3 AND searched LIKE $5 ESCAPE '\' AND CASE $4
                WHEN 'all' THEN TRUE
                WHEN 'active' THEN status IN ('queued', 'running', 'waiting')
                WHEN 'failed' THEN status IN ('failed', 'cancelled')
                ELSE status = $4 END"
        )
    };
}

impl Query {
    /// Newest first.
    pub async fn run(&self, conn: &mut Conn, scope: Scope) -> Result<(Page, Vec<Task>)> {
        let literal = |word: &str| text::fold(word).replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
        let pattern = format!("%{}%", self.search.split_whitespace().map(literal).collect::<Vec<_>>().join("%"));
        let count = concat!("SELECT count(*) FROM tasks JOIN runs ON runs.id = run_id WHERE ", matching!());
        let total = sql!(count, scope.person, scope.chat, self.section, self.filter, pattern).value(conn).await?;
        let page = Page::of(self.page, total);
        let rows = select_tasks!("WHERE ", matching!(), " ORDER BY tasks.id DESC LIMIT $6 OFFSET $7");
        let rows = sql!(rows, scope.person, scope.chat, self.section, self.filter, pattern, Page::SIZE, page.offset());
        Ok((page, rows.all(conn).await?))
    }
}

impl Task {
    pub async fn unfinished(conn: &mut Conn, scope: Scope) -> Result<Vec<Task>> {
        let select = select_tasks!("WHERE ", in_scope!(), " AND ", unfinished!(), " AND runs.kind = 'task'");
        sql!(select, scope.person, scope.chat).all(conn).await
    }

    pub(super) async fn unfinished_of(conn: &mut Conn, person: PersonId) -> Result<Vec<TaskId>> {
        let tasks = Task::unfinished(conn, Scope { person: Some(person), chat: None }).await?;
        Ok(tasks.iter().map(|task| task.id).collect())
    }

    pub async fn latest_of(conn: &mut Conn, trigger: TriggerId) -> Result<Option<Task>> {
        sql!(select_tasks!("WHERE trigger_id = $1 ORDER BY tasks.id DESC LIMIT 1"), trigger).optional(conn).await
    }
}
