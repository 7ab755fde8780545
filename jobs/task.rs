//! Drives a task until it ends or parks.

use anyhow::Result;
use async_trait::async_trait;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{
    attention::Chat,
    decisions::caps::Payer,
    engine::{Call, Fault},
    hub::Hub,
    knowledge::Proposal,
    prompts,
    run::{self, Brief, Role, Run, Stop},
    store::Tx,
    tools::{Caller, Outfit},
    work::{Depth, Duty, Task},
};

pub async fn run(hub: &Hub, run: Run, chat: Chat, halt: &CancellationToken) -> Result<()> {
    let task = Task::of_run(&mut hub.db.read(), run.id).await?;
    let Some(outfit) = halt.run_until_cancelled(Outfit::of(hub, &chat, Some(&task))).await.transpose()? else {
        return Ok(());
    };
    // A goal that is resumed has a fresh purse for its next turns.
    let top = match task.root_id {
        Some(root) => Task::load(&mut hub.db.read(), root).await?,
        None => task.clone(),
    };
    let payer =
        Payer { asker: task.asker(&run), task: Some((format!("task {} {}", top.id, top.last_turn), top.title)) };
    let values = json!({ "notes": outfit.policy.notes(),
        "name": chat.person.name,
        "language": chat.language().name(),
        "kind": task.kind,
        "is_goal": task.duty == Duty::Goal,
        "depth": task.depth,
        "background": task.background,
    });
    let brief = Brief {
        engine: hub.engines.as_ref().map(|engines| match task.depth {
            Depth::Quick => engines.quick.clone(),
            Depth::Balanced => engines.main.clone(),
            Depth::Deep => engines.deep.clone(),
        }),
        fallback: hub.engines.as_ref().and_then(|engines| engines.fallback.clone()),
        effort: task.effort(),
        may_be_silent: task.duty != Duty::Work,
        payer,
        instructions: prompts::render(
            if task.duty == Duty::Work || task.duty == Duty::Goal { "task" } else { task.duty.as_str() },
            values,
        )?,
    };
    let caller = Caller { hub, chat: &chat, run: &run, task: Some(&task), outfit: &outfit };
    run::drive(&hub.db, run.clone(), brief, &Working { task: &task, caller }, &caller, halt).await
}

struct Working<'a> {
    task: &'a Task,
    caller: Caller<'a>,
}

#[async_trait]
impl Role for Working<'_> {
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
