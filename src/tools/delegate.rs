use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, tool::Record};
use crate::{
    run::{RunOrigin, ToolOutcome, files::RunFile},
    store::{Conn, Tx, ids::FileId},
    work::{Depth, NewTask, StartedBy, Task, TaskKind},
};

/// Start a task that works on the side. From a chat this returns at once; from a task it waits and
/// returns the subtask's result.
#[derive(Deserialize, JsonSchema)]
pub struct Delegate {
    /// Everything needed to do it, and what to return.
    goal: String,
    /// A few words, in the person's language.
    title: Option<String>,
    #[serde(default)]
    depth: Depth,
    #[serde(default)]
    kind: TaskKind,
    /// The hub chooses agent, computer, engine and skill unless you name them.
    agent: Option<String>,
    computer: Option<String>,
    engine: Option<String>,
    skill: Option<String>,
    /// Numbers of files sent in this chat. By default, those of the last message.
    files: Option<Vec<i64>>,
}

impl Record for Delegate {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let by = match (caller.task, &*caller.run.origin) {
            (Some(parent), _) => StartedBy::Task(parent),
            (None, RunOrigin::Report { task, .. }) if Task::load(tx, *task).await?.second_try => {
                refuse!("tool-tried-twice")
            }
            (None, origin) => StartedBy::Agent {
                second_try: matches!(origin, RunOrigin::Report { .. }),
            },
        };
        let Delegate {
            goal,
            title,
            depth,
            kind,
            agent,
            computer,
            engine,
            skill,
            files,
        } = self;
        let route_args = super::route_args::RouteArgs {
            agent,
            computer,
            engine,
            skill,
        }
        .resolve(caller, tx)
        .await?;
        let exposure = caller.exposure_passed_with(tx, &goal).await?;
        let files = caller.files(tx, files).await?;
        let goal = &goal;
        let title = title.as_deref();
        let reply_to = caller.run.reply_to;
        let new = NewTask {
            by,
            exposure,
            goal,
            title,
            depth,
            kind,
            reply_to,
            route_args,
            files: &files,
            ..NewTask::default()
        };
        let task = Task::start(tx, caller.chat, new).await?;
        match caller.task {
            Some(parent) => parent.await_subtask(tx, task.id).await,
            None => Ok(ToolOutcome::Result(
                json!({ "id": task.id, "status": task.status, "with": task.who().to_string() })
                    .to_string(),
            )),
        }
    }
}

impl Caller<'_> {
    /// The files of these numbers, or else those that came with this turn.
    pub(super) async fn files(
        &self,
        conn: &mut Conn,
        numbers: Option<Vec<i64>>,
    ) -> Result<Vec<RunFile>> {
        let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) else {
            return RunFile::handed_to(conn, self.run.id).await;
        };
        let mut files = Vec::new();
        for id in numbers {
            files.push(
                RunFile::find(conn, self.chat.id, FileId(id))
                    .await?
                    .ok_or(msg!("file-unknown", id = id))?,
            );
        }
        Ok(files)
    }
}
