use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::fleet::{
    runs::Which,
    totals::{By, Period},
    views::{Bill, Roll, View},
};

/// How the agents are doing and what they spend. The person has the same in /fleet.
#[derive(Deserialize, JsonSchema)]
pub struct Fleet {
    of: Subject,
    #[serde(default)]
    period: Period,
    #[serde(default)]
    by: By,
    /// Of agents: a name, label or computer.
    #[serde(default)]
    words: String,
    page: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Overview,
    Agents,
    Costs,
    Tokens,
    Runs,
    Errors,
    Readiness,
}

impl Perform for Fleet {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let page = self.page.unwrap_or(1).max(1);
        let bill = |in_tokens| View::Costs(Bill { in_tokens, period: self.period, by: self.by, skipped: page - 1 });
        let view = match self.of {
            Subject::Overview => View::Overview,
            Subject::Agents => View::Registry(Roll { words: self.words, skipped: page - 1, ..Roll::default() }),
            Subject::Costs => bill(false),
            Subject::Tokens => bill(true),
            Subject::Runs => View::Runs { which: Which::All, page },
            Subject::Errors => View::Runs { which: Which::Failed, page },
            Subject::Readiness => View::Readiness,
        };
        let card = view.draw(&mut caller.hub.db.read(), &caller.chat.person, &caller.hub.config.home).await?;
        Ok(crate::rich::Rich::from_markdown(&card.markdown).text)
    }
}
