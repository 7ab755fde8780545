//! One prompt of a coding engine, over the Agent Client Protocol. The engine is started for it, and ended after it.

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
    journal::Job,
    protocol::{Event, LARGEST_MESSAGE, Mishap, Prompt},
    updates::{SERVER, Updates},
};
use crate::{
    clock::{Moment, SECOND},
    engine::Tokens,
    shell::partner::Partner,
    text,
};

/// Seconds of silence. A tool may run three times as long, and a start, which may download the engine, a fifth.
const PATIENCE: u64 = 600;
/// Banners and stray logs are passed over.
const MOST_STRAY_LINES: usize = 100;
/// Where an engine leaves the files that are for the person.
const OUTBOX: &str = "outbox";
const MOST_LISTED: usize = 1_000;

struct Talk {
    job: Arc<Job>,
    updates: Mutex<Updates>,
    /// Before this, updates only replay an earlier session.
    is_prompted: AtomicBool,
    heard_at: Mutex<Option<Instant>>,
    /// Its last message was an error, so that is the cause, however it then exits.
    has_refused: AtomicBool,
    /// Lines in a row that are not the protocol's, and the last of them. Then the most telling line of its errors.
    stray: Mutex<(usize, String)>,
    complaint: Mutex<String>,
}

/// Returns the job's last event.
pub(super) async fn converse(worker: &Worker, job: &Arc<Job>, prompt: Prompt, folder: PathBuf) -> Event {
    let broke = |mishap, detail: &str| Event::Broke { mishap, detail: text::line(detail, 300) };
    let Some(engine) = worker.config.engines.iter().find(|engine| engine.name == prompt.engine) else {
        return broke(Mishap::Missing, "");
    };
    let mut partner = match Partner::spawn(&engine.command, &engine.args, &engine.env, &folder) {
        Ok(partner) => partner,
        Err(error) => return broke(Mishap::Missing, &format!("{}: {error}", engine.command)),
    };
    let child = &mut partner.child;
    let ((input, output), errors) =
        child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take()).expect("the pipes were asked for");
    let updates = Updates::new(folder.clone()).into();
    let talk = Arc::new(Talk {
        job: job.clone(),
        updates,
        is_prompted: false.into(),
        heard_at: None.into(),
        has_refused: false.into(),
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
        Some(Ok(answer)) => return talk.ended(answer, left_in_outbox(&folder)),
        Some(Err(error)) => Some(error),
        None => None,
    };
    let _ = tokio::time::timeout(SECOND, async { tokio::join!(child.wait(), listening) }).await;
    let exit = child.try_wait().ok().flatten();
    let ((strays, stray), complaint) = (talk.stray.lock().clone(), talk.complaint.lock().clone());
    let said = error
        .as_ref()
        .map(|error| format!("{} {}", error.message, error.data.as_ref().map(Value::to_string).unwrap_or_default()));
    let is_about_signing_in = |text: &str| {
        pattern!(r"(?i)\b(?:(?:un)?auth(?:entic|oriz)|log ?in\b|sign ?in\b|(?:logged|signed) (?:in|out)\b)|api[ _]?key")
            .is_match(text)
    };
    let exit = exit.filter(|_| !talk.has_refused.load(Relaxed));
    match (error, exit) {
        (Some(error), _) if error.code == ErrorCode::AuthRequired => broke(Mishap::SignedOut, &error.message),
        _ if strays > MOST_STRAY_LINES || strays > 0 && talk.heard_at.lock().is_none() => {
            broke(Mishap::Rubbish, &stray)
        }
        (None, _) => broke(Mishap::Hung, ""),
        (_, Some(_)) if is_about_load(&complaint) => broke(Mishap::Busy, &complaint),
        (_, None) if let Some(said) = said.as_ref().filter(|said| is_about_load(said)) => broke(Mishap::Busy, said),
        (_, Some(_)) if is_about_signing_in(&complaint) => broke(Mishap::SignedOut, &complaint),
        (_, Some(exit)) => broke(Mishap::Crashed, &format!("{exit} {complaint}")),
        _ => said
            .map(|said| broke(if is_about_signing_in(&said) { Mishap::SignedOut } else { Mishap::Refused }, &said))
            .unwrap_or(Event::Lost),
    }
}

