//! The exchange with a running engine: its session, the prompt, its requests for permission and its
//! answer.

use std::{
    io,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use agent_client_protocol::{
    Agent, Client, Error, Lines, on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::{ConnectionTo, schema::*},
};
use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec, LinesCodecError};

use super::{
    adapter::Adapter,
    failure::{broke, classify},
    monitor::OutputMonitor,
    session::{self, EngineSession},
    updates::SessionUpdates,
};
use crate::{
    computer::{
        Worker,
        journal::JobJournal,
        protocol::{EngineFailure, EnginePrompt, JobEvent, MAX_MESSAGE},
    },
    config::EngineConfig,
    time::clock::{SECOND, Timestamp},
};

/// How long an engine may be silent, unless its settings say otherwise.
const DEFAULT_PATIENCE_SECONDS: u64 = 600;
/// The folder in which an engine leaves the files that are for the person.
const OUTBOX: &str = "outbox";
const MAX_OUTBOX_FILES: usize = 1_000;
/// The notification in which an adapter says how it is signed in.
const AUTH_STATUS: &str = "_auth/status_update";

/// The hub's side of one prompt. The connection's handlers share it.
pub(super) struct AcpConversation {
    job: Arc<JobJournal>,
    config: EngineConfig,
    monitor: Arc<OutputMonitor>,
    updates: Mutex<SessionUpdates>,
    /// Whether the prompt has been sent. Before that, updates only replay an earlier session.
    is_prompted: AtomicBool,
    /// Whether the engine's last request was rejected, at which some engines cancel their turn.
    was_rejected: AtomicBool,
}

impl AcpConversation {
    pub fn new(
        job: &Arc<JobJournal>,
        engine: &EngineConfig,
        adapter: Adapter,
        folder: &Path,
        monitor: &Arc<OutputMonitor>,
    ) -> Arc<AcpConversation> {
        let mut updates = SessionUpdates::new(folder.to_owned(), adapter);
        updates.is_subscribed = adapter.has_subscription(engine);
        Arc::new(AcpConversation {
            job: job.clone(),
            config: engine.clone(),
            monitor: monitor.clone(),
            updates: updates.into(),
            is_prompted: false.into(),
            was_rejected: false.into(),
        })
    }

    /// Resolves once the engine hangs, or has printed too many stray lines. Waiting for a person
    /// does not count as silence.
    pub async fn wait_until_stuck(&self) {
        let mut silent_since = Instant::now();
        loop {
            tokio::time::sleep(SECOND / 2).await;
            if self.job.is_asking() {
                silent_since = Instant::now();
            } else if let Some(last_message_at) = self.monitor.last_message_at() {
                silent_since = silent_since.max(last_message_at);
            }
            if silent_since.elapsed() > self.max_silence()
                || self.monitor.has_too_many_stray_lines()
            {
                return;
            }
        }
    }

    /// A start, which may download the engine, gets a fifth of the usual time, and a tool three
    /// times as much.
    fn max_silence(&self) -> Duration {
        let seconds = self.config.patience.unwrap_or(DEFAULT_PATIENCE_SECONDS);
        let patience = Duration::from_secs(seconds);
        if !self.is_prompted.load(Relaxed) {
            patience / 5
        } else if self.updates.lock().is_in_a_call() {
            patience * 3
        } else {
            patience
        }
    }

    fn on_line(&self, line: Result<String, LinesCodecError>) -> Option<io::Result<String>> {
        let message = self.monitor.filter_line(line)?;
        if let Ok(message) = &message {
            self.note_auth_status(message);
        }
        Some(message)
    }

    fn on_update(&self, update: SessionUpdate) {
        if !self.is_prompted.load(Relaxed) {
            return;
        }
        let event = self.updates.lock().apply(update);
        if let Some(event) = event {
            self.job.push(event);
        }
    }

