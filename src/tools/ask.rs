//! The `ask` tool: a task puts a question to whoever started it.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    CallEvidence, Caller, Commitment, Record, Resume, Risk, Tool, ToolSubject, required_text,
};
use crate::{
    run::{Exposure, ToolOutcome},
    store::Tx,
};

/// Ask whoever started this task one short question, and wait for the answer.
#[derive(Deserialize, JsonSchema)]
pub struct Ask {
    question: String,
}

impl Tool for Ask {
    const NAME: &str = "ask";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;
    const EVIDENCE: Option<CallEvidence> = Some(CallEvidence::Answer);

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

impl Record for Ask {
    const COMMITMENT: Commitment = Commitment::Change;

    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let question = required_text(self.question, "question")?;
        caller.task()?.ask(tx, question).await
    }
}
