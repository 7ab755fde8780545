//! Drives a task until it ends or parks.

use anyhow::Result;
use async_trait::async_trait;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{
    attention::Chat,
    chat::promise::{self, Promise},
    computer::ComputerOffline,
    decisions::caps::Payer,
    engine::{ModelError, ToolCall},
    hub::Hub,
    knowledge::{Project, Proposal},
    run::{self, Coder, Exposure, Run, RunConfig, RunHooks, RunStop, files::RunFile},
    store::{Tx, ids::StepId},
    team::Skill,
    tools::{Caller, RunContext},
    wording::prompts,
    work::{Depth, Task, TaskPurpose},
};

/// A longer answer is the work itself, whatever it says.
const MAX_ANNOUNCEMENT_BYTES: usize = 300;

pub async fn run(hub: &Hub, run: Run, chat: Chat, halt: &CancellationToken) -> Result<()> {
    let task = Task::of_run(&mut hub.db.read(), run.id).await?;
    let Some(context) = halt
        .run_until_cancelled(RunContext::of(hub, &chat, run.agent_id, Some(&task)))
        .await
        .transpose()?
    else {
        return Ok(());
    };
    // A goal that is resumed has a fresh purse for its next turns.
    let top = match task.root_id {
        Some(root) => Task::load(&mut hub.db.read(), root).await?,
        None => task.clone(),
    };
    let payer = Payer {
        asker: task.asker(&run),
        task: Some((format!("task {} {}", top.id, top.last_turn), top.title)),
    };
    let values = json!({ "agent": context.briefing(run.agent_id),
        "computer": task.computer,
        "name": chat.person.name,
        "language": chat.language().name(),
        "kind": task.kind,
        "is_goal": task.purpose == TaskPurpose::Goal,
        "depth": task.depth,
        "background": task.background,
    });
    let prompt = match task.purpose {
        _ if task.route.coder().is_some() => "coder",
        TaskPurpose::Work | TaskPurpose::Goal => "task",
        purpose => purpose.as_str(),
    };
    let mut instructions = prompts::render(prompt, values)?;
    let skill = task
        .route
        .skill
        .as_ref()
        .and_then(|name| context.catalog.find(name).ok());
    if let Some(skill) = skill {
        instructions += &format!(
            "\n\nFollow this skill. Any files of its own are in skills/{}/.\n{}",
            skill.name,
            skill.open(&mut hub.db.read()).await?
        );
    }
    let config = RunConfig {
        coder: coder(hub, &chat, &task, &context).await?,
        workspace: context.workspace.clone(),
        instructions,
        engine: hub.engines.as_ref().map(|engines| {
            match (task.route.engine.as_deref(), task.depth) {
                (Some("quick"), _) => engines.quick.clone(),
                (Some("deep"), _) | (_, Depth::Deep) => engines.deep.clone(),
                (_, Depth::Quick) => engines.quick.clone(),
                (_, Depth::Balanced) => engines.main.clone(),
            }
        }),
        fallback: hub
            .engines
            .as_ref()
            .and_then(|engines| engines.fallback.clone()),
        effort: task.effort(),
        kind: task.kind.as_str(),
        language: chat.language(),
        payer,
    };
    let caller = Caller {
        hub,
        chat: &chat,
        run: &run,
        task: Some(&task),
        context: &context,
        step: StepId(0),
    };
    run::drive(
        &hub.db,
        run.clone(),
        config,
        &TaskHooks {
            task: &task,
            caller,
            skill,
        },
        &caller,
        halt,
    )
    .await
}

/// The hub cannot see all that a coding engine reads, so it counts as having read anything.
async fn coder(hub: &Hub, chat: &Chat, task: &Task, context: &RunContext) -> Result<Option<Coder>> {
    let Some(engine) = task.route.coder() else {
        return Ok(None);
    };
    let mut tx = hub.db.begin().await?;
    let mut knowledge = None;
    task.run(&mut tx)
        .await?
        .expose(&mut tx, Exposure::BOTH)
        .await?;
    if context.right.is_some() {
        let project = Project::current(&mut tx, chat, task.project_id)
            .await?
            .project;
        knowledge = Some((
            format!("mcp/{}", project.slug),
            task.make_key(&mut tx).await?,
        ));
    }
    tx.commit().await.map(|()| {
        Some(Coder {
            engine: engine.into(),
            knowledge,
        })
    })
}

struct TaskHooks<'a> {
    skill: Option<&'a Skill>,
    task: &'a Task,
    caller: Caller<'a>,
}

#[async_trait]
impl RunHooks for TaskHooks<'_> {
    /// A file that cannot be put in the workspace is one that the task finds missing.
    async fn prepare(&self) -> Result<()> {
        let hub = self.caller.hub;
        let run = self.task.run_id;
        let Some(workspace) = &self.caller.context.workspace else {
            return Ok(());
        };
        let reset_crash_count = |done: Result<()>| {
            done.or_else(|error| {
                if error.is::<ComputerOffline>() {
                    Err(error)
                } else {
                    Ok(())
                }
            })
        };
        if let Some(skill) = self.skill {
            reset_crash_count(self.caller.unpack(skill).await.map(drop))?;
        }
        for file in RunFile::handed_to(&mut hub.db.read(), run).await? {
            reset_crash_count(
                async {
                    workspace
                        .put(
                            &file.path(),
                            &tokio::fs::read(file.blob.path(&hub.config.home)).await?,
                        )
                        .await
                }
                .await,
            )?;
            let mut tx = hub.db.begin().await?;
            file.mark_placed(&mut tx, run).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    fn may_be_silent(&self, _: &[&ToolCall]) -> bool {
        self.task.purpose != TaskPurpose::Work
    }

    /// A task that has done nothing yet is not finished by saying that it will report.
    async fn keeps_word(&self, _: &mut Tx, answer: &str, calls: &[&ToolCall]) -> Result<bool> {
        let is_brief = answer.len() < MAX_ANNOUNCEMENT_BYTES;
        Ok(!(calls.is_empty() && is_brief && promise::find(answer).contains(&Promise::Report)))
    }

    async fn advanced(&self, tx: &mut Tx, next: Option<&ToolCall>) -> Result<()> {
        self.task
            .set_activity(tx, next.and_then(|call| self.caller.activity(call)))
            .await
    }

    async fn fell_back(&self, tx: &mut Tx, fault: &ModelError) -> Result<()> {
        super::tell_of_fallback(tx, self.caller.chat, fault).await
    }

    async fn stopped(&self, tx: &mut Tx, stop: RunStop) -> Result<()> {
        if self.task.parent_id.is_none() && !matches!(stop, RunStop::Parked) {
            Proposal::tell_of(tx, &self.caller.conversation(), !self.task.background).await?;
        }
        self.task.stopped(tx, stop).await
    }
}
