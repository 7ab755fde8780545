use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Caller, needed,
    tool::{ChangeContent, Record},
};
use crate::{
    chat::memory,
    run::ToolOutcome,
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

pub fn content(arguments: &serde_json::Value) -> ChangeContent<'_> {
    arguments["text"]
        .as_str()
        .filter(|_| arguments["action"] == "remember")
        .map_or(ChangeContent::Unknown, ChangeContent::Fact)
}

impl Record for MemoryTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let chat = caller.chat;
        let kept = self.action == MemoryAction::Remember;
        let fact = match self.action {
            MemoryAction::Remember => {
                memory::Memory::add(tx, chat, &needed(self.text, "text")?).await?
            }
            MemoryAction::Forget => {
                memory::Memory::find(tx, chat, MemoryId(needed(self.id, "id")?)).await?
            }
        };
        fact.set_kept(tx, kept).await?;
        chat.send(tx, fact.receipt(kept, chat.language())).await?;
        Ok(ToolOutcome::Result(
            json!({ "id": fact.id, "kept": kept }).to_string(),
        ))
    }
}
