use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Caller, needed, tool::Record};
use crate::{
    attention::{MessageSubject, NewMessage},
    run::{Exposure, RELAYED, RunOrigin, ToolOutcome},
    store::{Tx, ids::TaskId},
    work::{SteerOutcome, Task},
};

/// Tell a task a detail or the answer to its question (a finished one carries on), or cancel it.
#[derive(Deserialize, JsonSchema)]
pub struct ManageTask {
    action: ManageTaskAction,
    id: i64,
    /// What to tell it.
    text: Option<String>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum ManageTaskAction {
    Tell,
    Cancel,
}

/// A task manages its own subtasks, and the assistant answers the question that it was given.
pub fn steers(caller: &Caller, arguments: &Value) -> bool {
    let is_asked = matches!(*caller.run.origin, RunOrigin::Report { task, question: true, .. } if arguments["id"] == task.0);
    caller.task.is_none() && !is_asked
}

impl Record for ManageTask {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let chat = caller.chat;
        let language = caller.chat.language();
        let task = Task::find(tx, chat.scope(), TaskId(self.id)).await?;
        if caller
            .task
            .is_some_and(|parent| task.parent_id != Some(parent.id))
        {
            refuse!("task-unknown", id = task.id);
        }
        if self.action == ManageTaskAction::Cancel {
            task.cancel(tx).await?;
            if caller.task.is_none() {
                chat.send(
                    tx,
                    NewMessage::about(
                        task.cancelled_receipt(language),
                        MessageSubject::Task(task.id),
                    ),
                )
                .await?;
            }
            return Ok(ToolOutcome::Result("Cancelled.".into()));
        }
        let text = needed(self.text, "text")?;
        let exposure = caller.exposure_passed_with(tx, &text).await?;
        task.run(tx).await?.expose(tx, exposure).await?;
        let files = caller.files(tx, None).await?;
        let mark = if exposure == Exposure::BOTH {
            RELAYED
        } else {
            ""
        };
        let told = task
            .tell_with(tx, &caller.asker().actor, &format!("{mark}{text}"), &files)
            .await?;
        if let Some(parent) = caller.task {
            return parent.await_subtask(tx, task.id).await;
        }
        chat.send(tx, task.told_receipt(told, &text, language))
            .await?;
        let result = if told == SteerOutcome::Passed {
            "It gets this at its next step."
        } else {
            "It is going on with this."
        };
        Ok(ToolOutcome::Result(result.into()))
    }
}
