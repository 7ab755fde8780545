//! A run whose thinking is done by a coding engine. Each of the engine's events is stored once,
//! with the number of the next. What it asks to do becomes a call like any other, so it passes the
//! gate and may park the run.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    RunFailure, RunStop, RunWait, Step,
    calls::ERROR,
    compact,
    driver::{Driver, Flow, GO_ON, LeaseLost},
    mail,
    retry::RetryState,
    usage::Usage,
};
use crate::{
    accounting::audit,
    computer::{
        WorkspaceHandle,
        protocol::{EngineFailure, EnginePrompt, EngineToolUse, JobEvent, NodeJob, NodeOrder},
    },
    engine::{ModelError, ModelErrorKind, ModelProfile, ModelReply, Tokens, ToolCall},
    security::secrets,
    store::{Json, Tx, ids::StepId},
    text,
    time::clock::Timestamp,
};

pub const PERMISSION: &str = "permission";
pub const ALLOWED: &str = "Allowed.";
const MAX_BREAKS: u32 = 3;
const MAX_FILES: usize = 10;
const SEND_FILE: &str = "send_file";
const GO_BACK: &str = "[You were cut off. Go on from where you were. The outcome of what you were doing is unknown: \
    check before you repeat it, and do nothing again that is done.]";

const NO_ANSWER: &str =
    "[Your turn ended with no answer. Finish the work, and say what is done and what is not.]";
const TRY_AGAIN: &str = "[Your provider was busy. Go on from where you were.]";

#[derive(Clone)]
pub struct Coder {
    pub engine: String,
    /// The path of the hub's MCP server, and a key to it.
    pub knowledge: Option<(String, String)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CoderSession {
    /// The engine's own name for it.
    id: Option<String>,
    /// The input that the present prompt ends with, and how far its events are stored.
    prompt: StepId,
    next: usize,
    has_ended: bool,
    /// What the engine has said that it cost so far.
    cost: Option<i64>,
    breaks: u32,
    /// What it has begun and not yet reported on.
    doing: Option<EngineToolUse>,
    /// Digests of what it has asked leave for and not yet reported on, which the gate has logged.
    #[serde(default)]
    asked: Vec<String>,
    /// What was in its outbox at the end of its last turn, and how many new files there were too
    /// many.
    outbox: BTreeMap<String, Timestamp>,
    left_over: usize,
    /// Its last turn ended with no answer, and it has been asked for one.
    #[serde(default)]
    was_silent: bool,
}

impl CoderSession {
    pub(super) fn has_begun(&self) -> bool {
        self.id.is_some()
    }
}

impl Driver<'_> {
    pub(super) async fn follow(&mut self, coder: Coder, workspace: WorkspaceHandle) -> Flow {
        let last_input = self
            .transcript
            .entries
            .iter()
            .rfind(|entry| matches!(*entry.body, Step::Input(_)));
        let prompt = last_input.map(|entry| entry.id).unwrap_or_default();
        if prompt != self.session.prompt {
            (
                self.session.prompt,
                self.session.next,
                self.session.has_ended,
            ) = (prompt, 0, false);
        }
        let profile = ModelProfile {
            name: coder.engine.clone(),
            ..ModelProfile::default()
        };
        if self.session.has_ended {
            return self.conclude().await;
        } else if self.run.calls_left <= 0 {
            return self.fail(RunFailure::OutOfSteps).await;
        } else if let Some(flow) = self.reserve(&profile, 0).await? {
            return flow;
        }
        let link = workspace.link()?;
        let ticket = self.run.ticket(prompt);
        let began = Instant::now();
        let mut events = link.follow(
            ticket,
            self.session.next,
            workspace.workspace,
            NodeJob::Prompt(self.prompt(&coder)),
        );
        if let Some((number, answer)) = self.last_answer() {
            link.send(NodeOrder::Permit {
                ticket,
                number,
                allowed: answer == ALLOWED,
            });
        }
        loop {
            let number = events.next;
            let event = self
                .halt
                .run_until_cancelled(events.event())
                .await
                .ok_or(LeaseLost)??;
            self.session.next = events.next;
            self.note_usage(&event, &profile, began);
            let wait = self.wait_after(&event);
            let mut tx = self.begin().await?;
            let doing = if let JobEvent::Doing(act) = &event {
                Some(call_of(act))
            } else {
                None
            };
            let goes_on = matches!(
                event,
                JobEvent::Session(_) | JobEvent::Doing(_) | JobEvent::Did { .. }
            );
            if matches!(event, JobEvent::Did { .. })
                && !mail::unread(&mut tx, &self.run).await?.is_empty()
            {
                link.send(NodeOrder::Interrupt(ticket));
            }
            let retry_state = self.store(&mut tx, number, event, wait.is_some()).await?;
            self.save_session(&mut tx).await?;
            if let Some((failure, detail)) = retry_state {
                return self
                    .stop(
                        tx,
                        RunStop::Failed(RunFailure::Engine {
                            engine: coder.engine,
                            computer: workspace.name,
                            failure,
                            detail,
                        }),
                    )
                    .await;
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
            } else if let Some(flow) = self.heed_holds().await? {
                return flow;
            }
        }
    }

