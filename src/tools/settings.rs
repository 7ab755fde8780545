use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{preferences::Name, run::Outcome, store::Tx};

/// Change a setting: timezone (IANA name), language (en, ru), quiet ("22:00-07:00" or off), tasks
/// (how many run at once). With no value, read it.
#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    name: Name,
    value: Option<String>,
}

impl Record for Settings {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        let mut chat = caller.chat.clone();
        if let Some(value) = self.value {
            caller.must_be_own_words()?;
            let receipt = self.name.parse(&value)?.apply(tx, &mut chat.person).await?;
            chat.send(tx, receipt).await?;
        }
        Ok(Outcome::Result(self.name.current(tx, &chat.person).await?.describe(tx.now).to_string()))
    }
}
