//! The `notify` tool: a check tells the person what it has found.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, Commitment, Record, Resume, Risk, Tool, ToolSubject, required_text};
use crate::{
    attention::policy::Urgency,
    run::{Exposure, ToolOutcome},
    store::Tx,
    triggers::check,
    work::TaskPurpose,
};

/// Tell the person something: now, in the next digest, or silently, for the record only.
#[derive(Deserialize, JsonSchema)]
pub struct Notify {
    text: String,
    urgency: Urgency,
}

impl Tool for Notify {
    const NAME: &str = "notify";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;

    fn is_offered(caller: &Caller) -> bool {
        caller.has_purpose(TaskPurpose::Check)
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        Ok(Risk::Routine)
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Record for Notify {
    const COMMITMENT: Commitment = Commitment::Change;

    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let text = required_text(self.text, "text")?;
        check::notify(tx, caller.chat, caller.task()?, &text, self.urgency).await?;
        Ok(ToolOutcome::Result(
            "Noted. Nothing more needs saying about it.".into(),
        ))
    }
}