    async fn save_session(&self, tx: &mut Tx) -> Result<()> {
        sql!(
            "UPDATE runs SET session = $2 WHERE id = $1",
            self.run.id,
            Json(&self.session)
        )
        .run(tx)
        .await
        .map(drop)
    }

    fn prompt(&self, coder: &Coder) -> EnginePrompt {
        let entries = &self.transcript.entries[..self
            .transcript
            .entries
            .partition_point(|entry| entry.id <= self.session.prompt)];
        let inputs = entries.iter().rev().map_while(|entry| {
            if let Step::Input(text) = &*entry.body {
                Some(text.as_str())
            } else {
                None
            }
        });
        EnginePrompt {
            engine: coder.engine.clone(),
            session: self.session.id.clone(),
            news: inputs
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect::<Vec<_>>()
                .join("\n\n"),
            whole: format!(
                "{}\n\n{}",
                self.config.instructions,
                compact::retell(entries)
            ),
            knowledge: coder.knowledge.clone(),
        }
    }

    /// The number of the last request of this prompt, and what the gate made of it.
    fn last_answer(&self) -> Option<(usize, &str)> {
        let (call, result) = self
            .transcript
            .calls()
            .into_iter()
            .rfind(|(call, _)| call.name == PERMISSION)?;
        Some((call.arguments["number"].as_u64()? as usize, result?))
    }

    fn note_usage(&mut self, event: &JobEvent, profile: &ModelProfile, began: Instant) {
        let (tokens, cost): (Option<Tokens>, _) = match *event {
            // A count that has fallen has started again with a new process.
            JobEvent::Spent(total) => (
                None,
                self.session
                    .cost
                    .replace(total.max(0))
                    .filter(|before| *before <= total)
                    .map_or(Some(total.max(0)), |before| Some(total - before)),
            ),
            JobEvent::Ended { tokens, .. } => (tokens, self.session.cost.map(|_| 0)),
            _ => return,
        };
        if cost != Some(0) || tokens.is_some() {
            self.usage = Some(Usage {
                profile: profile.clone(),
                outcome: "answered",
                tokens,
                cost,
                took: began.elapsed(),
            });
        }
    }

    /// How long to wait for a busy provider, which gets the same patience as a model's. Any step
    /// made starts that anew.
    fn wait_after(&mut self, event: &JobEvent) -> Option<Duration> {
        let wait = match event {
            JobEvent::Session(_) | JobEvent::Spent(_) | JobEvent::Lost => return None,
            JobEvent::Broke {
                failure: EngineFailure::Busy,
                detail,
            } => {
                let (setting, key_setting) = Default::default();
                let fault = ModelError {
                    kind: ModelErrorKind::Busy,
                    detail: detail.clone(),
                    setting,
                    key_setting,
                    retry_after: None,
                    body: Box::default(),
                };
                self.retry_state
                    .after(&fault, self.run.kind, false, self.db.clock.now())
            }
            _ => None,
        };
        if wait.is_none() {
            self.retry_state = RetryState::default();
        }
        wait
    }

    /// The gate has logged what the engine asked leave for, and the MCP server its knowledge tools.
    /// This logs the rest.
    async fn log(&mut self, tx: &mut Tx, act: &EngineToolUse) -> Result<()> {
        let label = label_of(act);
        match self
            .session
            .asked
            .iter()
            .position(|asked| *asked == text::digest(&label))
        {
            Some(at) => drop(self.session.asked.remove(at)),
            None if act.is_knowledge_call() => {}
            None => {
                self.config
                    .payer
                    .asker
                    .actor
                    .did(tx, audit::AuditAction::Called, &label)
                    .await?
            }
        }
        Ok(())
    }

