//! The `memory` tool: the facts that a person has asked the assistant to keep.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Caller, ChangeContent, ChangeTarget, Commitment, Record, Resume, Risk, Tool, ToolSubject,
    required,
};
use crate::{
    chat::memory::Memory,
    run::{Exposure, ToolOutcome},
    store::{Tx, ids::MemoryId},
};

/// Remember a lasting fact when the person asks you to, or forget one by its number.
#[derive(Deserialize, JsonSchema)]
pub struct MemoryTool {
    action: MemoryAction,
    text: Option<String>,
    id: Option<i64>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum MemoryAction {
    Remember,
    Forget,
}

impl Tool for MemoryTool {
    const NAME: &str = "memory";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;

    fn is_offered(caller: &Caller) -> bool {
        caller.is_private_chat()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        let content = match (self.action, self.text) {
            (MemoryAction::Remember, Some(fact)) => ChangeContent::Fact(fact),
            _ => ChangeContent::Unknown,
        };
        let target = self.id.map(|id| ChangeTarget::Memory(MemoryId(id)));
        Ok(Risk::Change { content, target })
    }

    fn shows(&self, _: &Caller) -> Exposure {
        Exposure::NONE
    }
}

impl Record for MemoryTool {
    const COMMITMENT: Commitment = Commitment::Change;

    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let chat = caller.chat;
        let kept = self.action == MemoryAction::Remember;
        let fact = match self.action {
            MemoryAction::Remember => Memory::add(tx, chat, &required(self.text, "text")?).await?,
            MemoryAction::Forget => {
                Memory::find(tx, chat, MemoryId(required(self.id, "id")?)).await?
            }
        };
        fact.set_kept(tx, kept).await?;
        chat.send(tx, fact.receipt(kept, chat.language())).await?;
        Ok(ToolOutcome::Result(
            json!({ "id": fact.id, "kept": kept }).to_string(),
        ))
    }
}
