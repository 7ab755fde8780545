//! What an agent wants to do, as the gate weighs it and a card shows it.

use serde::{Deserialize, Serialize};

use super::{AgentRiskHints, PolicyRule, Stance, Thresholds, Tier};
use crate::{engine::ToolCall, text};

text_enum! { pub enum ActionClass {
    /// Reading, workspace files, notices, and the hub's own bookkeeping.
    Routine,
    /// A command in the sandbox, the same with the network, and one outside it.
    Sandboxed, Networked, Host,
    /// A tool of an MCP server.
    Remote,
    /// A request to an address of the model's own making, which could carry private text out.
    Leak,
    /// A change of triggers, memory or settings that a person's own words did not ask for.
    Change,
    /// Whatever an external agent asks to do.
    External,
} }

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    #[serde(rename = "deed")]
    pub class: ActionClass,
    /// For an external agent, its `dedupKey`.
    pub tool: String,
    /// The command, the address or the arguments, exactly.
    pub target: String,
    pub site: Option<CommandSite>,
}

/// Where a command would run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandSite {
    pub folder: String,
    pub computer: String,
}

/// What a rule calls a command outside the sandbox. Nothing but this name allows one.
pub const HOST: &str = "host";
/// With these a shell runs more than the one program that a command names.
const JOINING: [char; 11] = [';', '&', '|', '$', '`', '<', '>', '(', ')', '\n', '\r'];
/// These run whatever they are given, so allowing one would allow everything.
const RUNNERS: &str = "sh|bash|dash|zsh|fish|env|eval|exec|command|.|source|sudo|doas|su|nohup|setsid|nice|time|timeout|xargs";

impl ActionClass {
    /// No rule, and nothing learned, lets it through.
    pub fn is_guarded(self) -> bool {
        matches!(self, ActionClass::Leak | ActionClass::Change)
    }

    pub fn is_command(self) -> bool {
        matches!(
            self,
            ActionClass::Sandboxed | ActionClass::Networked | ActionClass::Host
        )
    }
}

impl Action {
    pub fn routine(call: &ToolCall, target: String) -> Action {
        Action {
            class: ActionClass::Routine,
            tool: call.name.clone(),
            target,
            site: None,
        }
    }

    /// The hub sets the floor for its own tools, and hints can only raise it.
    pub fn tier(&self, hints: &AgentRiskHints, thresholds: Thresholds) -> Tier {
        let floor = if matches!(self.class, ActionClass::Sandboxed | ActionClass::External) {
            Tier::T1
        } else {
            Tier::T2
        };
        hints.tier(thresholds).max(floor)
    }

    /// The one program that a command runs, unless it runs others too.
    pub fn program(&self) -> Option<&str> {
        let word = text::first_word(&self.target).0;
        let is_plain = word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./+".contains(c))
            && !self.target.contains(JOINING);
        (self.class.is_command()
            && is_plain
            && !text::matches_any(RUNNERS, word.rsplit('/').next()?))
        .then_some(word)
    }

    /// What an approval can allow for the rest of the task.
    pub fn grant(&self) -> Option<String> {
        let computer = &self.site.as_ref()?.computer;
        match self.class {
            ActionClass::Networked => Some(format!("network on {computer}")),
            _ => self
                .program()
                .map(|program| format!("{} {program} on {computer}", self.class.as_str())),
        }
    }

    /// A pattern allows only a command that is one program, and holds back any command that has it
    /// as a part.
    pub fn falls_under(&self, rule: &PolicyRule) -> bool {
        let fits_tool = match self.class {
            ActionClass::Host if rule.tool == HOST || rule.stance == Stance::Allow => {
                rule.tool == HOST
            }
            _ => text::glob_match(&rule.tool, &self.tool),
        };
        let Some(pattern) = &rule.target else {
            return fits_tool;
        };
        let fits = |text: &str| {
            text::glob_match(pattern, text.trim())
                || pattern.strip_suffix(" *") == Some(text.trim())
        };
        let fits_target = match rule.stance {
            _ if !self.class.is_command() => {
                fits(&self.target)
                    || self
                        .target
                        .split_once("://")
                        .is_some_and(|(_, rest)| fits(rest))
            }
            Stance::Allow => {
                *pattern == self.target || fits(&self.target) && !self.target.contains(JOINING)
            }
            Stance::Ask | Stance::Forbid => {
                fits(&self.target) || self.target.split(JOINING).any(fits)
            }
        };
        fits_target && fits_tool
    }

    /// The rule that would let this and its like through.
    pub(super) fn rule(&self) -> Option<PolicyRule> {
        let (tool, target) = match self.class {
            ActionClass::Leak | ActionClass::Change => return None,
            ActionClass::External
                if self.tool.is_empty() || self.tool.contains(char::is_whitespace) =>
            {
                return None;
            }
            ActionClass::External => (
                self.tool
                    .split_once(':')
                    .map_or(self.tool.clone(), |(kind, _)| format!("{kind}:*")),
                None,
            ),
            ActionClass::Routine | ActionClass::Remote => (self.tool.clone(), None),
            ActionClass::Host => (HOST.into(), Some(format!("{} *", self.program()?))),
            _ => (self.tool.clone(), Some(format!("{} *", self.program()?))),
        };
        Some(PolicyRule {
            stance: Stance::Allow,
            tool,
            target,
        })
    }

    /// As the audit log and lists name it.
    pub fn label(&self) -> String {
        format!("{} {}", self.tool, self.target).trim().into()
    }
}