    fn note_auth_status(&self, line: &str) {
        if line.contains(AUTH_STATUS)
            && let Ok(message) = line.parse::<Value>()
            && message["method"] == AUTH_STATUS
        {
            self.updates.lock().is_subscribed =
                message["params"]["authStatus"]["kind"] == "account";
        }
    }

    /// Speaks the protocol until the prompt is answered, and returns the job's last event.
    pub async fn connect(
        self: Arc<Self>,
        input: ChildStdin,
        output: ChildStdout,
        worker: &Worker,
        prompt: EnginePrompt,
        folder: &Path,
    ) -> Result<JobEvent, Error> {
        let for_lines = self.clone();
        let for_updates = self.clone();
        let for_requests = self.clone();
        let outgoing = SinkExt::<String>::sink_map_err(
            FramedWrite::new(input, LinesCodec::new()),
            io::Error::other,
        );
        let incoming = FramedRead::new(output, LinesCodec::new_with_max_length(MAX_MESSAGE))
            .filter_map(move |line| std::future::ready(for_lines.on_line(line)));
        let on_notification = async move |notice: SessionNotification, _: ConnectionTo<Agent>| {
            for_updates.on_update(notice.update);
            Ok(())
        };
        Client
            .v1()
            .on_receive_notification(on_notification, on_receive_notification!())
            .on_receive_request(
                async move |request: RequestPermissionRequest,
                            responder,
                            connection: ConnectionTo<Agent>| {
                    let outcome = for_requests.clone().ask_permission(request);
                    connection.spawn(async move {
                        responder.respond(RequestPermissionResponse::new(outcome.await))
                    })
                },
                on_receive_request!(),
            )
            .connect_with(
                Lines::new(outgoing, incoming),
                async |engine: ConnectionTo<Agent>| self.run(engine, worker, prompt, folder).await,
            )
            .await
    }

    /// Puts the engine's request to the hub. Only "once" is ever chosen, so that each use of a tool
    /// passes the gate.
    fn ask_permission(
        self: Arc<Self>,
        request: RequestPermissionRequest,
    ) -> impl Future<Output = RequestPermissionOutcome> {
        let tool_use = self.updates.lock().requested_tool_use(&request.tool_call);
        let answer = if tool_use.is_knowledge_call() {
            None
        } else {
            Some(self.job.ask(JobEvent::Asks(tool_use)))
        };
        async move {
            // `None` when the job is interrupted before the hub answers.
            let is_allowed = match answer {
                Some(answer) => {
                    let answer = self.job.interrupted.run_until_cancelled(answer).await;
                    answer.and_then(Result::ok)
                }
                None => Some(true),
            };
            self.was_rejected.store(is_allowed == Some(false), Relaxed);
            let kind = match is_allowed {
                Some(true) => Some(PermissionOptionKind::AllowOnce),
                Some(false) => Some(PermissionOptionKind::RejectOnce),
                None => None,
            };
            let chosen = request
                .options
                .into_iter()
                .find(|option| Some(option.kind) == kind);
            let Some(option) = chosen else {
                return RequestPermissionOutcome::Cancelled;
            };
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
        }
    }

