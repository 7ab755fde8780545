use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record, worded};
use crate::{attention::policy::Urgency, run::ToolOutcome, store::Tx, triggers::check};

/// Tell the person something: now, in the next digest, or silently, for the record only.
#[derive(Deserialize, JsonSchema)]
pub struct Notify {
    text: String,
    urgency: Urgency,
}

impl Record for Notify {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let text = worded(self.text, "text")?;
        check::notify(tx, caller.chat, caller.task()?, &text, self.urgency).await?;
        Ok(ToolOutcome::Result(
            "Noted. Nothing more needs saying about it.".into(),
        ))
    }
}
