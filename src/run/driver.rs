//! The agent loop: finish the open tool call or ask the model, commit the step, and go round again.
//! It reads nothing but steps, so resuming after a crash is the same as going on.

use std::{ops::ControlFlow, time::Instant};

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::{
    Run, RunConfig, RunFailure, RunHooks, RunKind, RunStatus, RunStop, RunWait, Step, Toolbox,
    coder::CoderSession,
    compact, mail,
    pictures::PictureCapacity,
    retry::RetryState,
    transcript::{self, Transcript},
    usage::Usage,
};
use crate::{
    accounting::ledger::{self, LedgerKey, LedgerSums},
    computer::{ComputerOffline, WorkspaceHandle},
    decisions::caps::Budgets,
    engine::{Engine, ModelError, ModelErrorKind, ModelProfile, ModelReply, ModelRequest, Tokens},
    store::{Db, Json, Priority, Tx, ids::ComputerId},
};

/// A step that has brought the hub down this many times running is given up.
const MAX_CRASHES: i64 = 10;
const MAX_OVERFLOWS: u32 = 4;

pub(super) type Flow = Result<ControlFlow<()>>;
pub(super) const GO_ON: Flow = Ok(ControlFlow::Continue(()));

#[derive(Debug, thiserror::Error)]
#[error("the run's lease was taken away")]
pub(super) struct LeaseLost;

pub(super) struct Driver<'a> {
    pub db: &'a Db,
    pub config: RunConfig,
    pub run: Run,
    pub hooks: &'a dyn RunHooks,
    pub tools: &'a dyn Toolbox,
    pub halt: &'a CancellationToken,
    pub transcript: Transcript,
    pub retry_state: RetryState,
    pub session: CoderSession,
    pub is_prepared: bool,
    sight: PictureCapacity,
    /// The history's size in bytes after each overflow, when the context proves smaller than was
    /// thought.
    squeezed: Option<usize>,
    pub overflows: u32,
    /// How many bytes of a tool's result the model was last shown at a time.
    pub result_bytes: usize,
    /// The last model call, until it is committed.
    pub usage: Option<Usage>,
    /// Its size as guessed beforehand, which counts against the caps if the provider reports none.
    pub estimate: Tokens,
    /// Those that it was reserved from.
    pub budgets: Option<Budgets>,
}

pub async fn drive(
    db: &Db,
    run: Run,
    config: RunConfig,
    hooks: &dyn RunHooks,
    tools: &dyn Toolbox,
    halt: &CancellationToken,
) -> Result<()> {
    let transcript = Transcript::load(&mut db.read(), &run).await?;
    let retry_state = run.retry_state.as_deref().copied().unwrap_or_default();
    let mut driver = Driver {
        session: run.session.as_deref().cloned().unwrap_or_default(),
        is_prepared: false,
        sight: PictureCapacity::All,
        db,
        config,
        run,
        hooks,
        tools,
        halt,
        transcript,
        retry_state,
        squeezed: None,
        overflows: 0,
        result_bytes: transcript::MAX_RESULT,
        usage: None,
        estimate: Tokens::default(),
        budgets: None,
    };
    loop {
        let flow = match driver.step().await {
            Err(error) if error.is::<ComputerOffline>() => driver.await_computer().await,
            flow => flow,
        };
        match flow {
            Ok(ControlFlow::Continue(())) => driver.run.crashes = 0,
            Err(error) if !error.is::<LeaseLost>() => return Err(error),
            _ => return Ok(()),
        }
    }
}

