//! The `finish_goal` tool: a goal ends itself as reached.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, Commitment, Record, Resume, Risk, Tool, ToolSubject};
use crate::{
    run::{Exposure, ToolOutcome},
    store::Tx,
    work::TaskPurpose,
};

/// Report that the goal is reached.
#[derive(Deserialize, JsonSchema)]
pub struct FinishGoal {
    /// The outcome, for the person.
    summary: String,
}

impl Tool for FinishGoal {
    const NAME: &str = "finish_goal";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;

    fn is_offered(caller: &Caller) -> bool {
        caller.has_purpose(TaskPurpose::Goal)
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Record for FinishGoal {
    const COMMITMENT: Commitment = Commitment::Change;

    async fn record(self, _: Caller<'_>, _: &mut Tx) -> Result<ToolOutcome> {
        Ok(ToolOutcome::Finish(self.summary))
    }
}
