use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::{
    run::{self, Step},
    store::ids::StepId,
};

/// Read a text that was cut or left out. Its pictures are shown again too.
#[derive(Deserialize, JsonSchema)]
pub struct ReadOutput {
    step: i64,
    offset: usize,
}

impl Perform for ReadOutput {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let step = StepId(self.step);
        let text = Step::text(&mut caller.hub.db.read(), caller.run.thread_id, step).await?;
        let text = text.ok_or_else(|| {
            msg!(
                "tool-arguments",
                cause = format!("step {step} has no text here")
            )
        })?;
        Ok(run::excerpt(&text, step, self.offset, run::MAX_RESULT - 200).into_owned())
    }
}
