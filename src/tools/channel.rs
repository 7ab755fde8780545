use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{fetch, run::ToolOutcome, store::Tx, text, triggers::channel};

/// Make a news channel, whose headlines go into the digest, or add sources to the one with this topic.
#[derive(Deserialize, JsonSchema)]
pub struct ChannelTool {
    topic: String,
    /// Addresses of feeds or pages.
    sources: Vec<String>,
}

impl Record for ChannelTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let sources = self
            .sources
            .iter()
            .map(|source| fetch::address(source))
            .collect::<Result<_>>()?;
        let channel = channel::ChannelRequest {
            topic: text::line(&self.topic, 200),
            sources,
            schedule: None,
        }
        .apply(tx, caller.chat)
        .await?;
        Ok(caller.stored(tx, &channel))
    }
}
