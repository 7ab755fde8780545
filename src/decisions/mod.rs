//! Whatever waits for a person stands in one queue, and whatever an agent wants to do passes one
//! gate.

#[macro_use]
mod entry;
mod action;
mod announce;
pub mod caps;
mod content;
pub mod earned;
pub mod gate;
mod handling;
pub mod list;
mod policy;
pub mod quota;
mod raise;
mod risk;
mod setting;
mod setting_parser;
mod undo;

pub use self::{
    action::{Action, ActionClass, CommandSite, HOST},
    content::{DecisionContent, DecisionSubject},
    entry::{Decision, DecisionKind, DecisionStatus},
    policy::{Policy, PolicyChange, PolicyOwner},
    raise::{Asker, NewDecision},
    risk::{AgentRiskHints, Thresholds, Tier},
    setting::{Autonomy, CapPeriod, PolicyRule, PolicySetting, Stance},
    undo::Undo,
};