/// Whether the engine's provider is overloaded or limits its rate. Spent credit does not pass by waiting.
fn is_about_load(text: &str) -> bool {
    pattern!(r"(?i)overloaded|rate[ _-]?limit|too many requests|resource[ _]exhausted|(?:error|status|code)\W{1,3}(?:429|503|529)\b").is_match(text)
        && !pattern!(r"(?i)insufficient_quota|credit|billing").is_match(text)
}

impl Talk {
    async fn listen_to(self: Arc<Self>, errors: ChildStderr) {
        let is_telling = |line: &str| pattern!(r"(?i)error\b|panic|fatal").is_match(line);
        let mut pieces = tokio_util::io::ReaderStream::new(errors);
        while let Some(Ok(piece)) = pieces.next().await {
            let mut complaint = self.complaint.lock();
            for line in String::from_utf8_lossy(&piece).lines().filter(|line| !line.trim().is_empty()) {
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
                true => patience * if self.updates.lock().is_in_a_call() { 3 } else { 1 },
            };
            if since.elapsed() > limit || self.stray.lock().0 > MOST_STRAY_LINES {
                return;
            }
        }
    }

    fn sift(&self, line: Result<String, tokio_util::codec::LinesCodecError>) -> Option<io::Result<String>> {
        let mut stray = self.stray.lock();
        match line {
            Ok(line) if line.starts_with('{') && line.contains("\"jsonrpc\"") => {
                *self.heard_at.lock() = Some(Instant::now());
                let is_error = line.contains("\"error\"")
                    && line.parse::<Value>().is_ok_and(|message| message["error"].is_object());
                self.has_refused.store(is_error, Relaxed);
                stray.0 = 0;
                return Some(Ok(line));
            }
            Ok(line) => *stray = (stray.0 + 1, text::line(&line, 200)),
            Err(error) => *stray = (MOST_STRAY_LINES + 1, error.to_string()),
        }
        (stray.0 > MOST_STRAY_LINES).then(|| Err(io::ErrorKind::InvalidData.into()))
    }

