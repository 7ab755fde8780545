use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Record};
use crate::{
    decisions::{Action, Deed, Hints},
    run::Outcome,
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
    pub fn weigh(self, caller: Caller<'_>) -> Result<(Action, Hints)> {
        let engine = caller.task()?.route.coder().unwrap_or_default();
        let (deed, tool) = match self.tool.as_str() {
            "run_command" => (Deed::Host, self.tool),
            _ if self.is_confined => (Deed::Routine, self.tool),
            tool => (Deed::Remote, format!("{engine}__{}", text::line(tool, 40))),
        };
        let reversible = (deed == Deed::Host && super::run_command::destroys(&self.target)).then_some(false);
        Ok((
            Action { deed, tool, target: self.target, site: Some(caller.site()?) },
            Hints { reversible, ..Hints::default() },
        ))
    }
}

impl Record for Permission {
    async fn record(self, _: Caller<'_>, _: &mut Tx) -> Result<Outcome> {
        Ok(Outcome::Result(crate::run::ALLOWED.into()))
    }
}