impl Driver<'_> {
    async fn step(&mut self) -> Flow {
        if self.run.crashes >= MAX_CRASHES {
            return self.fail(RunFailure::Crashing).await;
        }
        if let Some(flow) = self.heed_holds().await? {
            return flow;
        }
        self.config
            .workspace
            .as_ref()
            .filter(|workspace| workspace.is_remote())
            .map(WorkspaceHandle::link)
            .transpose()?;
        self.retry_state.away_since = None;
        if !self.is_prepared {
            self.halt
                .run_until_cancelled(self.hooks.prepare())
                .await
                .ok_or(LeaseLost)??;
            self.is_prepared = true;
        }
        if let Some(call) = self.transcript.open_call().cloned() {
            return self.call(call).await;
        }
        if let Some((coder, workspace)) =
            self.config.coder.clone().zip(self.config.workspace.clone())
        {
            return Box::pin(self.follow(coder, workspace)).await;
        }
        if self.run.kind == RunKind::Task
            && !mail::unread(&mut self.db.read(), &self.run)
                .await?
                .is_empty()
        {
            let mut tx = self.begin().await?;
            self.transcript
                .entries
                .extend(mail::deliver(&mut tx, &self.run).await?);
            self.is_prepared = false;
            return self.go_on(tx).await;
        }
        let fallback = self
            .config
            .fallback
            .clone()
            .filter(|_| self.retry_state.on_fallback);
        match fallback.or(self.config.engine.clone()) {
            None => self.fail(RunFailure::NoModel).await,
            Some(_) if self.run.calls_left <= 0 => self.fail(RunFailure::OutOfSteps).await,
            Some(engine) => self.think(&*engine).await,
        }
    }

    async fn think(&mut self, engine: &dyn Engine) -> Flow {
        let profile = self
            .halt
            .run_until_cancelled(engine.profile())
            .await
            .ok_or(LeaseLost)?;
        let context = profile.usable_context();
        // MCP servers' tools may take two fifths of the prompt.
        let tools = self.tools.specs(
            compact::room(context, 0) * 2 / 5,
            &self.transcript.visible_calls(),
        );
        let fixed =
            self.config.instructions.len() + tools.iter().map(|tool| tool.size).sum::<usize>();
        let room = compact::room(context, fixed).min(self.squeezed.unwrap_or(usize::MAX));
        self.result_bytes = transcript::result_bytes(room);
        let fold = self.transcript.fold(room);
        let request = match &fold {
            Some(fold) => self.transcript.summary_request(fold, room)?,
            None => {
                let mut system = self.config.instructions.clone();
                if !self.transcript.summary.is_empty() {
                    system += &format!(
                        "\n\nSummary of what came before:\n{}",
                        self.transcript.summary
                    );
                }
                let mut messages = self.transcript.messages(room);
                let pictures = self.tools.pictures(&mut messages, self.sight).await?;
                ModelRequest {
                    system,
                    messages,
                    tools,
                    effort: self.config.effort,
                    pictures,
                }
            }
        };

        if let Some(flow) = self
            .reserve(&profile, fixed + self.transcript.size(room).min(room))
            .await?
        {
            return flow;
        }
        let reply = match self.ask(engine, profile, &request, fold.is_none()).await? {
            Ok(reply) => reply,
            // The steps themselves then stand in for their summary.
            Err(fault) if fault.kind == ModelErrorKind::Blocked && fold.is_some() => {
                ModelReply::default()
            }
            Err(fault) => return self.after_fault(fault, &request, room).await,
        };
        let Some(fold) = fold else {
            return self.take(reply).await;
        };
        self.retry_state = RetryState::default();
        let mut tx = self.begin().await?;
        self.transcript
            .summarise(&mut tx, &self.run, fold, &reply.text, room)
            .await?;
        self.go_on(tx).await
    }

    async fn ask(
        &mut self,
        engine: &dyn Engine,
        profile: ModelProfile,
        request: &ModelRequest,
        aloud: bool,
    ) -> Result<Result<ModelReply, ModelError>> {
        let hooks = self.hooks;
        let began = Instant::now();
        hooks.writing(None);
        let on_text = |piece: &str| {
            if aloud {
                hooks.writing(Some(piece));
            }
        };
        let answer = self
            .halt
            .run_until_cancelled(engine.answer(request, &on_text))
            .await;
        let (outcome, tokens) = match &answer {
            Some(Ok(answer)) => ("answered", answer.tokens),
            Some(Err(fault)) => (fault.kind.as_str(), None),
            None => ("halted", None),
        };
        self.usage = Some(Usage {
            cost: profile.cost(tokens),
            profile,
            outcome,
            tokens,
            took: began.elapsed(),
        });
        match answer {
            Some(answer) => Ok(answer.and_then(|answer| answer.reply)),
            None => {
                self.begin().await?.commit().await?;
                Err(LeaseLost.into())
            }
        }
    }

    /// What is left to try when a request with pictures fails: the latest alone, and then none.
    fn narrower_sight(
        &self,
        fault: &ModelError,
        request: &ModelRequest,
    ) -> Option<PictureCapacity> {
        let latest = request
            .pictures
            .first()
            .filter(|_| fault.may_be_about_pictures())?
            .message;
        if request
            .pictures
            .iter()
            .any(|picture| picture.message != latest)
        {
            return Some(PictureCapacity::Latest);
        }
        // Old text gives way before the picture that was just sent.
        (fault.kind != ModelErrorKind::Overflow || self.overflows >= MAX_OVERFLOWS / 2)
            .then_some(PictureCapacity::Blind)
    }

    async fn after_fault(
        &mut self,
        fault: ModelError,
        request: &ModelRequest,
        room: usize,
    ) -> Flow {
        let run = self.run.id.0;
        let kind = fault.kind.as_str();
        tracing::warn!(
            run,
            kind,
            "a call to {} failed: {}",
            fault.setting,
            fault.detail
        );
        if let Some(sight) = self
            .narrower_sight(&fault, request)
            .filter(|sight| *sight != self.sight)
        {
            self.sight = sight;
            let tx = self.begin().await?;
            return self.go_on(tx).await;
        }
        if fault.kind == ModelErrorKind::Overflow && self.overflows < MAX_OVERFLOWS {
            self.overflows += 1;
            self.squeezed = Some(room.min(self.transcript.size(room)) / 2);
            let tx = self.begin().await?;
            return self.go_on(tx).await;
        }
        let wait = self.retry_state.after(
            &fault,
            self.run.kind,
            self.config.fallback.is_some(),
            self.db.clock.now(),
        );
        let mut tx = self.begin().await?;
        match wait {
            None => {
                self.stop(tx, RunStop::Failed(RunFailure::Model(fault)))
                    .await
            }
            Some(wait) if wait.is_zero() => {
                self.hooks.fell_back(&mut tx, &fault).await?;
                self.go_on(tx).await
            }
            Some(wait) => {
                let until = tx.now + wait;
                self.run.park(&mut tx, RunWait::Model, Some(until)).await?;
                self.stop(tx, RunStop::Parked).await
            }
        }
    }

    /// Opens the transaction of a step. A driver that has lost its lease can commit only what it
    /// spent.
    pub async fn begin(&mut self) -> Result<Tx> {
        self.begin_reserving(0).await
    }

    /// `reserved` is the estimated cost of the model call that follows.
    pub async fn begin_reserving(&mut self, reserved: i64) -> Result<Tx> {
        let priority = match self.run.kind {
            RunKind::Turn => Priority::Normal,
            RunKind::Task => Priority::Background,
        };
        let mut tx = self.db.begin_as(priority).await?;
        if let Some(usage) = self.usage.take() {
            let budgets = match self
                .budgets
                .take()
                .filter(|budgets| budgets.are_open_at(tx.now))
            {
                Some(budgets) => budgets,
                None => self.config.payer.budgets(&mut tx).await?,
            };
            usage
                .record(&mut tx, self.run.id, self.account(), budgets.zone)
                .await?;
            usage.charge(&mut tx, &budgets, self.estimate).await?;
        }

        let fence = sql!(
            "UPDATE runs SET touched_at = $now, calls_left = $calls_left,
             retry_state = $retry_state, crashes = 0, reserved = $reserved
             WHERE id = $id AND lease = $lease AND status = 'running'",
            id = self.run.id,
            lease = self.run.lease,
            now = tx.now,
            calls_left = self.run.calls_left,
            retry_state = Json(self.retry_state),
            reserved = reserved
        );
        if fence.run(&mut tx).await? == 0 {
            tx.commit().await?;
            return Err(LeaseLost.into());
        }
        Ok(tx)
    }

    fn account(&self) -> LedgerKey<'static> {
        let computer = self
            .config
            .workspace
            .as_ref()
            .map_or(ComputerId::HUB, |workspace| workspace.computer);
        LedgerKey {
            agent: self.run.agent_id,
            computer,
            kind: self.config.kind,
            model: "",
        }
    }

    pub async fn append(&mut self, tx: &mut Tx, step: Step) -> Result<()> {
        self.transcript
            .entries
            .push(self.run.append(tx, step).await?);
        Ok(())
    }

    pub async fn go_on(&self, mut tx: Tx) -> Flow {
        self.hooks
            .advanced(&mut tx, self.transcript.open_call())
            .await?;
        tx.commit().await?;
        GO_ON
    }

    pub async fn stop(&self, mut tx: Tx, stop: RunStop) -> Flow {
        let stop = match stop {
            RunStop::Failed(failure) => self.failed(&mut tx, failure).await?,
            other => other,
        };
        match stop {
            RunStop::Answered(_) | RunStop::Finished(_) => {
                self.run.set(&mut tx, RunStatus::Done).await?
            }
            RunStop::Failed(_) => self.run.set(&mut tx, RunStatus::Failed).await?,
            RunStop::Parked => {}
        }
        if self.run.kind == RunKind::Task && !matches!(stop, RunStop::Parked) {
            let now = tx.now;
            let failed = i64::from(matches!(stop, RunStop::Failed(_)));
            ledger::add(
                &mut tx,
                now,
                self.account(),
                LedgerSums {
                    done: 1 - failed,
                    failed,
                    ..LedgerSums::default()
                },
            )
            .await?;
        }
        let outcome = match stop {
            RunStop::Answered(_) | RunStop::Finished(_) => "done",
            RunStop::Failed(_) => "failed",
            RunStop::Parked => "parked",
        };
        self.hooks.stopped(&mut tx, stop).await?;
        tx.commit().await?;
        tracing::debug!(
            run = self.run.id.0,
            kind = self.run.kind.as_str(),
            outcome,
            "a run has stopped"
        );
        Ok(ControlFlow::Break(()))
    }

    pub async fn fail(&mut self, failure: RunFailure) -> Flow {
        let tx = self.begin().await?;
        self.stop(tx, RunStop::Failed(failure)).await
    }
}