    async fn connect(
        self: Arc<Self>,
        input: ChildStdin,
        output: ChildStdout,
        worker: &Worker,
        prompt: Prompt,
        folder: &Path,
    ) -> Result<PromptResponse, Error> {
        let (sifter, hearer, asker) = (self.clone(), self.clone(), self.clone());
        let outgoing = SinkExt::<String>::sink_map_err(FramedWrite::new(input, LinesCodec::new()), io::Error::other);
        let incoming = FramedRead::new(output, LinesCodec::new_with_max_length(LARGEST_MESSAGE))
            .filter_map(move |line| std::future::ready(sifter.sift(line)));
        let hear = async move |notice: SessionNotification, _: ConnectionTo<Agent>| {
            let event = hearer.is_prompted.load(Relaxed).then(|| hearer.updates.lock().take(notice.update)).flatten();
            event.into_iter().for_each(|event| hearer.job.push(event));
            Ok(())
        };
        Client
            .v1()
            .on_receive_notification(hear, on_receive_notification!())
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, connection: ConnectionTo<Agent>| {
                    let outcome = asker.clone().permission(request);
                    connection.spawn(async move { responder.respond(RequestPermissionResponse::new(outcome.await)) })
                },
                on_receive_request!(),
            )
            .connect_with(Lines::new(outgoing, incoming), async |engine: ConnectionTo<Agent>| {
                self.prompt(engine, worker, prompt, folder).await
            })
            .await
    }

    /// Only "once" is ever chosen, so that each act passes the gate.
    fn permission(
        self: Arc<Self>,
        request: RequestPermissionRequest,
    ) -> impl Future<Output = RequestPermissionOutcome> {
        let answer = self.job.ask(Event::Asks(self.updates.lock().asked(&request.tool_call)));
        async move {
            let kind = match self.job.interrupted.run_until_cancelled(answer).await {
                Some(Ok(true)) => Some(PermissionOptionKind::AllowOnce),
                Some(Ok(false)) => Some(PermissionOptionKind::RejectOnce),
                _ => None,
            };
            let chosen = request.options.into_iter().find(|option| Some(option.kind) == kind);
            chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
            })
        }
    }

    async fn prompt(
        &self,
        engine: ConnectionTo<Agent>,
        worker: &Worker,
        prompt: Prompt,
        folder: &Path,
    ) -> Result<PromptResponse, Error> {
        let able =
            engine.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?.agent_capabilities;
        let servers: Vec<McpServer> =
            knowledge(worker, prompt.knowledge, able.mcp_capabilities.http).into_iter().collect();
        let resumed = match prompt.session.map(SessionId::new) {
            Some(id) if able.session_capabilities.resume.is_some() => {
                let request = ResumeSessionRequest::new(id.clone(), folder).mcp_servers(servers.clone());
                engine.send_request(request).block_task().await.ok().map(|_| id)
            }
            Some(id) if able.load_session => {
                let request = LoadSessionRequest::new(id.clone(), folder).mcp_servers(servers.clone());
                engine.send_request(request).block_task().await.ok().map(|_| id)
            }
            _ => None,
        };
        let (session, words) = match resumed {
            Some(session) => (session, prompt.news),
            None => (
                engine.send_request(NewSessionRequest::new(folder).mcp_servers(servers)).block_task().await?.session_id,
                prompt.whole,
            ),
        };
        self.job.push(Event::Session(session.to_string()));
        self.is_prompted.store(true, Relaxed);
        let mut answer = std::pin::pin!(
            engine
                .send_request(PromptRequest::new(session.clone(), vec![ContentBlock::Text(TextContent::new(words))]))
                .block_task()
        );
        if let Some(answer) = self.job.interrupted.run_until_cancelled(&mut answer).await {
            return answer;
        }
        engine.send_notification(CancelNotification::new(session))?;
        let answer = tokio::time::timeout(SECOND * 10, answer).await.ok().and_then(Result::ok);
        Ok(answer.unwrap_or(PromptResponse::new(StopReason::Cancelled)))
    }

    fn ended(&self, answer: PromptResponse, files: Vec<(String, Moment)>) -> Event {
        if !matches!(answer.stop_reason, StopReason::EndTurn | StopReason::Cancelled) {
            return Event::Broke {
                mishap: Mishap::Refused,
                detail: json!(answer.stop_reason).as_str().unwrap_or_default().into(),
            };
        }
        let count = |tokens: Option<u64>| tokens.unwrap_or(0).min(1 << 40) as i64;
        let tokens = answer.usage.map(|usage| Tokens {
            input: count(Some(usage.input_tokens)),
            output: count(Some(usage.output_tokens)),
            cache_read: count(usage.cached_read_tokens),
            cache_write: count(usage.cached_write_tokens),
            reasoning: count(usage.thought_tokens),
        });
        Event::Ended { text: self.updates.lock().said.trim().into(), tokens, files }
    }
}

/// An engine that cannot reach a server over HTTP gets the bridge.
fn knowledge(worker: &Worker, access: Option<(String, String)>, speaks_http: bool) -> Option<McpServer> {
    let (path, key) = access?;
    let url = worker.hub.lock().as_ref()?.join(&path).ok()?.to_string();
    Some(match speaks_http {
        true => McpServer::Http(
            McpServerHttp::new(SERVER, url).headers(vec![HttpHeader::new("Authorization", format!("Bearer {key}"))]),
        ),
        false => {
            let bridge =
                McpServerStdio::new(SERVER, &worker.config.program).args(vec!["mcp".into(), "--url".into(), url]);
            McpServer::Stdio(bridge.env(vec![EnvVariable::new("ADJUTANT_MCP_KEY", key)]))
        }
    })
}

/// Each with when it was last changed.
fn left_in_outbox(folder: &Path) -> Vec<(String, Moment)> {
    let file = |entry: walkdir::DirEntry| {
        let changed = entry.metadata().ok().filter(|facts| facts.is_file())?.modified().ok()?;
        let path = entry.path().strip_prefix(folder).ok()?.display().to_string();
        Some((path, chrono::DateTime::<chrono::Utc>::from(changed).into()))
    };
    let entries = walkdir::WalkDir::new(folder.join(OUTBOX)).sort_by_file_name().into_iter().flatten();
    entries.filter_map(file).take(MOST_LISTED).collect()
}
