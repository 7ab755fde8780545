//! A run whose thinking is done by a coding engine. Each of the engine's events is stored once,
//! with the number of the next. What it asks to do becomes a call like any other, so it passes the
//! gate and may park the run.

mod events;
mod session;
mod turn_end;

use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::json;

use self::events::EventOutcome;
pub use self::session::CoderSession;
use super::{
    RunFailure, RunStop, RunWait, compact, details,
    driver::{Driver, Flow, GO_ON, LeaseLost},
    step::new_call_id,
};
use crate::{
    computer::{
        WorkspaceHandle,
        protocol::{EnginePrompt, JobEvent, NodeJob, NodeOrder},
    },
    engine::{ModelProfile, ToolCall},
    text,
};

/// The tool that the loop calls with what an engine asks to do.
pub const PERMISSION: &str = "permission";
/// The result of that call when the gate has let it through.
pub const ALLOWED: &str = "Allowed.";
/// The tool that the loop calls with each new file in an engine's outbox.
pub const SEND_FILE: &str = "send_file";

/// The coding engine that a task is given to.
#[derive(Clone)]
pub struct CodingEngine {
    pub engine: String,
    /// The path of the hub's MCP server, and a key to it.
    pub knowledge: Option<(String, String)>,
}

/// The arguments of a call to [`PERMISSION`].
#[derive(Serialize, Deserialize)]
struct PermissionRequest {
    target: String,
    tool: String,
    is_confined: bool,
    /// The number of the event that asked, which the answer names.
    number: usize,
}

impl Driver<'_> {
    /// Takes the engine's turn one stage further: to its next request, or to its end.
    pub(super) async fn follow_coder(
        &mut self,
        coder: CodingEngine,
        workspace: WorkspaceHandle,
    ) -> Flow {
        let mut entries = self.transcript.entries.iter();
        let last_input = entries.rfind(|entry| entry.body.as_input().is_some());
        self.session
            .move_to_prompt(last_input.map(|entry| entry.id).unwrap_or_default());
        if self.session.has_ended {
            return self.end_coder_turn().await;
        }
        if self.run.calls_left <= 0 {
            return self.fail(RunFailure::OutOfSteps).await;
        }
        let profile = ModelProfile {
            name: coder.engine.clone(),
            ..ModelProfile::default()
        };
        if let Some(flow) = self.reserve(&profile, 0).await? {
            return flow;
        }
        self.follow_events(coder, workspace, &profile).await
    }

    /// Commits the engine's events one by one, until one needs the loop.
    async fn follow_events(
        &mut self,
        coder: CodingEngine,
        workspace: WorkspaceHandle,
        profile: &ModelProfile,
    ) -> Flow {
        let link = workspace.link()?;
        let ticket = self.run.ticket(self.session.prompt);
        let began = Instant::now();
        let job = NodeJob::Prompt(self.engine_prompt(&coder));
        let mut events = link.follow(ticket, self.session.next, workspace.workspace, job);
        if let Some((number, answer)) = self.last_permission() {
            let allowed = answer == ALLOWED;
            link.send(NodeOrder::Permit {
                ticket,
                number,
                allowed,
            });
        }
        loop {
            let number = events.next;
            let event = self.halt.run_until_cancelled(events.recv()).await;
            let event = event.ok_or(LeaseLost)??;
            self.session.next = events.next;
            self.note_usage(&event, profile, began);
            let wait = self.wait_after(&event);
            let mut tx = self.begin().await?;
            let doing = match &event {
                JobEvent::Doing(tool_use) => Some(self.call_on(&tool_use.tool, &tool_use.target)),
                _ => None,
            };
            let goes_on = matches!(
                event,
                JobEvent::Session(_) | JobEvent::Doing(_) | JobEvent::Did { .. }
            );
            if matches!(event, JobEvent::Did { .. })
                && details::has_unread(&mut tx, &self.run).await?
            {
                link.send(NodeOrder::Interrupt(ticket));
            }
            let outcome = self
                .store_event(&mut tx, number, event, wait.is_some())
                .await?;
            self.session.save(&mut tx, self.run.id).await?;
            if let EventOutcome::Fatal { failure, detail } = outcome {
                let failure = RunFailure::Engine {
                    engine: coder.engine,
                    computer: workspace.name,
                    failure,
                    detail,
                };
                return self.stop(tx, RunStop::Failed(failure)).await;
            }
            if let Some(wait) = wait {
                let until = tx.now + wait;
                self.run.park(&mut tx, RunWait::Model, Some(until)).await?;
                return self.stop(tx, RunStop::Parked).await;
            }
            self.hooks.advanced(&mut tx, doing.as_ref()).await?;
            tx.commit().await?;
            if !goes_on {
                return GO_ON;
            }
            if let Some(flow) = self.pause_if_held().await? {
                return flow;
            }
        }
    }

    /// The latest inputs for an engine that still has its session, and everything for one that
    /// has not.
    fn engine_prompt(&self, coder: &CodingEngine) -> EnginePrompt {
        let entries = &self.transcript.entries;
        let end = entries.partition_point(|entry| entry.id <= self.session.prompt);
        let entries = &entries[..end];
        let mut news: Vec<&str> = entries
            .iter()
            .rev()
            .map_while(|entry| entry.body.as_input())
            .collect();
        news.reverse();
        EnginePrompt {
            engine: coder.engine.clone(),
            session: self.session.id.clone(),
            news: news.join("\n\n"),
            whole: format!(
                "{}\n\n{}",
                self.config.instructions,
                compact::retell(entries)
            ),
            knowledge: coder.knowledge.clone(),
        }
    }

    /// The number of the last request of this prompt, and what the gate made of it.
    fn last_permission(&self) -> Option<(usize, &str)> {
        let calls = self.transcript.calls();
        let (call, result) = calls
            .into_iter()
            .rfind(|(call, _)| call.name == PERMISSION)?;
        let request = PermissionRequest::deserialize(&call.arguments).ok()?;
        Some((request.number, result?))
    }

    /// A call with nothing but its subject, written as a model would have called the hub's tool.
    fn call_on(&self, tool: &str, subject: &str) -> ToolCall {
        let argument = self.tools.subject_argument(tool).unwrap_or("subject");
        ToolCall {
            id: new_call_id(),
            name: text::line(tool, 64),
            arguments: json!({ argument: subject }),
        }
    }
}
