use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Caller,
    tool::{ChangeContent, Record},
};
use crate::{account::preferences::PreferenceName, run::ToolOutcome, store::Tx};

/// Change a setting: timezone (IANA name), language (en, ru), quiet ("22:00-07:00" or off), digest ("09:00, 19:00"),
/// notices (urgent ones an hour), volume (calm, normal, detailed), tasks (how many at once), engine (the same for each engine). With no value, read it.
#[derive(Deserialize, JsonSchema)]
pub struct SettingsTool {
    name: PreferenceName,
    value: Option<String>,
}

pub fn content(arguments: &serde_json::Value) -> ChangeContent<'_> {
    let zone = arguments["value"]
        .as_str()
        .filter(|_| arguments["name"] == "timezone");
    zone.and_then(|zone| zone.rsplit('/').next())
        .map_or(ChangeContent::Unknown, ChangeContent::City)
}

impl Record for SettingsTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let mut chat = caller.chat.clone();
        if let Some(value) = self.value {
            // A page that the model has read must not be able to send a person's notices elsewhere.
            if self.name == PreferenceName::Outside {
                refuse!("outside-by-hand");
            }
            let receipt = self
                .name
                .parse(&value)?
                .apply(tx, &caller.asker().actor, &mut chat.person)
                .await?;
            chat.send(tx, receipt).await?;
        }
        Ok(ToolOutcome::Result(
            self.name
                .current(tx, &chat.person)
                .await?
                .describe(tx.now)
                .to_string(),
        ))
    }
}
