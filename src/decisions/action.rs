//! What an agent wants to do, as the gate weighs it and a card shows it.

use serde::{Deserialize, Serialize};

use super::{Hints, Rule, Stance, Thresholds, Tier};
use crate::{engine::Call, text};

text_enum! { pub enum Deed {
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
    pub deed: Deed,
    /// For an external agent, its `dedupKey`.
    pub tool: String,
    /// The command, the address or the arguments, exactly.
    pub target: String,
    pub site: Option<Site>,
}

/// Where a command would run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub folder: String,
    pub computer: String,
}

/// What a rule calls a command outside the sandbox. Nothing but this name allows one.
pub const HOST: &str = "host";
/// With these a shell runs more than the one program that a command names.
const JOINING: [char; 11] = [';', '&', '|', '$', '`', '<', '>', '(', ')', '\n', '\r'];
/// These run whatever they are given, so allowing one would allow everything.
const RUNNERS: &str =
    "sh|bash|dash|zsh|fish|env|eval|exec|command|.|source|sudo|doas|su|nohup|setsid|nice|time|timeout|xargs";

impl Deed {
    /// No rule, and nothing learned, lets it through.
    pub fn is_guarded(self) -> bool {
        matches!(self, Deed::Leak | Deed::Change)
    }

    pub fn is_command(self) -> bool {
        matches!(self, Deed::Sandboxed | Deed::Networked | Deed::Host)
    }
}

impl Action {
    pub fn routine(call: &Call, target: String) -> Action {
        Action { deed: Deed::Routine, tool: call.name.clone(), target, site: None }
    }

    /// The hub sets the floor for its own tools, and hints can only raise it.
    pub fn tier(&self, hints: &Hints, thresholds: Thresholds) -> Tier {
        let floor = if matches!(self.deed, Deed::Sandboxed | Deed::External) { Tier::T1 } else { Tier::T2 };
        hints.tier(thresholds).max(floor)
    }

    /// The one program that a command runs, unless it runs others too.
    pub fn program(&self) -> Option<&str> {
        let word = text::first_word(&self.target).0;
        let is_plain =
            word.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c)) && !self.target.contains(JOINING);
        (self.deed.is_command() && is_plain && !text::is(RUNNERS, word.rsplit('/').next()?)).then_some(word)
    }

    /// What an approval can allow for the rest of the task.
    pub fn grant(&self) -> Option<String> {
        let computer = &self.site.as_ref()?.computer;
        match self.deed {
            Deed::Networked => Some(format!("network on {computer}")),
            _ => self.program().map(|program| format!("{} {program} on {computer}", self.deed.as_str())),
        }
    }

    /// A pattern allows only a command that is one program, and holds back any command that has it as a part.
    pub fn falls_under(&self, rule: &Rule) -> bool {
        let fits_tool = match self.deed {
            Deed::Host if rule.tool == HOST || rule.stance == Stance::Allow => rule.tool == HOST,
            _ => text::fits(&rule.tool, &self.tool),
        };
        let Some(pattern) = &rule.target else { return fits_tool };
        let fits = |text: &str| text::fits(pattern, text.trim()) || pattern.strip_suffix(" *") == Some(text.trim());
        let fits_target = match rule.stance {
            _ if !self.deed.is_command() => {
                fits(&self.target) || self.target.split_once("://").is_some_and(|(_, rest)| fits(rest))
            }
            Stance::Allow => *pattern == self.target || fits(&self.target) && !self.target.contains(JOINING),
            Stance::Ask | Stance::Forbid => fits(&self.target) || self.target.split(JOINING).any(fits),
        };
        fits_target && fits_tool
    }

    /// The rule that would let this and its like through.
    pub(super) fn rule(&self) -> Option<Rule> {
        let (tool, target) = match self.deed {
            Deed::Leak | Deed::Change => return None,
            Deed::External if self.tool.is_empty() || self.tool.contains(char::is_whitespace) => return None,
            Deed::External => {
                (self.tool.split_once(':').map_or(self.tool.clone(), |(kind, _)| format!("{kind}:*")), None)
            }
            Deed::Routine | Deed::Remote => (self.tool.clone(), None),
            Deed::Host => (HOST.into(), Some(format!("{} *", self.program()?))),
            _ => (self.tool.clone(), Some(format!("{} *", self.program()?))),
        };
        Some(Rule { stance: Stance::Allow, tool, target })
    }

    /// As the audit log and lists name it.
    pub fn label(&self) -> String {
        format!("{} {}", self.tool, self.target).trim().into()
    }
}
