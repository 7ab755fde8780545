//! Finding and counting tasks.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Section, Task};
use crate::{
    attention::Scope,
    card::Page,
    ids::{PersonId, TaskId, TriggerId},
    store::Conn,
    team::Person,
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
        let pattern = text::like(&self.search);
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

macro_rules! going {
    () => {
        concat!("(SELECT (SELECT name FROM agents WHERE agents.id = agent_id) AS agent, title, tasks.id AS task, tasks.created_at FROM tasks JOIN runs ON runs.id = run_id
            WHERE status = 'running' AND runs.kind = 'task' AND ($1 IS NULL OR person_id = $1)
          UNION ALL SELECT agents.name, title, NULL, reported_runs.created_at FROM reported_runs JOIN agents ON agents.id = agent_id
            WHERE status = 'running' AND ($1 IS NULL OR owner_id = $1) AND ", deployed!(), ") AS going")
    };
}

/// The hub's running tasks, and the runs that external agents say are going.
pub async fn count_going(conn: &mut Conn, person: &Person) -> Result<i64> {
    sql!(concat!("SELECT count(*) FROM ", going!()), person.sees_only()).value(conn).await
}

/// Each is an agent's name, a title and, of the hub's own, the task.
pub async fn going(
    conn: &mut Conn,
    person: &Person,
    page: i64,
) -> Result<(Page, Vec<(String, String, Option<TaskId>)>)> {
    let page = Page::of(page, count_going(conn, person).await?);
    let rows = concat!("SELECT agent, title, task FROM ", going!(), " ORDER BY created_at DESC LIMIT $2 OFFSET $3");
    Ok((page, sql!(rows, person.sees_only(), Page::SIZE, page.offset()).all(conn).await?))
}
