//! The agent loop: finish the open tool call or ask the model, commit the step, and go round again.
//! It reads nothing but steps, so resuming after a crash is the same as going on.

use std::{ops::ControlFlow, time::Instant};

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::{
    Brief, Failure, Role, Run, RunKind, Status, Step, Stop, Toolbox, Wait,
    coder::Session,
    compact, mail,
    pictures::Sight,
    retry::Trouble,
    transcript::{self, Transcript},
    usage::Usage,
};
use crate::{
    computer::{Away, Station},
    decisions::caps::Purses,
    engine::{Engine, Fault, FaultKind, Profile, Reply, Request, Tokens},
    ids::ComputerId,
    ledger::{self, Account, Sums},
    store::{Db, Json, Priority, Tx},
};

/// A step that has brought the hub down this many times running is given up.
const MOST_CRASHES: i64 = 10;
const MOST_OVERFLOWS: u32 = 4;

pub(super) type Flow = Result<ControlFlow<()>>;
pub(super) const GO_ON: Flow = Ok(ControlFlow::Continue(()));

#[derive(Debug, thiserror::Error)]
#[error("the run's lease was taken away")]
pub(super) struct Lost;

pub(super) struct Driver<'a> {
    pub db: &'a Db,
    pub brief: Brief,
    pub run: Run,
    pub role: &'a dyn Role,
    pub tools: &'a dyn Toolbox,
    pub halt: &'a CancellationToken,
    pub transcript: Transcript,
    pub trouble: Trouble,
    pub session: Session,
    pub is_prepared: bool,
    sight: Sight,
    /// The history's size in bytes after each overflow, when the context proves smaller than was thought.
    squeezed: Option<usize>,
    pub overflows: u32,
    /// How many bytes of a tool's result the model was last shown at a time.
    pub result_bytes: usize,
    /// The last model call, until it is committed.
    pub usage: Option<Usage>,
    /// Its size as guessed beforehand, which counts against the caps if the provider reports none.
    pub estimate: Tokens,
    /// Those that it was reserved from.
    pub purses: Option<Purses>,
}

pub async fn drive(
    db: &Db,
    run: Run,
    brief: Brief,
    role: &dyn Role,
    tools: &dyn Toolbox,
    halt: &CancellationToken,
) -> Result<()> {
    let transcript = Transcript::load(&mut db.read(), &run).await?;
    let trouble = run.trouble.as_deref().copied().unwrap_or_default();
    let mut driver = Driver {
        session: run.session.as_deref().cloned().unwrap_or_default(),
        is_prepared: false,
        sight: Sight::All,
        db,
        brief,
        run,
        role,
        tools,
        halt,
        transcript,
        trouble,
        squeezed: None,
        overflows: 0,
        result_bytes: transcript::LONGEST_RESULT,
        usage: None,
        estimate: Tokens::default(),
        purses: None,
    };
    loop {
        let flow = match driver.step().await {
            Err(error) if error.is::<Away>() => driver.await_computer().await,
            flow => flow,
        };
        match flow {
            Ok(ControlFlow::Continue(())) => driver.run.crashes = 0,
            Err(error) if !error.is::<Lost>() => return Err(error),
            _ => return Ok(()),
        }
    }
}

