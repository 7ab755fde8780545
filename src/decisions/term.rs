//! The terms that a policy is made of.

use serde::{Deserialize, Serialize};

use super::Tier;
use crate::{locale::Msg, money};

text_enum! { #[derive(PartialOrd, Ord)] pub enum Autonomy { Suggest, Assist, Act } }
text_enum! { #[derive(PartialOrd, Ord)] pub enum Stance { Allow, Ask, Forbid } }
text_enum! { pub enum Period { Task, Day, Month } }

/// In a tool's name or a target, `*` stands for anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub stance: Stance,
    pub tool: String,
    pub target: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    Autonomy(Autonomy),
    Rule(Rule),
    /// An agent less sure than this many per cent asks.
    Confidence(i64),
    /// `None` is no cap.
    Cap(Period, Option<i64>),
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

impl Term {
    /// Whether the two set the same thing, so that one replaces the other.
    pub(super) fn rivals(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Rule(one), Term::Rule(other)) => (&one.tool, &one.target) == (&other.tool, &other.target),
            (Term::Cap(one, _), Term::Cap(other, _)) => one == other,
            (Term::Wait(one, _), Term::Wait(other, _)) => one == other,
            (Term::Trust(_) | Term::Note(_), _) => self == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Comparable among rivals. Having no such term at all is zero.
    pub(super) fn strictness(&self) -> i64 {
        match self {
            Term::Autonomy(level) => -(*level as i64),
            Term::Rule(Rule { stance: Stance::Allow, .. }) | Term::Trust(_) => -1,
            Term::Rule(rule) => rule.stance as i64,
            Term::Cap(_, amount) => amount.map_or(0, |amount| i64::MAX - amount),
            Term::Cheap(number) | Term::Large(number) | Term::Wait(_, number) => -number,
            Term::Confidence(share) => *share,
            Term::HostOnly(only) => (*only).into(),
            Term::Note(_) => 1,
            Term::Ceiling(_) => 0,
        }
    }

    /// Whether it makes sense only for the hub as a whole.
    pub(super) fn is_hub_wide(&self) -> bool {
        matches!(self, Term::Ceiling(_) | Term::HostOnly(_))
    }

    /// Whether it means nothing for an external agent, which has neither the hub's tasks nor its servers.
    pub fn is_only_for_own_agents(&self) -> bool {
        matches!(self, Term::Cap(Period::Task, _) | Term::Trust(_))
    }

    pub fn describe(&self) -> Msg {
        let amount = |amount: &i64| money::round_dollars(*amount);
        match self {
            Term::Autonomy(level) => msg!("term-autonomy", level = *level),
            Term::Rule(rule) => {
                msg!("term-rule", stance = rule.stance, on_host = rule.tool == super::HOST, what = rule.what())
            }
            Term::Confidence(share) => msg!("term-confidence", share = *share),
            Term::Cap(period, Some(cap)) => msg!("term-cap", period = *period, amount = amount(cap)),
            Term::Cap(period, None) => msg!("term-no-cap", period = *period),
            Term::Cheap(cost) => msg!("term-cheap", amount = amount(cost)),
            Term::Large(cost) => msg!("term-large", amount = amount(cost)),
            Term::Wait(tier, minutes) => msg!("term-wait", tier = *tier, minutes = *minutes),
            Term::Ceiling(count) => msg!("term-ceiling", count = *count),
            Term::Trust(server) => msg!("term-trust", name = server),
            Term::HostOnly(only) => msg!("term-host-only", only = *only),
            Term::Note(note) => msg!("term-note", text = note),
        }
    }
}

impl Rule {
    /// The tool and the target, as they are typed.
    pub fn what(&self) -> String {
        self.target.iter().fold(self.tool.clone(), |tool, target| format!("{tool} {target}"))
    }
}
