use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{
    decisions::{Action, ActionClass, AgentRiskHints},
    run::ToolOutcome,
    store::Tx,
    text,
};

/// What a coding engine asks to do. No model calls this: the hub does, for the engine.
#[derive(Deserialize, JsonSchema)]
pub struct Permission {
    tool: String,
    target: String,
    is_confined: bool,
}

impl Permission {
    /// An engine is in no sandbox of the hub's, so its commands are the host's.
    pub fn weigh(self, caller: Caller<'_>) -> Result<(Action, AgentRiskHints)> {
        let engine = caller.task()?.route.coder().unwrap_or_default();
        let (class, tool) = match self.tool.as_str() {
            "run_command" => (ActionClass::Host, self.tool),
            _ if self.is_confined => (ActionClass::Routine, self.tool),
            tool => (
                ActionClass::Remote,
                format!("{engine}__{}", text::line(tool, 40)),
            ),
        };
        let reversible = (class == ActionClass::Host && super::run_command::destroys(&self.target))
            .then_some(false);
        Ok((
            Action {
                class,
                tool,
                target: self.target,
                site: Some(caller.site()?),
            },
            AgentRiskHints {
                reversible,
                ..AgentRiskHints::default()
            },
        ))
    }
}

impl Record for Permission {
    async fn record(self, _: Caller<'_>, _: &mut Tx) -> Result<ToolOutcome> {
        Ok(ToolOutcome::Result(crate::run::ALLOWED.into()))
    }
}
