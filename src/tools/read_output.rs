//! The `read_output` tool: the rest of a step that was cut or has faded.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CallEvidence, Caller, Perform, Resume, Risk, Tool, ToolSubject};
use crate::{
    run::{self, Exposure, Step},
    store::ids::StepId,
};

/// Read a text that was cut or left out. Its pictures are shown again too.
#[derive(Deserialize, JsonSchema)]
pub struct ReadOutput {
    step: i64,
    offset: usize,
}

impl Tool for ReadOutput {
    const NAME: &str = "read_output";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::RETRY;
    const EVIDENCE: Option<CallEvidence> = Some(CallEvidence::EarlierMessage);

    fn is_offered(_: &Caller) -> bool {
        true
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::ReadOnly)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::OUTSIDE
    }
}

impl Perform for ReadOutput {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let step = StepId(self.step);
        let text = Step::text(&mut caller.hub.db.read(), caller.run.thread_id, step).await?;
        let Some(text) = text else {
            refuse!(
                "tool-arguments",
                cause = format!("step {step} has no text here")
            );
        };
        Ok(run::excerpt(&text, step, self.offset, run::MAX_RESULT - 200).into_owned())
    }
}
