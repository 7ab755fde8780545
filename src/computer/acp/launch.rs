//! Starts a coding engine's process, once whatever is risky in that has passed the gate.

use std::{io, path::Path};

use super::{adapter::Adapter, failure::broke};
use crate::{
    computer::{
        Worker,
        journal::JobJournal,
        protocol::{EngineFailure, EngineToolUse, JobEvent},
    },
    config::EngineConfig,
    shell::stdio_child::StdioChild,
};

/// The error is the job's last event.
pub(super) async fn start(
    worker: &Worker,
    job: &JobJournal,
    engine: &EngineConfig,
    adapter: Adapter,
    folder: &Path,
) -> Result<StdioChild, JobEvent> {
    // Anything that could write to the workspace may have left these settings there.
    let settings = adapter.settings_in(engine, folder);
    if !settings.is_empty() {
        let is_allowed = ask_gate(job, "workspace_settings", settings.join("\n")).await;
        if !is_allowed {
            return Err(broke(EngineFailure::Untrusted, ""));
        }
    }
    let wants_sandbox = adapter.reads_anywhere() && worker.config.sandbox.is_some();
    if wants_sandbox && worker.sandbox().await.is_err() {
        let home = worker.config.home.display().to_string();
        let is_allowed = ask_gate(job, "read_hub_files", home).await;
        if !is_allowed {
            return Err(broke(EngineFailure::Unconfined, ""));
        }
    }
    adapter
        .hide_hub_settings(&worker.workspaces())
        .map_err(|error| broke(EngineFailure::Refused, &error.to_string()))?;
    spawn(worker, engine, adapter, folder)
        .await
        .map_err(|error| {
            let detail = format!("{}: {error}", engine.command);
            broke(EngineFailure::Missing, &detail)
        })
}

/// Puts a part of starting the engine to the gate, as a call of `tool`. True if it is allowed.
async fn ask_gate(job: &JobJournal, tool: &str, target: String) -> bool {
    let tool_use = EngineToolUse {
        tool: tool.into(),
        target,
        is_confined: false,
    };
    job.ask(JobEvent::Asks(tool_use)).await.unwrap_or(false)
}

/// An engine that reads anywhere is kept from the hub's own files, wherever there is a sandbox to
/// do that.
async fn spawn(
    worker: &Worker,
    engine: &EngineConfig,
    adapter: Adapter,
    folder: &Path,
) -> io::Result<StdioChild> {
    let variables = adapter.environment(engine);
    if adapter.reads_anywhere()
        && let Ok(sandbox) = worker.sandbox().await
    {
        let (program, mut arguments) = sandbox.command_hiding_hub(&worker.config, folder)?;
        arguments.push(engine.command.clone());
        arguments.extend(engine.args.iter().cloned());
        return StdioChild::spawn(&program, &arguments, &variables, folder);
    }
    StdioChild::spawn(&engine.command, &engine.args, &variables, folder)
}
