use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Caller, tool::Perform};
use crate::{
    accounting::money,
    decisions::{Action, ActionClass, AgentRiskHints},
};

const USUAL_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 1_800;
/// A person has to be able to read it.
const MAX_COMMAND_CHARS: usize = 10_000;

/// Run a shell command in your workspace. It is sandboxed: no network, and no files but the workspace.
/// `network` and `host` wait for a person's approval, so use them only when you must.
#[derive(Deserialize, JsonSchema)]
pub struct RunCommand {
    command: String,
    /// Keep the sandbox, with the network.
    #[serde(default)]
    network: bool,
    /// Run outside the sandbox, on the person's own computer.
    #[serde(default)]
    host: bool,
    /// One line for the person who approves, in their language.
    pub why: Option<String>,
    /// Say so if it cannot be undone.
    #[serde(default)]
    irreversible: bool,
    /// Dollars that it will spend.
    cost: Option<f64>,
    /// From 0 to 1: how sure you are that it is wanted.
    confidence: Option<f64>,
    /// The time limit. The default is 120.
    seconds: Option<u64>,
}

impl RunCommand {
    /// With no sandbox, every command is one on the host.
    pub fn weigh(&self, caller: Caller<'_>) -> Result<(Action, AgentRiskHints)> {
        let command = self.command.trim();
        if !(1..=MAX_COMMAND_CHARS).contains(&command.len()) || command.contains('\0') {
            refuse!("command-length", limit = MAX_COMMAND_CHARS);
        }
        let class = match self {
            _ if self.host || !caller.workspace()?.has_sandbox => ActionClass::Host,
            RunCommand { network: true, .. } => ActionClass::Networked,
            _ => ActionClass::Sandboxed,
        };
        let is_irreversible = self.irreversible || class == ActionClass::Host && destroys(command);
        let hints = AgentRiskHints {
            cost: self
                .cost
                .and_then(money::from_dollars)
                .or((class == ActionClass::Sandboxed).then_some(0)),
            reversible: if is_irreversible {
                Some(false)
            } else {
                (class == ActionClass::Sandboxed).then_some(true)
            },
            blocking: false,
            confidence: self
                .confidence
                .filter(|share| (0.0..=1.0).contains(share))
                .map(|share| (share * 100.0).round() as i64),
        };
        Ok((
            Action {
                class,
                tool: "run_command".into(),
                target: command.into(),
                site: Some(caller.site()?),
            },
            hints,
        ))
    }
}

/// The usual ways of destroying something. It raises a tier, and guards nothing by itself.
pub fn destroys(command: &str) -> bool {
    pattern!(
        r"(?i)(^|[\s;&|(/])(rm\s+(-[a-z-]+\s+)*(-[a-z]*r|--recursive)|mkfs|shred\s|dd\s.*of=|git\s+push\s.*(--force|-f\b)|terraform\s+destroy)|\b(drop\s+(table|database)|truncate\s+table)\b"
    ).is_match(command)
}

impl Perform for RunCommand {
    async fn perform(self, caller: Caller<'_>) -> Result<String> {
        let workspace = caller.workspace()?;
        let seconds = self.seconds.unwrap_or(USUAL_SECONDS).clamp(1, MAX_SECONDS);
        let command = crate::computer::protocol::ShellCommand {
            line: self.command.trim().into(),
            sandboxed: workspace.has_sandbox && !self.host,
            network: self.network,
            seconds,
        };
        workspace.run(caller.run.ticket(caller.step), command).await
    }
}
