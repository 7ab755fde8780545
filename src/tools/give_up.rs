//! The `give_up` tool: a task ends itself as failed.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, Commitment, Record, Resume, Risk, Tool, ToolSubject};
use crate::{
    run::{Exposure, ToolOutcome},
    store::Tx,
};

/// End the task as failed, after really different ways have been tried.
#[derive(Deserialize, JsonSchema)]
pub struct GiveUp {
    /// What you tried, and what would help.
    reason: String,
}

impl Tool for GiveUp {
    const NAME: &str = "give_up";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;

    fn is_offered(caller: &Caller) -> bool {
        caller.is_work()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Record for GiveUp {
    const COMMITMENT: Commitment = Commitment::Change;

    async fn record(self, _: Caller<'_>, _: &mut Tx) -> Result<ToolOutcome> {
        Ok(ToolOutcome::GiveUp(self.reason))
    }
}
