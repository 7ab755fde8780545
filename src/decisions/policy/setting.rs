//! The settings that a policy is made of.

use serde::{Deserialize, Serialize};

use crate::{
    accounting::money,
    decisions::{HOST, Tier},
    wording::locale::Msg,
};

text_enum! {
    /// How much an agent does without asking.
    #[derive(PartialOrd, Ord)]
    pub enum Autonomy { Suggest, Assist, Act }
}

text_enum! {
    /// What a rule says of the actions that it covers, the strictest last.
    #[derive(PartialOrd, Ord)]
    pub enum RuleEffect { Allow, Ask, Forbid }
}

text_enum! {
    /// What a cap limits the spending of.
    pub enum CapPeriod { Task, Day, Month }
}

/// A stance on some actions. In a tool's name or a target, `*` stands for anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyRule {
    pub stance: RuleEffect,
    pub tool: String,
    pub target: Option<String>,
}

/// One line of a policy. Amounts are in micro-dollars.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicySetting {
    Autonomy(Autonomy),
    Rule(PolicyRule),
    /// An agent less sure than this many per cent asks.
    Confidence(i64),
    /// `None` is no cap.
    Cap(CapPeriod, Option<i64>),
    /// Up to this cost, what is reversible is T1.
    Cheap(i64),
    /// From this cost on, anything is T3.
    Large(i64),
    /// The minutes until a deadline.
    Wait(Tier, i64),
    /// How many decisions a day a person can bear.
    Ceiling(i64),
    /// The read-only marks of this MCP server are believed.
    Trust(String),
    /// Whether only a link made on the hub's machine signs a person in.
    HostOnly(bool),
    /// A standing instruction to the agent.
    Note(String),
}

impl PolicySetting {
    /// Whether the two set the same thing, so that one replaces the other.
    pub(super) fn replaces(&self, other: &PolicySetting) -> bool {
        match (self, other) {
            (PolicySetting::Rule(one), PolicySetting::Rule(other)) => {
                (&one.tool, &one.target) == (&other.tool, &other.target)
            }
            (PolicySetting::Cap(one, _), PolicySetting::Cap(other, _)) => one == other,
            (PolicySetting::Wait(one, _), PolicySetting::Wait(other, _)) => one == other,
            (PolicySetting::Trust(_) | PolicySetting::Note(_), _) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// A rank among the settings that replace each other. Having no such setting at all is zero.
    pub(super) fn strictness(&self) -> i64 {
        match self {
            PolicySetting::Autonomy(level) => -(*level as i64),
            PolicySetting::Rule(PolicyRule {
                stance: RuleEffect::Allow,
                ..
            })
            | PolicySetting::Trust(_) => -1,
            PolicySetting::Rule(rule) => rule.stance as i64,
            PolicySetting::Cap(_, amount) => amount.map_or(0, |amount| i64::MAX - amount),
            PolicySetting::Cheap(number)
            | PolicySetting::Large(number)
            | PolicySetting::Wait(_, number) => -number,
            PolicySetting::Confidence(share) => *share,
            PolicySetting::HostOnly(only) => (*only).into(),
            PolicySetting::Note(_) => 1,
            PolicySetting::Ceiling(_) => 0,
        }
    }

    pub(super) fn as_rule(&self) -> Option<&PolicyRule> {
        match self {
            PolicySetting::Rule(rule) => Some(rule),
            _ => None,
        }
    }

    pub(super) fn is_rule(&self) -> bool {
        self.as_rule().is_some()
    }

    /// Whether it is a cap for the day or the month, which each holder has only for itself.
    pub(super) fn is_calendar_cap(&self) -> bool {
        matches!(
            self,
            PolicySetting::Cap(CapPeriod::Day | CapPeriod::Month, _)
        )
    }

    /// Whether it makes sense only for the hub as a whole.
    pub(super) fn is_hub_wide(&self) -> bool {
        matches!(self, PolicySetting::Ceiling(_) | PolicySetting::HostOnly(_))
    }

    /// Whether it means nothing for an external agent, which has neither the hub's tasks nor its
    /// servers.
    pub fn is_only_for_own_agents(&self) -> bool {
        matches!(
            self,
            PolicySetting::Cap(CapPeriod::Task, _) | PolicySetting::Trust(_)
        )
    }

    pub fn describe(&self) -> Msg {
        let amount = |amount: &i64| money::round_dollars(*amount);
        match self {
            PolicySetting::Autonomy(level) => msg!("term-autonomy", level = *level),
            PolicySetting::Rule(rule) => {
                msg!(
                    "term-rule",
                    stance = rule.stance,
                    on_host = rule.tool == HOST,
                    what = rule.what()
                )
            }
            PolicySetting::Confidence(share) => msg!("term-confidence", share = *share),
            PolicySetting::Cap(period, Some(cap)) => {
                msg!("term-cap", period = *period, amount = amount(cap))
            }
            PolicySetting::Cap(period, None) => msg!("term-no-cap", period = *period),
            PolicySetting::Cheap(cost) => msg!("term-cheap", amount = amount(cost)),
            PolicySetting::Large(cost) => msg!("term-large", amount = amount(cost)),
            PolicySetting::Wait(tier, minutes) => {
                msg!("term-wait", tier = *tier, minutes = *minutes)
            }
            PolicySetting::Ceiling(count) => msg!("term-ceiling", count = *count),
            PolicySetting::Trust(server) => msg!("term-trust", name = server),
            PolicySetting::HostOnly(only) => msg!("term-host-only", only = *only),
            PolicySetting::Note(note) => msg!("term-note", text = note),
        }
    }
}

impl PolicyRule {
    /// The tool and the target, as they are typed.
    pub fn what(&self) -> String {
        match &self.target {
            Some(target) => format!("{} {target}", self.tool),
            None => self.tool.clone(),
        }
    }
}
