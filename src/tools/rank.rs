//! The `rank` tool: a channel's editor chooses its headlines.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, Commitment, Record, Resume, Risk, Tool, ToolSubject};
use crate::{
    run::{Exposure, ToolOutcome},
    store::Tx,
    triggers::channel,
    work::TaskPurpose,
};

/// Keep these headlines, and drop the rest.
#[derive(Deserialize, JsonSchema)]
pub struct Rank {
    /// The most important first.
    numbers: Vec<i64>,
}

impl Tool for Rank {
    const NAME: &str = "rank";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;

    fn is_offered(caller: &Caller) -> bool {
        caller.has_purpose(TaskPurpose::Editor)
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Record for Rank {
    const COMMITMENT: Commitment = Commitment::Change;

    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let kept = channel::rank(tx, caller.task()?.id, &self.numbers).await?;
        let lines: Vec<_> = kept.iter().map(channel::Headline::markdown).collect();
        Ok(ToolOutcome::Finish(lines.join("\n")))
    }
}