    /// Opens the session, sends the prompt, and returns the job's last event.
    async fn run(
        &self,
        engine: ConnectionTo<Agent>,
        worker: &Worker,
        prompt: EnginePrompt,
        folder: &Path,
    ) -> Result<JobEvent, Error> {
        let greeting = engine
            .send_request(InitializeRequest::new(ProtocolVersion::V1))
            .block_task()
            .await?;
        let capabilities = greeting.agent_capabilities;
        let adapter = greeting
            .agent_info
            .and_then(|info| Adapter::named(&info.name));
        let adapter = adapter.unwrap_or(Adapter::Other);
        let knowledge =
            session::knowledge_server(worker, prompt.knowledge, capabilities.mcp_capabilities.http);
        self.updates.lock().adapter = adapter;
        self.updates.lock().has_knowledge = knowledge.is_some();

        let earlier = prompt.session.map(SessionId::new);
        let servers = knowledge.into_iter().collect();
        let session = EngineSession::open(&engine, &capabilities, earlier, folder, servers).await?;
        if let Some(mode) = self.config.mode.as_deref().or(adapter.asking_mode()) {
            let entered = session.set_mode(&engine, mode).await;
            if let Err(error) = entered {
                let detail = format!("{mode}: {}", error.message);
                return Ok(broke(EngineFailure::WrongMode, &detail));
            }
        }
        self.job.push(JobEvent::Session(session.id.to_string()));
        self.is_prompted.store(true, Relaxed);

        let prompt_text = if session.is_resumed {
            prompt.news
        } else {
            prompt.whole
        };
        let mut answer = self.send_prompt(&engine, &session.id, &prompt_text).await;
        // Codex keeps the key that it first signed in with, which may since have been replaced.
        let is_signed_out = answer
            .as_ref()
            .is_err_and(|error| error.code == ErrorCode::AuthRequired);
        if is_signed_out && let Some(method) = adapter.key_method(&self.config) {
            engine
                .send_request(AuthenticateRequest::new(method))
                .block_task()
                .await?;
            answer = self.send_prompt(&engine, &session.id, &prompt_text).await;
        }
        Ok(self.last_event(answer?, folder))
    }

    /// Waits for the engine's turn to end. An interrupted one is given ten seconds to do so.
    async fn send_prompt(
        &self,
        engine: &ConnectionTo<Agent>,
        session: &SessionId,
        prompt_text: &str,
    ) -> Result<PromptResponse, Error> {
        let request = PromptRequest::new(
            session.clone(),
            vec![ContentBlock::Text(TextContent::new(prompt_text))],
        );
        let mut answer = std::pin::pin!(engine.send_request(request).block_task());
        if let Some(answer) = self.job.interrupted.run_until_cancelled(&mut answer).await {
            return answer;
        }
        engine.send_notification(CancelNotification::new(session.clone()))?;
        let answer = tokio::time::timeout(SECOND * 10, answer)
            .await
            .ok()
            .and_then(Result::ok);
        Ok(answer.unwrap_or(PromptResponse::new(StopReason::Cancelled)))
    }

    fn last_event(&self, answer: PromptResponse, folder: &Path) -> JobEvent {
        let updates = self.updates.lock();
        let message = updates.pending_text.trim();
        // After either of these the hub has more to tell the engine, so the task goes on.
        let was_stopped = self.job.interrupted.is_cancelled() || self.was_rejected.load(Relaxed);
        let text = match answer.stop_reason {
            StopReason::EndTurn if updates.has_failed => return broke(classify(message), message),
            StopReason::EndTurn => message,
            StopReason::Cancelled if was_stopped => "",
            StopReason::Refusal if message.is_empty() => {
                return broke(EngineFailure::Refused, "refusal");
            }
            StopReason::Refusal => return broke(EngineFailure::Refused, message),
            reason => {
                let reason = json!(reason);
                return broke(EngineFailure::Cut, reason.as_str().unwrap_or_default());
            }
        };
        let tokens = answer.usage.map(|usage| updates.adapter.tokens(&usage));
        JobEvent::Ended {
            text: text.into(),
            tokens,
            files: outbox_files(folder),
        }
    }
}

/// The files that the engine has left to be sent, each with when it was last changed.
fn outbox_files(folder: &Path) -> Vec<(String, Timestamp)> {
    let file = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok()?;
        if !metadata.is_file() {
            return None;
        }
        let changed_at = chrono::DateTime::<chrono::Utc>::from(metadata.modified().ok()?);
        let path = entry.path().strip_prefix(folder).ok()?;
        Some((path.display().to_string(), changed_at.into()))
    };
    let outbox = walkdir::WalkDir::new(folder.join(OUTBOX)).sort_by_file_name();
    let entries = outbox.into_iter().flatten();
    entries.filter_map(file).take(MAX_OUTBOX_FILES).collect()
}
