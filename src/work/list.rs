//! Finding and counting tasks.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Task, TaskSection};
use crate::{
    attention::Scope,
    display::card::ListPage,
    store::{
        Conn,
        ids::{PersonId, TaskId, TriggerId},
    },
    team::Person,
    text,
};

text_enum! {
    #[derive(Default)]
    pub enum TaskFilter { #[default] All, Active, Waiting, Done, Failed }
}

/// One page of the list of tasks, with its filters.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TaskQuery {
    pub section: TaskSection,
    pub filter: TaskFilter,
    /// The words to look for in titles and goals.
    pub search: String,
    pub page: i64,
}

macro_rules! matching {
    () => {
        concat!(
            in_scope!(),
            r" AND section = $section AND searched LIKE $pattern ESCAPE '\' AND CASE $filter
                WHEN 'all' THEN TRUE
                WHEN 'active' THEN status IN ('queued', 'running', 'waiting')
                WHEN 'failed' THEN status IN ('failed', 'cancelled')
                ELSE status = $filter END"
        )
    };
}

impl TaskQuery {
    /// Reads the page, newest first.
    pub async fn run(&self, conn: &mut Conn, scope: Scope) -> Result<(ListPage, Vec<Task>)> {
        let pattern = text::like_pattern(&self.search);
        const COUNT: &str = concat!(
            "SELECT count(*) FROM tasks JOIN runs ON runs.id = run_id WHERE ",
            matching!()
        );
        const ROWS: &str = select_tasks!(
            "WHERE ",
            matching!(),
            " ORDER BY tasks.id DESC LIMIT $limit OFFSET $offset"
        );
        let count = sql!(
            COUNT,
            scope_person = scope.person,
            scope_chat = scope.chat,
            section = self.section,
            filter = self.filter,
            pattern = pattern
        );
        let page = ListPage::of(self.page, count.value(conn).await?);
        let rows = sql!(
            ROWS,
            scope_person = scope.person,
            scope_chat = scope.chat,
            section = self.section,
            filter = self.filter,
            pattern = pattern,
            limit = ListPage::SIZE,
            offset = page.offset()
        );
        Ok((page, rows.all(conn).await?))
    }
}

impl Task {
    pub async fn unfinished(conn: &mut Conn, scope: Scope) -> Result<Vec<Task>> {
        const SELECT: &str = select_tasks!(
            "WHERE ",
            in_scope!(),
            " AND ",
            unfinished!(),
            " AND runs.kind = 'task'"
        );
        sql!(SELECT, scope_person = scope.person, scope_chat = scope.chat)
            .all(conn)
            .await
    }

    pub(super) async fn unfinished_of(conn: &mut Conn, person: PersonId) -> Result<Vec<TaskId>> {
        let scope = Scope {
            person: Some(person),
            chat: None,
        };
        let tasks = Task::unfinished(conn, scope).await?;
        Ok(tasks.iter().map(|task| task.id).collect())
    }

    pub async fn latest_of(conn: &mut Conn, trigger: TriggerId) -> Result<Option<Task>> {
        sql!(
            select_tasks!("WHERE trigger_id = $1 ORDER BY tasks.id DESC LIMIT 1"),
            trigger
        )
        .optional(conn)
        .await
    }
}

/// The running tasks and reported runs of the person `$1`, or of everyone, as a table.
macro_rules! going {
    () => {
        concat!(
            "(SELECT (SELECT name FROM agents WHERE agents.id = agent_id) AS agent, title,
                tasks.id AS task, tasks.created_at
            FROM tasks JOIN runs ON runs.id = run_id
            WHERE status = 'running' AND runs.kind = 'task' AND ($1 IS NULL OR person_id = $1)
            UNION ALL SELECT agents.name, title, NULL, reported_runs.created_at
            FROM reported_runs JOIN agents ON agents.id = agent_id
            WHERE status = 'running' AND ($1 IS NULL OR owner_id = $1) AND ",
            deployed!(),
            ") AS going"
        )
    };
}

/// Counts the hub's running tasks, and the runs that external agents say are going.
pub async fn count_going(conn: &mut Conn, person: &Person) -> Result<i64> {
    sql!(
        concat!("SELECT count(*) FROM ", going!()),
        person.visible_person()
    )
    .value(conn)
    .await
}

/// One page of what is running. Each row is an agent's name, a title and, if there is one, a task.
pub async fn going(
    conn: &mut Conn,
    person: &Person,
    page: i64,
) -> Result<(ListPage, Vec<(String, String, Option<TaskId>)>)> {
    let page = ListPage::of(page, count_going(conn, person).await?);
    const ROWS: &str = concat!(
        "SELECT agent, title, task FROM ",
        going!(),
        " ORDER BY created_at DESC LIMIT $2 OFFSET $3"
    );
    let rows = sql!(ROWS, person.visible_person(), ListPage::SIZE, page.offset());
    Ok((page, rows.all(conn).await?))
}
