use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, tool::Record};
use crate::{run::ToolOutcome, store::Tx, triggers::webhook};

/// Make a webhook. The hub shows the person its secret address.
#[derive(Deserialize, JsonSchema)]
pub struct WebhookTool {
    /// What to do with each payload. Without one, payloads are forwarded as they are.
    instruction: Option<String>,
}

impl Record for WebhookTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let trigger =
            webhook::create(tx, caller.chat, &self.instruction.unwrap_or_default()).await?;
        caller
            .chat
            .send(
                tx,
                trigger.address_card(tx.now, &caller.chat.person, &caller.hub.address()),
            )
            .await?;
        Ok(ToolOutcome::Result(json!({ "id": trigger.id }).to_string()))
    }
}
