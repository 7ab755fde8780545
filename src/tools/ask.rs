use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record, worded};
use crate::{run::ToolOutcome, store::Tx};

/// Ask whoever started this task one short question, and wait for the answer.
#[derive(Deserialize, JsonSchema)]
pub struct Ask {
    question: String,
}

impl Record for Ask {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let question = worded(self.question, "question")?;
        caller.task()?.ask(tx, question).await
    }
}
