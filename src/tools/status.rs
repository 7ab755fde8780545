use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::{
    store::ids::TaskId,
    triggers::Trigger,
    work::{Task, list::TaskQuery},
};

/// List the latest tasks, or the reminders, schedules, watches, webhooks and channels, with their ids. With `task`, show that one whole.
#[derive(Deserialize, JsonSchema)]
pub struct StatusTool {
    of: StatusSubject,
    task: Option<i64>,
    page: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StatusSubject {
    Tasks,
    Schedules,
}

impl Perform for StatusTool {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let conn = &mut caller.hub.db.read();
        let scope = caller.chat.scope();
        let page = self.page.unwrap_or(1);
        let (page, rows): (_, Vec<String>) = match (self.of, self.task) {
            (_, Some(id)) => return Ok(Task::find(conn, scope, TaskId(id)).await?.account()),
            (StatusSubject::Tasks, None) => {
                let (page, tasks) = TaskQuery {
                    page,
                    ..TaskQuery::default()
                }
                .run(conn, scope)
                .await?;
                (page, tasks.iter().map(Task::summary).collect())
            }
            (StatusSubject::Schedules, None) => {
                let (page, triggers) = Trigger::list(conn, caller.chat, None, page).await?;
                (
                    page,
                    triggers
                        .iter()
                        .map(|trigger| trigger.summary(conn.now, &caller.chat.person))
                        .collect(),
                )
            }
        };
        Ok(format!(
            "{} in all, page {}:\n{}",
            page.total,
            page.number,
            rows.join("\n")
        ))
    }
}
