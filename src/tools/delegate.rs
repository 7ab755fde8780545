//! The `delegate` tool: starting a task or a subtask.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, Commitment, Record, Resume, Risk, Tool, ToolSubject, route_args::RouteArgs};
use crate::{
    run::{Exposure, RunOrigin, ToolOutcome},
    store::Tx,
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

impl Tool for Delegate {
    const NAME: &str = "delegate";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;

    fn is_offered(caller: &Caller) -> bool {
        caller.is_chat() || caller.is_work()
    }

    /// The task takes on this run's exposure, and its own calls pass the gate.
    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Record for Delegate {
    const COMMITMENT: Commitment = Commitment::FollowUp;

    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let by = started_by(caller, tx).await?;
        let route = RouteArgs {
            agent: self.agent,
            computer: self.computer,
            engine: self.engine,
            skill: self.skill,
        };
        let route_args = route.resolve(caller, tx).await?;
        let exposure = caller.exposure_passed_with(tx, &self.goal).await?;
        let files = caller.files(tx, self.files).await?;
        let new = NewTask {
            by,
            exposure,
            goal: &self.goal,
            title: self.title.as_deref(),
            depth: self.depth,
            kind: self.kind,
            reply_to: caller.run.reply_to,
            route_args,
            files: &files,
            ..NewTask::default()
        };
        let task = Task::start(tx, caller.chat, new).await?;
        if let Some(parent) = caller.task {
            return parent.await_subtask(tx, task.id).await;
        }
        let result =
            json!({ "id": task.id, "status": task.status, "with": task.who().to_string() });
        Ok(ToolOutcome::Result(result.to_string()))
    }
}

/// A turn that hears a task's report may try the work once more, and no more than that.
async fn started_by<'a>(caller: Caller<'a>, tx: &mut Tx) -> Result<StartedBy<'a>> {
    if let Some(parent) = caller.task {
        return Ok(StartedBy::Task(parent));
    }
    let RunOrigin::Report { task, .. } = *caller.run.origin else {
        return Ok(StartedBy::Agent { second_try: false });
    };
    if Task::load(tx, task).await?.second_try {
        refuse!("tool-tried-twice");
    }
    Ok(StartedBy::Agent { second_try: true })
}
