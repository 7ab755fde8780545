use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{run::ToolOutcome, store::Tx};

/// End the task as failed, after really different ways have been tried.
#[derive(Deserialize, JsonSchema)]
pub struct GiveUp {
    /// What you tried, and what would help.
    reason: String,
}

impl Record for GiveUp {
    async fn record(self, _: Caller<'_>, _: &mut Tx) -> Result<ToolOutcome> {
        Ok(ToolOutcome::GiveUp(self.reason))
    }
}
