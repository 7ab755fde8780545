use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, tool::Record};
use crate::{
    run::{Origin, Outcome},
    store::Tx,
    work::{Depth, Kind, NewTask, StartedBy, Task},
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
    kind: Kind,
}

impl Record for Delegate {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        let by = match (caller.task, &*caller.run.origin) {
            (Some(parent), _) => StartedBy::Task(parent),
            (None, Origin::Report { task, .. }) if Task::load(tx, *task).await?.second_try => {
                refuse!("tool-tried-twice")
            }
            (None, origin) => StartedBy::Agent { second_try: matches!(origin, Origin::Report { .. }) },
        };
        let Delegate { goal, title, depth, kind } = &self;
        let (title, reply_to) = (title.as_deref(), caller.run.reply_to);
        let exposure = caller.exposure(tx).await?;
        let new = NewTask { by, exposure, goal, title, depth: *depth, kind: *kind, reply_to, ..NewTask::default() };
        let task = Task::start(tx, caller.chat, new).await?;
        match caller.task {
            Some(parent) => parent.await_subtask(tx, task.id).await,
            None => Ok(Outcome::Result(json!({ "id": task.id, "status": task.status }).to_string())),
        }
    }
}
