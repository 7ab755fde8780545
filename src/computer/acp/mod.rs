//! One prompt of a coding engine, over the Agent Client Protocol. The engine is started for it, and
//! ended after it.

mod adapter;
mod conversation;
mod failure;
mod launch;
mod monitor;
mod session;
mod tool_use;
mod updates;

use std::{path::PathBuf, sync::Arc};

use agent_client_protocol::Error;
use tokio::process::Child;

#[cfg(feature = "testing")]
pub use self::tool_use::KNOWLEDGE_TOOLS;
use self::{
    adapter::Adapter, conversation::AcpConversation, failure::broke, monitor::OutputMonitor,
};
use super::{
    Worker,
    journal::JobJournal,
    protocol::{EngineFailure, EnginePrompt, JobEvent},
};
use crate::time::clock::SECOND;

/// Runs the prompt in the workspace at `folder`, and returns the job's last event.
pub(super) async fn run_prompt(
    worker: &Worker,
    job: &Arc<JobJournal>,
    prompt: EnginePrompt,
    folder: PathBuf,
) -> JobEvent {
    let engines = &worker.config.engines;
    let Some(engine) = engines.iter().find(|engine| engine.name == prompt.engine) else {
        return broke(EngineFailure::Missing, "");
    };
    let adapter = Adapter::guess(engine);
    let mut process = match launch::start(worker, job, engine, adapter, &folder).await {
        Ok(process) => process,
        Err(last_event) => return last_event,
    };
    let child = &mut process.child;
    let stdin = child.stdin.take().expect("stdin is piped");
    let stdout = child.stdout.take().expect("stdout is piped");
    let stderr = child.stderr.take().expect("stderr is piped");

    let monitor = Arc::new(OutputMonitor::default());
    let conversation = AcpConversation::new(job, engine, adapter, &folder, &monitor);
    let reading_stderr = tokio::spawn(monitor.clone().read_stderr(stderr));
    let talking = conversation
        .clone()
        .connect(stdin, stdout, worker, prompt, &folder);
    let error = tokio::select! {
        outcome = talking => match outcome {
            Ok(last_event) => return last_event,
            Err(error) => Some(error),
        },
        () = conversation.wait_until_stuck() => None,
        () = wait_for_exit(child) => Some(Error::internal_error()),
    };

    let last_words = async { tokio::join!(child.wait(), reading_stderr) };
    let _ = tokio::time::timeout(SECOND, last_words).await;
    let exit = child.try_wait().ok().flatten();
    failure::diagnose(&monitor, error, exit)
}

/// Resolves a second after the engine exits. The end of its output cannot be waited for, since what
/// it has left running may hold that open.
async fn wait_for_exit(child: &mut Child) {
    let _ = child.wait().await;
    tokio::time::sleep(SECOND).await;
}
