//! Drives a task until it ends or parks.

use anyhow::Result;
use async_trait::async_trait;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{
    attention::Chat,
    chat::promise::{self, Promise},
    computer::Away,
    decisions::caps::Payer,
    engine::{Call, Fault},
    hub::Hub,
    ids::StepId,
    knowledge::{Project, Proposal},
    prompts,
    run::{self, Brief, Coder, Exposure, Role, Run, Stop, files::File},
    store::Tx,
    team::Skill,
    tools::{Caller, Outfit},
    work::{Depth, Duty, Task},
};

/// A longer answer is the work itself, whatever it says.
const MAX_ANNOUNCEMENT_BYTES: usize = 300;

pub async fn run(hub: &Hub, run: Run, chat: Chat, halt: &CancellationToken) -> Result<()> {
    let task = Task::of_run(&mut hub.db.read(), run.id).await?;
    let Some(outfit) = halt.run_until_cancelled(Outfit::of(hub, &chat, run.agent_id, Some(&task))).await.transpose()?
    else {
        return Ok(());
    };
    // A goal that is resumed has a fresh purse for its next turns.
    let top = match task.root_id {
        Some(root) => Task::load(&mut hub.db.read(), root).await?,
        None => task.clone(),
    };
    let payer =
        Payer { asker: task.asker(&run), task: Some((format!("task {} {}", top.id, top.last_turn), top.title)) };
    let values = json!({ "agent": outfit.briefing(run.agent_id),
        "computer": task.computer,
        "name": chat.person.name,
        "language": chat.language().name(),
        "kind": task.kind,
        "is_goal": task.duty == Duty::Goal,
        "depth": task.depth,
        "background": task.background,
    });
    let prompt = match task.duty {
        _ if task.route.coder().is_some() => "coder",
        Duty::Work | Duty::Goal => "task",
        duty => duty.as_str(),
    };
    let mut instructions = prompts::render(prompt, values)?;
    let skill = task.route.skill.as_ref().and_then(|name| outfit.shelf.find(name).ok());
    if let Some(skill) = skill {
        instructions += &format!(
            "\n\nFollow this skill. Any files of its own are in skills/{}/.\n{}",
            skill.name,
            skill.open(&mut hub.db.read()).await?
        );
    }
    let brief = Brief {
        coder: coder(hub, &chat, &task, &outfit).await?,
        station: outfit.station.clone(),
        instructions,
        engine: hub.engines.as_ref().map(|engines| match (task.route.engine.as_deref(), task.depth) {
            (Some("quick"), _) => engines.quick.clone(),
            (Some("deep"), _) | (_, Depth::Deep) => engines.deep.clone(),
            (_, Depth::Quick) => engines.quick.clone(),
            (_, Depth::Balanced) => engines.main.clone(),
        }),
        fallback: hub.engines.as_ref().and_then(|engines| engines.fallback.clone()),
        effort: task.effort(),
        kind: task.kind.as_str(),
        language: chat.language(),
        payer,
    };
    let caller = Caller { hub, chat: &chat, run: &run, task: Some(&task), outfit: &outfit, step: StepId(0) };
    run::drive(&hub.db, run.clone(), brief, &Working { task: &task, caller, skill }, &caller, halt).await
}

/// The hub cannot see all that a coding engine reads, so it counts as having read anything.
async fn coder(hub: &Hub, chat: &Chat, task: &Task, outfit: &Outfit) -> Result<Option<Coder>> {
    let Some(engine) = task.route.coder() else { return Ok(None) };
    let (mut tx, mut knowledge) = (hub.db.begin().await?, None);
    task.run(&mut tx).await?.expose(&mut tx, Exposure::BOTH).await?;
    if outfit.right.is_some() {
        let project = Project::current(&mut tx, chat, task.project_id).await?.project;
        knowledge = Some((format!("mcp/{}", project.slug), task.make_key(&mut tx).await?));
    }
    tx.commit().await.map(|()| Some(Coder { engine: engine.into(), knowledge }))
}

struct Working<'a> {
    skill: Option<&'a Skill>,
    task: &'a Task,
    caller: Caller<'a>,
}

#[async_trait]
impl Role for Working<'_> {
    /// A file that cannot be put in the workspace is one that the task finds missing.
    async fn prepare(&self) -> Result<()> {
        let (hub, run) = (self.caller.hub, self.task.run_id);
        let Some(station) = &self.caller.outfit.station else { return Ok(()) };
        let pardon = |done: Result<()>| done.or_else(|error| if error.is::<Away>() { Err(error) } else { Ok(()) });
        if let Some(skill) = self.skill {
            pardon(self.caller.unpack(skill).await.map(drop))?;
        }
        for file in File::handed_to(&mut hub.db.read(), run).await? {
            pardon(
                async { station.put(&file.path(), &tokio::fs::read(file.blob.path(&hub.config.home)).await?).await }
                    .await,
            )?;
            let mut tx = hub.db.begin().await?;
            file.mark_placed(&mut tx, run).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    fn may_be_silent(&self, _: &[&Call]) -> bool {
        self.task.duty != Duty::Work
    }

    /// A task that has done nothing yet is not finished by saying that it will report.
    async fn keeps_word(&self, _: &mut Tx, answer: &str, calls: &[&Call]) -> Result<bool> {
        let is_brief = answer.len() < MAX_ANNOUNCEMENT_BYTES;
        Ok(!(calls.is_empty() && is_brief && promise::find(answer).contains(&Promise::Report)))
    }

    async fn advanced(&self, tx: &mut Tx, next: Option<&Call>) -> Result<()> {
        self.task.set_activity(tx, next.and_then(|call| self.caller.activity(call))).await
    }

    async fn fell_back(&self, tx: &mut Tx, fault: &Fault) -> Result<()> {
        super::tell_of_fallback(tx, self.caller.chat, fault).await
    }

    async fn stopped(&self, tx: &mut Tx, stop: Stop) -> Result<()> {
        if self.task.parent_id.is_none() && !matches!(stop, Stop::Parked) {
            Proposal::tell_of(tx, &self.caller.conversation(), !self.task.background).await?;
        }
        self.task.stopped(tx, stop).await
    }
}