    /// Returns what went wrong, if that is the end of the run.
    async fn store(
        &mut self,
        tx: &mut Tx,
        number: usize,
        event: JobEvent,
        waits: bool,
    ) -> Result<Option<(EngineFailure, String)>> {
        let reply = |text: String, calls: Vec<ToolCall>| {
            Step::Reply(ModelReply {
                text,
                calls,
                ..ModelReply::default()
            })
        };
        let call = |name: &str, arguments| ToolCall {
            id: format!("call_{}", secrets::token()),
            name: name.into(),
            arguments,
        };
        match event {
            JobEvent::Session(id) => self.session.id = Some(id),
            JobEvent::Doing(act) => self.session.doing = Some(act),
            JobEvent::Spent(_) => {}
            JobEvent::Did { said, act, output } => {
                self.session.doing = None;
                self.log(tx, &act).await?;
                self.append(tx, reply(said, vec![call_of(&act)])).await?;
                self.append(tx, Step::Result(output)).await?;
            }
            JobEvent::Asks(act) => {
                self.session.asked.push(text::digest(&label_of(&act)));
                let EngineToolUse {
                    tool,
                    target,
                    is_confined,
                } = act;
                let asked = json!({ "target": target, "tool": tool, "is_confined": is_confined, "number": number });
                self.append(tx, reply(String::new(), vec![call(PERMISSION, asked)]))
                    .await?;
            }
            JobEvent::Ended { text, files, .. } => {
                let known =
                    std::mem::replace(&mut self.session.outbox, files.iter().cloned().collect());
                let mut new = files
                    .iter()
                    .filter(|(path, changed)| known.get(path) != Some(changed));
                let sendings = new
                    .by_ref()
                    .take(MAX_FILES)
                    .map(|(path, _)| call(SEND_FILE, json!({ "path": path })))
                    .collect();
                (self.session.left_over, self.session.doing) = (new.count(), None);
                (self.session.has_ended, self.session.breaks) = (true, 0);
                self.session.asked.clear();
                self.append(tx, reply(text, sendings)).await?;
            }
            JobEvent::Broke { failure, detail }
                if !waits
                    && (!matches!(failure, EngineFailure::Crashed | EngineFailure::Hung)
                        || self.session.id.is_none()
                        || self.session.breaks >= MAX_BREAKS) =>
            {
                self.session.breaks = 0;
                return Ok(Some((failure, detail)));
            }
            cut @ (JobEvent::Broke { .. } | JobEvent::Lost) => {
                self.session.breaks += u32::from(!waits && !matches!(cut, JobEvent::Lost));
                self.run.calls_left -= i64::from(!waits);
                let news = if waits && self.session.doing.is_none() {
                    TRY_AGAIN
                } else {
                    GO_BACK
                };
                if let Some(act) = self.session.doing.take() {
                    self.log(tx, &act).await?;
                    self.append(tx, reply(String::new(), vec![call_of(&act)]))
                        .await?;
                    self.append(
                        tx,
                        Step::Result(format!(
                            "{ERROR}It was cut off, and its outcome is unknown."
                        )),
                    )
                    .await?;
                }
                self.append(tx, Step::Input(news.into())).await?;
            }
        }
        Ok(None)
    }

    /// Why some of this turn's files were not sent.
    fn unsent(&self) -> Vec<String> {
        let sendings = self
            .transcript
            .calls()
            .into_iter()
            .filter(|(call, _)| call.name == SEND_FILE);
        let mut causes: Vec<String> = sendings
            .filter_map(|(_, result)| result?.strip_prefix(ERROR))
            .map(String::from)
            .collect();
        let left_over = self.session.left_over;
        if left_over > 0 {
            causes.push(format!(
                "{left_over} files are over the limit of {MAX_FILES} at a time: pack them in one archive."
            ));
        }
        causes
    }

    /// What the engine wrote after its last tool call. What it wrote before that is narration.
    fn final_words(&self) -> String {
        let last_reply =
            self.transcript
                .entries
                .iter()
                .rev()
                .find_map(|entry| match &*entry.body {
                    Step::Reply(reply) => Some(reply.text.clone()),
                    _ => None,
                });
        last_reply.unwrap_or_default()
    }

    /// The engine has ended its turn. A detail, the reason for a refusal, or a first empty answer
    /// begins another.
    async fn conclude(&mut self) -> Flow {
        self.run.calls_left -= 1;
        let mut tx = self.begin().await?;
        if let Some(reason) = self
            .last_answer()
            .and_then(|(_, answer)| answer.strip_prefix(ERROR))
        {
            mail::send(
                &mut tx,
                &self.run,
                &format!("[Your last request was refused. {reason} Finish without it, or say what is left undone.]"),
            )
            .await?;
        }
        let unsent = self.unsent();
        if !unsent.is_empty() {
            let causes = unsent.join(" ");
            let news = format!(
                "[Not all of outbox/ was sent. {causes} Mend that, or say so. Give your whole answer again.]"
            );
            mail::send(&mut tx, &self.run, &news).await?;
        }
        let answer = self.final_words();
        let is_silent = answer.is_empty() && mail::unread(&mut tx, &self.run).await?.is_empty();
        self.session.was_silent = is_silent && !self.session.was_silent;
        if self.session.was_silent {
            mail::send(&mut tx, &self.run, NO_ANSWER).await?;
        }
        self.save_session(&mut tx).await?;
        let news = mail::deliver(&mut tx, &self.run).await?;
        if news.is_empty() {
            return self
                .stop(
                    tx,
                    if answer.is_empty() {
                        RunStop::Failed(RunFailure::Silent)
                    } else {
                        RunStop::Answered(answer)
                    },
                )
                .await;
        }
        self.transcript.entries.extend(news);
        self.is_prepared = false;
        self.go_on(tx).await
    }
}

fn label_of(act: &EngineToolUse) -> String {
    format!("{} {}", act.tool, act.target)
}

/// As the hub's own tool would have been called.
fn call_of(act: &EngineToolUse) -> ToolCall {
    let subject = match act.tool.as_str() {
        "run_command" => "command",
        "fetch_url" => "url",
        "read_file" | "write_file" => "path",
        _ => "subject",
    };
    ToolCall {
        id: format!("call_{}", secrets::token()),
        name: text::line(&act.tool, 64),
        arguments: json!({ subject: act.target }),
    }
}
