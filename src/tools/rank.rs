use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{run::ToolOutcome, store::Tx, triggers::channel};

/// Keep these headlines, and drop the rest.
#[derive(Deserialize, JsonSchema)]
pub struct Rank {
    /// The most important first.
    numbers: Vec<i64>,
}

impl Record for Rank {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let kept = channel::rank(tx, caller.task()?.id, &self.numbers).await?;
        Ok(ToolOutcome::Finish(
            kept.iter()
                .map(channel::Headline::markdown)
                .collect::<Vec<_>>()
                .join("\n"),
        ))
    }
}
