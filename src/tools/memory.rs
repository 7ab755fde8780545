use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Caller, needed,
    tool::{Content, Record},
};
use crate::{chat::memory, ids::MemoryId, run::Outcome, store::Tx};

/// Remember a lasting fact when the person asks you to, or forget one by its number.
#[derive(Deserialize, JsonSchema)]
pub struct Memory {
    action: Action,
    text: Option<String>,
    id: Option<i64>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    Remember,
    Forget,
}

pub fn content(arguments: &serde_json::Value) -> Content<'_> {
    arguments["text"].as_str().filter(|_| arguments["action"] == "remember").map_or(Content::Unknown, Content::Fact)
}

impl Record for Memory {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        let (chat, kept) = (caller.chat, self.action == Action::Remember);
        let fact = match self.action {
            Action::Remember => memory::Memory::add(tx, chat, &needed(self.text, "text")?).await?,
            Action::Forget => memory::Memory::find(tx, chat, MemoryId(needed(self.id, "id")?)).await?,
        };
        fact.set_kept(tx, kept).await?;
        chat.send(tx, fact.receipt(kept, chat.language())).await?;
        Ok(Outcome::Result(json!({ "id": fact.id, "kept": kept }).to_string()))
    }
}
