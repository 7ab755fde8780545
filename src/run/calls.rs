//! Runs one tool call so that its effect happens at most once. A failed tool is a result, not an
//! error.

use std::panic::AssertUnwindSafe;

use anyhow::{Result, anyhow};
use futures::FutureExt;

use super::{
    ResumePolicy, RunFailure, RunStop, Step, ToolOutcome,
    driver::{Driver, Flow, LeaseLost},
};
use crate::{
    computer::ComputerOffline,
    engine::ToolCall,
    run::{Admission, RunWait},
    store::{ExternalEffect, Tx},
    wording::locale::Msg,
};

pub(super) const ERROR: &str = "Error: ";
const REPEAT: &str =
    "Error: you have already made exactly this call. Use its result, or try something different.";
const CUT_OFF: &str = "The hub went down while this call was running, so its outcome is unknown. Check before you repeat it.";
const MAX_REPEATS: usize = 3;

impl Driver<'_> {
    pub(super) async fn call(&mut self, call: ToolCall) -> Flow {
        let effect = self.tools.effect(&call);
        let earlier = self.results_since_change(&call);

        let has_begun = self.transcript.open_call_has_begun();
        let repeats = is_repeat(effect, &earlier);
        if !has_begun && earlier.iter().filter(|result| **result == REPEAT).count() >= MAX_REPEATS {
            return self.fail(RunFailure::Repeating).await;
        }

        let after = self
            .transcript
            .entries
            .last()
            .map(|entry| entry.id)
            .unwrap_or_default();
        let _shutdown_guard = if effect == Some(ResumePolicy::Act) {
            Some(self.db.shutdown_guard(ExternalEffect::Tool).await)
        } else {
            None
        };
        let mut tx = self.begin().await?;
        let admission = match (has_begun, repeats) {
            (true, _) if self.tools.resumes(&call) => Admission::Go(ResumePolicy::Read),
            (true, _) => Admission::Answer(CUT_OFF.into()),
            (_, true) => Admission::Answer(REPEAT.into()),
            _ => self.tools.admit(&mut tx, &call, after).await?,
        };
        let result = match admission {
            Admission::Answer(result) => result,
            Admission::Refuse(reason) => format!("{ERROR}{reason}"),
            Admission::Wait => {
                self.run.park(&mut tx, RunWait::Decision, None).await?;
                return self.stop(tx, RunStop::Parked).await;
            }
            Admission::Go(ResumePolicy::Record) => return self.record(tx, &call).await,
            Admission::Go(effect) => {
                let result = self.perform(tx, &call, effect).await?;
                tx = self.begin().await?;
                result
            }
        };
        self.append(&mut tx, Step::Result(result)).await?;
        self.go_on(tx).await
    }

    /// What the same call has returned since anything else was changed, oldest first.
    fn results_since_change(&self, call: &ToolCall) -> Vec<&str> {
        let mut results = Vec::new();
        for (made, result) in self.transcript.calls() {
            let Some(result) = result else { continue };
            if made.name == call.name && made.arguments == call.arguments {
                results.push(result);
            } else if !result.starts_with(ERROR) && self.tools.changes(made) {
                results.clear();
            }
        }
        results
    }

    async fn perform(
        &mut self,
        mut tx: Tx,
        call: &ToolCall,
        effect: ResumePolicy,
    ) -> Result<String> {
        if effect == ResumePolicy::Act {
            self.append(&mut tx, Step::Begun).await?;
        }
        self.hooks.advanced(&mut tx, Some(call)).await?;
        tx.commit().await?;
        let step = self
            .transcript
            .entries
            .last()
            .map(|entry| entry.id)
            .unwrap_or_default();
        let work =
            AssertUnwindSafe(self.tools.perform(call, step, self.result_bytes)).catch_unwind();
        let done = self.halt.run_until_cancelled(work).await.ok_or(LeaseLost)?;
        done.unwrap_or_else(|_| Err(anyhow!("it panicked")))
            .or_else(|error| {
                if error.is::<ComputerOffline>() {
                    Err(error)
                } else {
                    Ok(failed(call, error))
                }
            })
    }

    async fn record(&mut self, mut tx: Tx, call: &ToolCall) -> Flow {
        let savepoint = tx.savepoint("tool").await?;
        let result = match self.tools.record(&mut tx, call).await {
            Ok(ToolOutcome::Result(result)) => result,
            Ok(ToolOutcome::GiveUp(reason)) => {
                self.append(&mut tx, Step::Result("Reported.".into()))
                    .await?;
                return self
                    .stop(tx, RunStop::Failed(RunFailure::GaveUp(reason)))
                    .await;
            }
            Ok(ToolOutcome::Finish(answer)) => {
                self.append(&mut tx, Step::Result("Reported.".into()))
                    .await?;
                return self.stop(tx, RunStop::Finished(answer)).await;
            }
            Ok(ToolOutcome::Wait(wait)) => {
                self.run.park(&mut tx, wait, None).await?;
                return self.stop(tx, RunStop::Parked).await;
            }
            // The step is tried again, since the model could do nothing about it.
            Err(error) if error.chain().any(|cause| cause.is::<sqlx::Error>()) => {
                return Err(error);
            }
            Err(error) => {
                tx.rollback_to(savepoint).await?;
                failed(call, error)
            }
        };
        self.append(&mut tx, Step::Result(result)).await?;
        self.go_on(tx).await
    }
}

/// A change that has been made is not made again. Anything else may be tried until it twice gives
/// the same.
fn is_repeat(effect: Option<ResumePolicy>, earlier: &[&str]) -> bool {
    match earlier {
        [.., REPEAT] => true,
        [.., last] if effect == Some(ResumePolicy::Record) && !last.starts_with(ERROR) => true,
        [.., before, last] => before == last,
        _ => false,
    }
}

fn failed(call: &ToolCall, error: anyhow::Error) -> String {
    match error.downcast::<Msg>() {
        Ok(refusal) => format!("{ERROR}{refusal}"),
        Err(error) => {
            tracing::error!("the tool {} failed: {error:#}", call.name);
            format!("{ERROR}the tool failed inside the hub.")
        }
    }
}
