use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{run::ToolOutcome, store::Tx};

/// Report that the goal is reached.
#[derive(Deserialize, JsonSchema)]
pub struct FinishGoal {
    /// The outcome, for the person.
    summary: String,
}

impl Record for FinishGoal {
    async fn record(self, _: Caller<'_>, _: &mut Tx) -> Result<ToolOutcome> {
        Ok(ToolOutcome::Finish(self.summary))
    }
}
