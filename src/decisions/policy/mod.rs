//! A policy: an agent's own settings, over its fleets', over the hub's, over the defaults.

mod change;
mod load;
mod parser;
mod setting;

use std::time::Duration;

pub use self::{
    change::PolicyChange,
    load::PolicyOwner,
    setting::{Autonomy, CapPeriod, PolicyRule, PolicySetting, RuleEffect},
};
use super::{Action, Thresholds, Tier};
use crate::{accounting::money::DOLLAR, team::Fleet, text, time::clock::MINUTE};

static DEFAULTS: [PolicySetting; 11] = [
    PolicySetting::Autonomy(Autonomy::Assist),
    PolicySetting::Cap(CapPeriod::Task, Some(2 * DOLLAR)),
    PolicySetting::Cap(CapPeriod::Day, Some(10 * DOLLAR)),
    PolicySetting::Cap(CapPeriod::Month, Some(100 * DOLLAR)),
    PolicySetting::Cheap(10 * DOLLAR),
    PolicySetting::Large(1_000 * DOLLAR),
    PolicySetting::Wait(Tier::T2, 60),
    PolicySetting::Wait(Tier::T3, 15),
    PolicySetting::Confidence(0),
    PolicySetting::Ceiling(50),
    PolicySetting::HostOnly(false),
];

/// The settings that apply to an agent, a fleet or the hub. Of those that set the same thing, the
/// nearest is in force.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    holder: PolicyOwner,
    /// The settings of the holder itself.
    pub own: Vec<PolicySetting>,
    /// An agent's fleets, each with its settings.
    fleets: Vec<(Fleet, Vec<PolicySetting>)>,
    /// The settings of all those fleets, the strictest first.
    from_fleets: Vec<PolicySetting>,
    from_hub: Vec<PolicySetting>,
    is_safe_mode: bool,
}

/// The value of the nearest setting that matches the pattern, of which the defaults have one.
macro_rules! in_force {
    ($policy:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $policy
            .settings()
            .find_map(|setting| match *setting {
                $pattern $(if $guard)? => Some($value),
                _ => None,
            })
            .expect("a default")
    };
}

impl Policy {
    /// Every setting, the nearest first.
    fn settings(&self) -> impl Iterator<Item = &PolicySetting> {
        self.own
            .iter()
            .chain(&self.from_fleets)
            .chain(&self.from_hub)
            .chain(&DEFAULTS)
    }

    /// The policies of an agent's fleets, each of which has its own caps.
    pub fn fleet_policies(&self) -> impl Iterator<Item = (&Fleet, Policy)> {
        self.fleets.iter().map(|(fleet, settings)| {
            let policy = Policy {
                holder: PolicyOwner::Fleet(fleet.id),
                own: settings.clone(),
                ..Policy::default()
            };
            (fleet, policy)
        })
    }

    /// The hub's policy, out of an agent's.
    pub(super) fn hub_policy(&self) -> Policy {
        Policy {
            own: self.from_hub.clone(),
            ..Policy::default()
        }
    }

    /// The settings that apply without being the holder's own.
    pub fn inherited(&self) -> Vec<&PolicySetting> {
        let is_passed_down =
            |setting: &PolicySetting| !setting.is_hub_wide() && !setting.is_calendar_cap();
        self.settings()
            .skip(self.own.len())
            .filter(|setting| self.holder == PolicyOwner::Hub || is_passed_down(setting))
            .filter(|setting| !self.is_overridden(setting))
            .collect()
    }

    /// Whether a nearer setting takes the place of this one of its settings. Rules add up instead.
    fn is_overridden(&self, setting: &PolicySetting) -> bool {
        let nearest = self.settings().find(|other| other.replaces(setting));
        !setting.is_rule() && nearest.is_none_or(|nearest| !std::ptr::eq(nearest, setting))
    }

    /// The setting that is in force in the place of this one.
    fn counterpart(&self, setting: &PolicySetting) -> Option<&PolicySetting> {
        let is_own_only =
            setting.is_rule() || (self.holder != PolicyOwner::Hub && setting.is_calendar_cap());
        if is_own_only {
            self.own.iter().find(|own| own.replaces(setting))
        } else {
            self.settings().find(|other| other.replaces(setting))
        }
    }

    pub fn autonomy(&self) -> Autonomy {
        if self.is_safe_mode {
            Autonomy::Suggest
        } else {
            in_force!(self, PolicySetting::Autonomy(level) => level)
        }
    }

    /// An agent less sure than this many per cent asks.
    pub fn confidence(&self) -> i64 {
        in_force!(self, PolicySetting::Confidence(share) => share)
    }

    pub fn thresholds(&self) -> Thresholds {
        Thresholds {
            cheap: in_force!(self, PolicySetting::Cheap(cost) => cost),
            large: in_force!(self, PolicySetting::Large(cost) => cost),
        }
    }

    /// The time until a decision's deadline. A T1 action that has to ask waits as long as a T2.
    pub(super) fn time_to_decide(&self, tier: Tier) -> Duration {
        let tier = tier.max(Tier::T2);
        let minutes = in_force!(self, PolicySetting::Wait(of, minutes) if of == tier => minutes);
        MINUTE * minutes as u32
    }

    /// How many decisions a day a person can bear.
    pub fn ceiling(&self) -> i64 {
        in_force!(self, PolicySetting::Ceiling(count) => count)
    }

    pub fn is_host_only(&self) -> bool {
        in_force!(self, PolicySetting::HostOnly(only) => only)
    }

    /// An agent has no cap for the day or the month unless it is given its own.
    pub fn cap(&self, period: CapPeriod) -> Option<i64> {
        if let Some(PolicySetting::Cap(_, cap)) =
            self.counterpart(&PolicySetting::Cap(period, None))
        {
            *cap
        } else {
            None
        }
    }

    /// Whether the read-only marks of this MCP server are believed.
    pub fn trusts(&self, server: &str) -> bool {
        self.settings().any(|setting| match setting {
            PolicySetting::Trust(name) => text::fold(name) == text::fold(server),
            _ => false,
        })
    }

    pub fn notes(&self) -> Vec<&str> {
        let notes = self.settings().filter_map(|setting| match setting {
            PolicySetting::Note(note) => Some(note.as_str()),
            _ => None,
        });
        notes.collect()
    }

    pub fn rules(&self) -> impl Iterator<Item = &PolicyRule> {
        self.settings().filter_map(PolicySetting::as_rule)
    }

    /// Among the rules that cover an action, the strictest wins.
    pub fn stance(&self, action: &Action) -> Option<RuleEffect> {
        // An external agent names its own actions, so only a rule written for it or its fleet
        // allows one.
        let counts = |rule: &PolicyRule| {
            !action.class.is_self_reported()
                || rule.stance != RuleEffect::Allow
                || self.is_own_or_fleet_rule(rule)
        };
        self.rules()
            .filter(|rule| counts(rule) && action.falls_under(rule))
            .map(|rule| rule.stance)
            .max()
    }

    fn is_own_or_fleet_rule(&self, rule: &PolicyRule) -> bool {
        let mut settings = self.own.iter().chain(&self.from_fleets);
        settings.any(|setting| setting.as_rule() == Some(rule))
    }

    /// Whether a tool is forbidden whatever its target, so that it is not offered at all.
    pub fn withholds(&self, tool: &str) -> bool {
        self.rules().any(|rule| {
            rule.stance == RuleEffect::Forbid
                && rule.target.is_none()
                && text::glob_match(&rule.tool, tool)
        })
    }
}
