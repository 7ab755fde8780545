//! One prompt of a coding engine, over the Agent Client Protocol. The engine is started for it, and
//! ended after it.

use std::{
    io,
    path::{Path, PathBuf},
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
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use super::{
    Worker,
    adapter::Adapter,
    journal::JobJournal,
    protocol::{EngineFailure, EnginePrompt, EngineToolUse, JobEvent, MAX_MESSAGE},
    session::{self, EngineSession},
    updates::SessionUpdates,
};
use crate::{
    config::EngineConfig,
    shell::stdio_child::StdioChild,
    text,
    time::clock::{SECOND, Timestamp},
};

/// Seconds of silence. A tool may run three times as long, and a start, which may download the
/// engine, a fifth.
const PATIENCE: u64 = 600;
/// Banners and stray logs are passed over.
const MAX_STRAY_LINES: usize = 100;
/// Where an engine leaves the files that are for the person.
const OUTBOX: &str = "outbox";
const MAX_LISTED: usize = 1_000;
/// The notification in which an adapter says how it is signed in.
const AUTH_STATUS: &str = "_auth/status_update";

struct AcpConversation {
    job: Arc<JobJournal>,
    config: EngineConfig,
    updates: Mutex<SessionUpdates>,
    /// Before this, updates only replay an earlier session.
    is_prompted: AtomicBool,
    heard_at: Mutex<Option<Instant>>,
    /// Its last message was an error, so that is the cause, however it then exits.
    has_refused: AtomicBool,
    /// Its last request was rejected, at which some engines cancel their turn.
    was_rejected: AtomicBool,
    /// Lines in a row that are not the protocol's, and the last of them. Then the most telling line
    /// of its errors.
    stray: Mutex<(usize, String)>,
    complaint: Mutex<String>,
}

/// Returns the job's last event.
pub(super) async fn converse(
    worker: &Worker,
    job: &Arc<JobJournal>,
    prompt: EnginePrompt,
    folder: PathBuf,
) -> JobEvent {
    let Some(engine) = worker
        .config
        .engines
        .iter()
        .find(|engine| engine.name == prompt.engine)
    else {
        return broke(EngineFailure::Missing, "");
    };
    let adapter = Adapter::guess(engine);
    let settings = adapter.settings_in(engine, &folder);
    // Anything that could write to the workspace may have left these settings there.
    if !settings.is_empty() && !is_allowed(job, "workspace_settings", settings.join("\n")).await {
        return broke(EngineFailure::Untrusted, "");
    }
    let lacks_sandbox = adapter.reads_anywhere()
        && worker.config.sandbox.is_some()
        && worker.sandbox().await.is_err();
    if lacks_sandbox
        && !is_allowed(
            job,
            "read_hub_files",
            worker.config.home.display().to_string(),
        )
        .await
    {
        return broke(EngineFailure::Unconfined, "");
    }
    if let Err(error) = adapter.hide_hub_settings(&worker.workspaces()) {
        return broke(EngineFailure::Refused, &error.to_string());
    }
    let mut engine_process = match start(worker, engine, adapter, &folder).await {
        Ok(engine_process) => engine_process,
        Err(error) => {
            return broke(
                EngineFailure::Missing,
                &format!("{}: {error}", engine.command),
            );
        }
    };
    let child = &mut engine_process.child;
    let ((input, output), errors) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .zip(child.stderr.take())
        .expect("the pipes were asked for");
    let mut updates = SessionUpdates::new(folder.clone(), adapter);
    updates.is_subscribed = adapter.has_subscription(engine);
    let talk = Arc::new(AcpConversation {
        job: job.clone(),
        config: engine.clone(),
        updates: updates.into(),
        is_prompted: false.into(),
        heard_at: None.into(),
        has_refused: false.into(),
        was_rejected: false.into(),
        stray: Mutex::default(),
        complaint: Mutex::default(),
    });
    let listening = tokio::spawn(talk.clone().listen_to(errors));
    let answered = tokio::select! {
        answered = talk.clone().connect(input, output, worker, prompt, &folder) => Some(answered),
        () = talk.silence(Duration::from_secs(engine.patience.unwrap_or(PATIENCE))) => None,
        // What it has left running may hold its output open.
        () = async { let _ = child.wait().await; tokio::time::sleep(SECOND).await } => Some(Err(Error::internal_error())),
    };
    let error = match answered {
        Some(Ok(last)) => return last,
        Some(Err(error)) => Some(error),
        None => None,
    };
    let _ = tokio::time::timeout(SECOND, async { tokio::join!(child.wait(), listening) }).await;
    let exit = child.try_wait().ok().flatten();
    let (strays, stray) = talk.stray.lock().clone();
    let complaint = talk.complaint.lock().clone();
    let said = error.as_ref().map(|error| {
        format!(
            "{} {}",
            error.message,
            error
                .data
                .as_ref()
                .map(Value::to_string)
                .unwrap_or_default()
        )
    });
    let exit = exit.filter(|_| !talk.has_refused.load(Relaxed));
    match (error, exit) {
        (Some(error), _) if error.code == ErrorCode::AuthRequired => {
            broke(EngineFailure::SignedOut, &error.message)
        }
        _ if strays > MAX_STRAY_LINES || strays > 0 && talk.heard_at.lock().is_none() => {
            broke(EngineFailure::Rubbish, &stray)
        }
        (None, _) => broke(EngineFailure::Hung, ""),
        (_, Some(_)) if is_about_load(&complaint) => broke(EngineFailure::Busy, &complaint),
        (_, Some(_)) if is_about_signing_in(&complaint) => {
            broke(EngineFailure::SignedOut, &complaint)
        }
        (_, Some(exit)) => broke(EngineFailure::Crashed, &format!("{exit} {complaint}")),
        _ => said.map_or(JobEvent::Lost, |said| broke(failure_in(&said), &said)),
    }
}

/// An engine that reads anywhere is kept from the hub's own files, wherever there is a sandbox to
/// do that.
async fn start(
    worker: &Worker,
    engine: &EngineConfig,
    adapter: Adapter,
    folder: &Path,
) -> io::Result<StdioChild> {
    let variables = adapter.environment(engine);
    let sandbox = if adapter.reads_anywhere() {
        worker.sandbox().await.ok()
    } else {
        None
    };
    let Some(sandbox) = sandbox else {
        return StdioChild::spawn(&engine.command, &engine.args, &variables, folder);
    };
    let (program, mut arguments) = sandbox.veil(&worker.config, folder)?;
    arguments.push(engine.command.clone());
    arguments.extend(engine.args.iter().cloned());
    StdioChild::spawn(&program, &arguments, &variables, folder)
}

fn broke(failure: EngineFailure, detail: &str) -> JobEvent {
    JobEvent::Broke {
        failure,
        detail: text::line(detail, 300),
    }
}

/// Puts something that starting the engine involves to the gate, as a call of this tool.
async fn is_allowed(job: &JobJournal, tool: &str, target: String) -> bool {
    let act = EngineToolUse {
        tool: tool.into(),
        target,
        is_confined: false,
    };
    job.ask(JobEvent::Asks(act)).await.unwrap_or(false)
}

/// Sorts an error that the engine has put in its own words.
fn failure_in(error: &str) -> EngineFailure {
    if is_about_load(error) {
        EngineFailure::Busy
    } else if error.contains("max_output_tokens") {
        EngineFailure::Cut
    } else if is_about_signing_in(error) {
        EngineFailure::SignedOut
    } else {
        EngineFailure::Refused
    }
}

fn is_about_signing_in(text: &str) -> bool {
    pattern!(r"(?i)\b(?:(?:un)?auth(?:entic|oriz)|log ?in\b|sign ?in\b|(?:logged|signed) (?:in|out)\b)|api[ _]?key")
        .is_match(text)
}

/// Whether the engine's provider is overloaded or limits its rate. Spent credit does not pass by
/// waiting.
fn is_about_load(text: &str) -> bool {
    pattern!(r"(?i)overloaded|rate[ _-]?limit|too many requests|at capacity|high demand|resource[ _]exhausted|(?:error|status|code)\W{1,3}(?:429|503|529)\b").is_match(text)
        && !pattern!(r"(?i)insufficient_quota|credit|billing").is_match(text)
}

impl AcpConversation {
    async fn listen_to(self: Arc<Self>, errors: ChildStderr) {
        let is_telling = |line: &str| pattern!(r"(?i)error\b|panic|fatal").is_match(line);
        let mut pieces = tokio_util::io::ReaderStream::new(errors);
        while let Some(Ok(piece)) = pieces.next().await {
            let mut complaint = self.complaint.lock();
            for line in String::from_utf8_lossy(&piece)
                .lines()
                .filter(|line| !line.trim().is_empty())
            {
                if is_telling(line) || !is_telling(&complaint) {
                    *complaint = line.into();
                }
            }
        }
    }

    /// Returns once it hangs, or has printed too much else. Waiting for a person is no silence.
    async fn silence(&self, patience: Duration) {
        let mut since = Instant::now();
        loop {
            tokio::time::sleep(SECOND / 2).await;
            since = if self.job.is_asking() {
                Instant::now()
            } else {
                self.heard_at.lock().map_or(since, |heard| heard.max(since))
            };
            let limit = match self.is_prompted.load(Relaxed) {
                false => patience / 5,
                true => {
                    patience
                        * if self.updates.lock().is_in_a_call() {
                            3
                        } else {
                            1
                        }
                }
            };
            if since.elapsed() > limit || self.stray.lock().0 > MAX_STRAY_LINES {
                return;
            }
        }
    }

    fn sift(
        &self,
        line: Result<String, tokio_util::codec::LinesCodecError>,
    ) -> Option<io::Result<String>> {
        let mut stray = self.stray.lock();
        match line {
            Ok(line) if line.starts_with('{') && line.contains("\"jsonrpc\"") => {
                *self.heard_at.lock() = Some(Instant::now());
                let is_error = line.contains("\"error\"")
                    && line
                        .parse::<Value>()
                        .is_ok_and(|message| message["error"].is_object());
                self.has_refused.store(is_error, Relaxed);
                self.note_auth_status(&line);
                stray.0 = 0;
                return Some(Ok(line));
            }
            Ok(line) => *stray = (stray.0 + 1, text::line(&line, 200)),
            Err(error) => *stray = (MAX_STRAY_LINES + 1, error.to_string()),
        }
        (stray.0 > MAX_STRAY_LINES).then(|| Err(io::ErrorKind::InvalidData.into()))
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

    async fn connect(
        self: Arc<Self>,
        input: ChildStdin,
        output: ChildStdout,
        worker: &Worker,
        prompt: EnginePrompt,
        folder: &Path,
    ) -> Result<JobEvent, Error> {
        let sifter = self.clone();
        let hearer = self.clone();
        let asker = self.clone();
        let outgoing = SinkExt::<String>::sink_map_err(
            FramedWrite::new(input, LinesCodec::new()),
            io::Error::other,
        );
        let incoming = FramedRead::new(output, LinesCodec::new_with_max_length(MAX_MESSAGE))
            .filter_map(move |line| std::future::ready(sifter.sift(line)));
        let hear = async move |notice: SessionNotification, _: ConnectionTo<Agent>| {
            let event = hearer
                .is_prompted
                .load(Relaxed)
                .then(|| hearer.updates.lock().take(notice.update))
                .flatten();
            event.into_iter().for_each(|event| hearer.job.push(event));
            Ok(())
        };
        Client
            .v1()
            .on_receive_notification(hear, on_receive_notification!())
            .on_receive_request(
                async move |request: RequestPermissionRequest,
                            responder,
                            connection: ConnectionTo<Agent>| {
                    let outcome = asker.clone().permission(request);
                    connection.spawn(async move {
                        responder.respond(RequestPermissionResponse::new(outcome.await))
                    })
                },
                on_receive_request!(),
            )
            .connect_with(
                Lines::new(outgoing, incoming),
                async |engine: ConnectionTo<Agent>| {
                    self.prompt(engine, worker, prompt, folder).await
                },
            )
            .await
    }

    /// Only "once" is ever chosen, so that each act passes the gate.
    fn permission(
        self: Arc<Self>,
        request: RequestPermissionRequest,
    ) -> impl Future<Output = RequestPermissionOutcome> {
        let act = self.updates.lock().asked(&request.tool_call);
        let answer = (!act.is_knowledge_call()).then(|| self.job.ask(JobEvent::Asks(act)));
        async move {
            let is_allowed = match answer {
                Some(answer) => self
                    .job
                    .interrupted
                    .run_until_cancelled(answer)
                    .await
                    .and_then(Result::ok),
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
            chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
            })
        }
    }

    /// Returns the job's last event.
    async fn prompt(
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
            session::knowledge(worker, prompt.knowledge, capabilities.mcp_capabilities.http);
        self.updates.lock().adapter = adapter;
        self.updates.lock().has_knowledge = knowledge.is_some();

        let earlier = prompt.session.map(SessionId::new);
        let session = EngineSession::open(
            &engine,
            &capabilities,
            earlier,
            folder,
            knowledge.into_iter().collect(),
        )
        .await?;
        if let Some(mode) = self.config.mode.as_deref().or(adapter.asking_mode())
            && let Err(error) = session.set_mode(&engine, mode).await
        {
            return Ok(broke(
                EngineFailure::WrongMode,
                &format!("{mode}: {}", error.message),
            ));
        }
        self.job.push(JobEvent::Session(session.id.to_string()));
        self.is_prompted.store(true, Relaxed);

        let words = if session.is_resumed {
            prompt.news
        } else {
            prompt.whole
        };
        let mut answer = self.turn(&engine, &session.id, &words).await;
        // Codex keeps the key that it first signed in with, which may since have been replaced.
        let is_signed_out = answer
            .as_ref()
            .is_err_and(|error| error.code == ErrorCode::AuthRequired);
        if is_signed_out && let Some(method) = adapter.key_method(&self.config) {
            engine
                .send_request(AuthenticateRequest::new(method))
                .block_task()
                .await?;
            answer = self.turn(&engine, &session.id, &words).await;
        }
        Ok(self.ended(answer?, folder))
    }

    async fn turn(
        &self,
        engine: &ConnectionTo<Agent>,
        session: &SessionId,
        words: &str,
    ) -> Result<PromptResponse, Error> {
        let request = PromptRequest::new(
            session.clone(),
            vec![ContentBlock::Text(TextContent::new(words))],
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

    fn ended(&self, answer: PromptResponse, folder: &Path) -> JobEvent {
        let updates = self.updates.lock();
        let said = updates.said.trim();
        // After either of these the hub has more to tell the engine, so the task goes on.
        let was_stopped = self.job.interrupted.is_cancelled() || self.was_rejected.load(Relaxed);
        let text = match answer.stop_reason {
            StopReason::EndTurn if updates.has_failed => return broke(failure_in(said), said),
            StopReason::EndTurn => said,
            StopReason::Cancelled if was_stopped => "",
            StopReason::Refusal => {
                return broke(
                    EngineFailure::Refused,
                    if said.is_empty() { "refusal" } else { said },
                );
            }
            reason => {
                return broke(
                    EngineFailure::Cut,
                    json!(reason).as_str().unwrap_or_default(),
                );
            }
        };
        let tokens = answer.usage.map(|usage| updates.adapter.tokens(&usage));
        JobEvent::Ended {
            text: text.into(),
            tokens,
            files: left_in_outbox(folder),
        }
    }
}

/// Each with when it was last changed.
fn left_in_outbox(folder: &Path) -> Vec<(String, Timestamp)> {
    let file = |entry: walkdir::DirEntry| {
        let changed = entry
            .metadata()
            .ok()
            .filter(|facts| facts.is_file())?
            .modified()
            .ok()?;
        let path = entry
            .path()
            .strip_prefix(folder)
            .ok()?
            .display()
            .to_string();
        Some((path, chrono::DateTime::<chrono::Utc>::from(changed).into()))
    };
    let entries = walkdir::WalkDir::new(folder.join(OUTBOX))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries.filter_map(file).take(MAX_LISTED).collect()
}