impl Driver<'_> {
    async fn step(&mut self) -> Flow {
        if self.run.crashes >= MOST_CRASHES {
            return self.fail(Failure::Crashing).await;
        }
        if let Some(flow) = self.heed_holds().await? {
            return flow;
        }
        self.brief.station.as_ref().filter(|station| station.is_remote()).map(Station::link).transpose()?;
        self.trouble.away_since = None;
        if !self.is_prepared {
            self.halt.run_until_cancelled(self.role.prepare()).await.ok_or(Lost)??;
            self.is_prepared = true;
        }
        if let Some(call) = self.transcript.open_call().cloned() {
            return self.call(call).await;
        }
        if let Some((coder, station)) = self.brief.coder.clone().zip(self.brief.station.clone()) {
            return Box::pin(self.follow(coder, station)).await;
        }
        if self.run.kind == RunKind::Task && !mail::unread(&mut self.db.read(), &self.run).await?.is_empty() {
            let mut tx = self.begin().await?;
            self.transcript.entries.extend(mail::deliver(&mut tx, &self.run).await?);
            self.is_prepared = false;
            return self.go_on(tx).await;
        }
        let fallback = self.brief.fallback.clone().filter(|_| self.trouble.on_fallback);
        match fallback.or(self.brief.engine.clone()) {
            None => self.fail(Failure::NoModel).await,
            Some(_) if self.run.calls_left <= 0 => self.fail(Failure::OutOfSteps).await,
            Some(engine) => self.think(&*engine).await,
        }
    }

    async fn think(&mut self, engine: &dyn Engine) -> Flow {
        let profile = self.halt.run_until_cancelled(engine.profile()).await.ok_or(Lost)?;
        let context = profile.usable_context();
        // MCP servers' tools may take two fifths of the prompt.
        let tools = self.tools.specs(compact::room(context, 0) * 2 / 5, &self.transcript.visible_calls());
        let fixed = self.brief.instructions.len() + tools.iter().map(|tool| tool.size).sum::<usize>();
        let room = compact::room(context, fixed).min(self.squeezed.unwrap_or(usize::MAX));
        self.result_bytes = transcript::result_bytes(room);
        let fold = self.transcript.fold(room);
        let request = match &fold {
            Some(fold) => self.transcript.summary_request(fold, room)?,
            None => {
                let mut system = self.brief.instructions.clone();
                if !self.transcript.summary.is_empty() {
                    system += &format!("\n\nSummary of what came before:\n{}", self.transcript.summary);
                }
                let mut messages = self.transcript.messages(room);
                let pictures = self.tools.pictures(&mut messages, self.sight).await?;
                Request { system, messages, tools, effort: self.brief.effort, pictures }
            }
        };

        if let Some(flow) = self.reserve(&profile, fixed + self.transcript.size(room).min(room)).await? {
            return flow;
        }
        let reply = match self.ask(engine, profile, &request, fold.is_none()).await? {
            Ok(reply) => reply,
            // The steps themselves then stand in for their summary.
            Err(fault) if fault.kind == FaultKind::Blocked && fold.is_some() => Reply::default(),
            Err(fault) => return self.after_fault(fault, &request, room).await,
        };
        let Some(fold) = fold else { return self.take(reply).await };
        self.trouble = Trouble::default();
        let mut tx = self.begin().await?;
        self.transcript.summarise(&mut tx, &self.run, fold, &reply.text, room).await?;
        self.go_on(tx).await
    }

    async fn ask(
        &mut self,
        engine: &dyn Engine,
        profile: Profile,
        request: &Request,
        aloud: bool,
    ) -> Result<Result<Reply, Fault>> {
        let (role, began) = (self.role, Instant::now());
        role.writing(None);
        let on_text = |piece: &str| {
            if aloud {
                role.writing(Some(piece));
            }
        };
        let answer = self.halt.run_until_cancelled(engine.answer(request, &on_text)).await;
        let (outcome, tokens) = match &answer {
            Some(Ok(answer)) => ("answered", answer.tokens),
            Some(Err(fault)) => (fault.kind.as_str(), None),
            None => ("halted", None),
        };
        self.usage = Some(Usage { cost: profile.cost(tokens), profile, outcome, tokens, took: began.elapsed() });
        match answer {
            Some(answer) => Ok(answer.and_then(|answer| answer.reply)),
            None => {
                self.begin().await?.commit().await?;
                Err(Lost.into())
            }
        }
    }

    /// What is left to try when a request with pictures fails: the latest alone, and then none.
    fn narrower_sight(&self, fault: &Fault, request: &Request) -> Option<Sight> {
        let latest = request.pictures.first().filter(|_| fault.may_be_about_pictures())?.message;
        if request.pictures.iter().any(|picture| picture.message != latest) {
            return Some(Sight::Latest);
        }
        // Old text gives way before the picture that was just sent.
        (fault.kind != FaultKind::Overflow || self.overflows >= MOST_OVERFLOWS / 2).then_some(Sight::Blind)
    }

    async fn after_fault(&mut self, fault: Fault, request: &Request, room: usize) -> Flow {
        let (run, kind) = (self.run.id.0, fault.kind.as_str());
        tracing::warn!(run, kind, "a call to {} failed: {}", fault.setting, fault.detail);
        if let Some(sight) = self.narrower_sight(&fault, request).filter(|sight| *sight != self.sight) {
            self.sight = sight;
            let tx = self.begin().await?;
            return self.go_on(tx).await;
        }
        if fault.kind == FaultKind::Overflow && self.overflows < MOST_OVERFLOWS {
            self.overflows += 1;
            self.squeezed = Some(room.min(self.transcript.size(room)) / 2);
            let tx = self.begin().await?;
            return self.go_on(tx).await;
        }
        let wait = self.trouble.after(&fault, self.run.kind, self.brief.fallback.is_some(), self.db.clock.now());
        let mut tx = self.begin().await?;
        match wait {
            None => self.stop(tx, Stop::Failed(Failure::Model(fault))).await,
            Some(wait) if wait.is_zero() => {
                self.role.fell_back(&mut tx, &fault).await?;
                self.go_on(tx).await
            }
            Some(wait) => {
                let until = tx.now + wait;
                self.run.park(&mut tx, Wait::Model, Some(until)).await?;
                self.stop(tx, Stop::Parked).await
            }
        }
    }

    /// Opens the transaction of a step. A driver that has lost its lease can commit only what it spent.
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
            let purses = match self.purses.take().filter(|purses| purses.are_open_at(tx.now)) {
                Some(purses) => purses,
                None => self.brief.payer.purses(&mut tx).await?,
            };
            usage.record(&mut tx, self.run.id, self.account(), purses.zone).await?;
            usage.charge(&mut tx, &purses, self.estimate).await?;
        }

        let fence = sql!(
            "UPDATE runs SET touched_at = $3, calls_left = $4, trouble = $5, crashes = 0, reserved = $6
             WHERE id = $1 AND lease = $2 AND status = 'running'",
            self.run.id,
            self.run.lease,
            tx.now,
            self.run.calls_left,
            Json(self.trouble),
            reserved
        );
        if fence.run(&mut tx).await? == 0 {
            tx.commit().await?;
            return Err(Lost.into());
        }
        Ok(tx)
    }

    fn account(&self) -> Account<'static> {
        let computer = self.brief.station.as_ref().map_or(ComputerId::HUB, |station| station.computer);
        Account { agent: self.run.agent_id, computer, kind: self.brief.kind, model: "" }
    }

    pub async fn append(&mut self, tx: &mut Tx, step: Step) -> Result<()> {
        self.transcript.entries.push(self.run.append(tx, step).await?);
        Ok(())
    }

    pub async fn go_on(&self, mut tx: Tx) -> Flow {
        self.role.advanced(&mut tx, self.transcript.open_call()).await?;
        tx.commit().await?;
        GO_ON
    }

    pub async fn stop(&self, mut tx: Tx, stop: Stop) -> Flow {
        let stop = match stop {
            Stop::Failed(failure) => self.failed(&mut tx, failure).await?,
            other => other,
        };
        match stop {
            Stop::Answered(_) | Stop::Finished(_) => self.run.set(&mut tx, Status::Done).await?,
            Stop::Failed(_) => self.run.set(&mut tx, Status::Failed).await?,
            Stop::Parked => {}
        }
        if self.run.kind == RunKind::Task && !matches!(stop, Stop::Parked) {
            let (now, failed) = (tx.now, i64::from(matches!(stop, Stop::Failed(_))));
            ledger::add(&mut tx, now, self.account(), Sums { done: 1 - failed, failed, ..Sums::default() }).await?;
        }
        let outcome = match stop {
            Stop::Answered(_) | Stop::Finished(_) => "done",
            Stop::Failed(_) => "failed",
            Stop::Parked => "parked",
        };
        self.role.stopped(&mut tx, stop).await?;
        tx.commit().await?;
        tracing::debug!(run = self.run.id.0, kind = self.run.kind.as_str(), outcome, "a run has stopped");
        Ok(ControlFlow::Break(()))
    }

    pub async fn fail(&mut self, failure: Failure) -> Flow {
        let tx = self.begin().await?;
        self.stop(tx, Stop::Failed(failure)).await
    }
}
