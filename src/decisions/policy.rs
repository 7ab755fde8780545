//! A policy: an agent's own terms, over its fleets', over the hub's, over the defaults.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Action, Autonomy, CapPeriod, PolicySetting, Stance, Thresholds, Tier};
use crate::{
    accounting::{
        audit::{Actor, AuditAction},
        money::DOLLAR,
    },
    store::{
        Conn, Json, Tx,
        ids::{AgentId, FleetId},
    },
    team::{Agent, Fleet},
    text,
    time::clock::MINUTE,
    wording::locale::Msg,
};

/// In one scope.
const MAX_TERMS: usize = 200;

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

#[derive(Clone, Debug, Default)]
pub struct Policy {
    holder: PolicyOwner,
    /// What is set in its own scope.
    pub own: Vec<PolicySetting>,
    /// Of an agent: the terms of each of its fleets.
    fleets: Vec<(Fleet, Vec<PolicySetting>)>,
    /// The same together, the strictest first.
    shared: Vec<PolicySetting>,
    hubs: Vec<PolicySetting>,
    is_safe_mode: bool,
}

/// Whose a policy is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicyOwner {
    #[default]
    Hub,
    Fleet(FleetId),
    Agent(AgentId),
}

impl PolicyOwner {
    /// As it is stored.
    fn scope(self) -> i64 {
        match self {
            PolicyOwner::Hub => 0,
            PolicyOwner::Fleet(fleet) => -fleet.0,
            PolicyOwner::Agent(agent) => agent.0,
        }
    }

    pub fn agent(self) -> Option<AgentId> {
        if let PolicyOwner::Agent(agent) = self {
            Some(agent)
        } else {
            None
        }
    }

    /// `None` is the hub.
    pub async fn name(self, conn: &mut Conn) -> Result<Option<String>> {
        Ok(match self {
            PolicyOwner::Hub => None,
            PolicyOwner::Fleet(id) => Some(Fleet::load(conn, id).await?.name),
            PolicyOwner::Agent(id) => Some(Agent::load(conn, id).await?.name),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicyChange {
    Set(PolicySetting),
    Remove(PolicySetting),
}

/// The first term in force that matches the pattern, of which the defaults have one.
macro_rules! in_force {
    ($policy:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $policy.terms().find_map(|setting| match *setting { $pattern $(if $guard)? => Some($value), _ => None }).expect("a default")
    };
}

impl Policy {
    pub async fn of(conn: &mut Conn, agent: Option<AgentId>) -> Result<Policy> {
        Policy::held_by(conn, agent.map_or(PolicyOwner::Hub, PolicyOwner::Agent)).await
    }

    pub async fn held_by(conn: &mut Conn, holder: PolicyOwner) -> Result<Policy> {
        const SELECT: &str = "SELECT scope, '', terms FROM policies WHERE scope IN (0, $1)
            UNION ALL SELECT scope, name, terms FROM fleet_members
            JOIN fleets ON fleets.id = fleet_id JOIN policies ON scope = -fleet_id
            WHERE agent_id = $1
            UNION ALL SELECT NULL, '', '[]' FROM incidents WHERE ended_at IS NULL AND safe";
        let mut policy = Policy {
            holder,
            ..Policy::default()
        };
        for (scope, name, Json(terms)) in sql!(SELECT, holder.scope())
            .all::<(Option<i64>, String, Json<Vec<PolicySetting>>)>(conn)
            .await?
        {
            match scope {
                None => policy.is_safe_mode = true,
                Some(scope) if scope == holder.scope() => policy.own = terms,
                Some(0) => policy.hubs = terms,
                Some(scope) => policy.fleets.push((
                    Fleet {
                        id: FleetId(-scope),
                        name,
                    },
                    terms,
                )),
            }
        }
        policy.shared = policy
            .fleets
            .iter()
            .flat_map(|(_, terms)| terms.clone())
            .collect();
        policy
            .shared
            .sort_by_key(|setting| std::cmp::Reverse(setting.strictness()));
        Ok(policy)
    }

    fn terms(&self) -> impl Iterator<Item = &PolicySetting> {
        self.own
            .iter()
            .chain(&self.shared)
            .chain(&self.hubs)
            .chain(&DEFAULTS)
    }

    /// The policies of an agent's fleets, each of which has its own caps.
    pub fn of_fleets(&self) -> impl Iterator<Item = (&Fleet, Policy)> {
        self.fleets.iter().map(|(fleet, terms)| {
            (
                fleet,
                Policy {
                    holder: PolicyOwner::Fleet(fleet.id),
                    own: terms.clone(),
                    ..Policy::default()
                },
            )
        })
    }

    /// The terms that apply without being set in its own scope.
    pub fn inherited(&self) -> Vec<&PolicySetting> {
        let applies = |setting: &&PolicySetting| {
            self.holder == PolicyOwner::Hub
                || !setting.is_hub_wide()
                    && !matches!(
                        setting,
                        PolicySetting::Cap(CapPeriod::Day | CapPeriod::Month, _)
                    )
        };
        let is_first = |setting: &&PolicySetting| {
            matches!(setting, PolicySetting::Rule(_))
                || self
                    .terms()
                    .find(|other| other.rivals(setting))
                    .is_some_and(|first| std::ptr::eq(first, *setting))
        };
        self.terms()
            .skip(self.own.len())
            .filter(applies)
            .filter(is_first)
            .collect()
    }

    pub fn autonomy(&self) -> Autonomy {
        if self.is_safe_mode {
            Autonomy::Suggest
        } else {
            in_force!(self, PolicySetting::Autonomy(level) => level)
        }
    }

    pub fn confidence(&self) -> i64 {
        in_force!(self, PolicySetting::Confidence(share) => share)
    }

    pub fn thresholds(&self) -> Thresholds {
        Thresholds {
            cheap: in_force!(self, PolicySetting::Cheap(cost) => cost),
            large: in_force!(self, PolicySetting::Large(cost) => cost),
        }
    }

    /// A T1 action that has to ask waits as long as a T2.
    pub fn patience(&self, tier: Tier) -> Duration {
        in_force!(self, PolicySetting::Wait(of, minutes) if of == tier.max(Tier::T2) => MINUTE * minutes as u32)
    }

    pub fn ceiling(&self) -> i64 {
        in_force!(self, PolicySetting::Ceiling(count) => count)
    }

    pub fn is_host_only(&self) -> bool {
        in_force!(self, PolicySetting::HostOnly(only) => only)
    }

    /// An agent has no cap for the day or the month unless it is given its own.
    pub fn cap(&self, period: CapPeriod) -> Option<i64> {
        if let Some(PolicySetting::Cap(_, cap)) = self.rival_of(&PolicySetting::Cap(period, None)) {
            *cap
        } else {
            None
        }
    }

    /// The caps that fleets and agents have of their own, each under its holder's name.
    pub async fn own_caps(conn: &mut Conn) -> Result<Vec<(String, Vec<PolicySetting>)>> {
        const SELECT: &str = "SELECT name, terms FROM policies JOIN fleets ON scope = -fleets.id
            UNION ALL SELECT name, terms FROM policies JOIN agents ON scope = agents.id
            WHERE NOT retired ORDER BY 1";
        let all = sql!(SELECT)
            .all::<(String, Json<Vec<PolicySetting>>)>(conn)
            .await?
            .into_iter();
        let caps = all.map(|(name, Json(mut terms))| {
            terms.retain(|setting| matches!(setting, PolicySetting::Cap(..)));
            (name, terms)
        });
        Ok(caps.filter(|(_, terms)| !terms.is_empty()).collect())
    }

    /// The hub's policy, out of an agent's.
    pub(super) fn hubs(&self) -> Policy {
        Policy {
            own: self.hubs.clone(),
            ..Policy::default()
        }
    }

    pub fn trusts(&self, server: &str) -> bool {
        self.terms().any(|setting| matches!(setting, PolicySetting::Trust(name) if text::fold(name) == text::fold(server)))
    }

    pub fn notes(&self) -> Vec<&str> {
        self.terms()
            .filter_map(|setting| {
                if let PolicySetting::Note(note) = setting {
                    Some(note.as_str())
                } else {
                    None
                }
            })
            .collect()
    }

    pub fn rules(&self) -> impl Iterator<Item = &super::PolicyRule> {
        self.terms().filter_map(|setting| {
            if let PolicySetting::Rule(rule) = setting {
                Some(rule)
            } else {
                None
            }
        })
    }

    /// Among the rules that cover an action, the strictest wins.
    pub fn stance(&self, action: &Action) -> Option<Stance> {
        // An external agent names its own actions, so only a rule written for it or its fleet
        // allows one.
        let counts = |rule: &&super::PolicyRule| {
            action.class != super::ActionClass::External
                || rule.stance != Stance::Allow
                || [&self.own, &self.shared]
                    .iter()
                    .any(|terms| terms.contains(&PolicySetting::Rule((*rule).clone())))
        };
        self.rules()
            .filter(counts)
            .filter(|rule| action.falls_under(rule))
            .map(|rule| rule.stance)
            .max()
    }

    pub fn withholds(&self, tool: &str) -> bool {
        self.rules().any(|rule| {
            rule.stance == Stance::Forbid
                && rule.target.is_none()
                && text::glob_match(&rule.tool, tool)
        })
    }

    /// What is in force in the term's place.
    fn rival_of(&self, setting: &PolicySetting) -> Option<&PolicySetting> {
        let is_own_only = matches!(setting, PolicySetting::Rule(_))
            || self.holder != PolicyOwner::Hub
                && matches!(
                    setting,
                    PolicySetting::Cap(CapPeriod::Day | CapPeriod::Month, _)
                );
        self.terms()
            .take(if is_own_only {
                self.own.len()
            } else {
                usize::MAX
            })
            .find(|other| other.rivals(setting))
    }

    pub fn with(&self, change: &PolicyChange) -> Policy {
        let mut policy = self.clone();
        policy
            .own
            .retain(|setting| !setting.rivals(change.setting()));
        if let PolicyChange::Set(setting) = change {
            policy.own.push(setting.clone());
        }
        policy
    }

    pub fn is_loosened_by(&self, change: &PolicyChange) -> bool {
        let strictness = |policy: &Policy| {
            policy
                .rival_of(change.setting())
                .map_or(0, PolicySetting::strictness)
        };
        strictness(&self.with(change)) < strictness(self)
    }

    /// The change that puts back what this one would replace.
    pub fn undoing(&self, change: &PolicyChange) -> PolicyChange {
        self.own
            .iter()
            .find(|setting| setting.rivals(change.setting()))
            .cloned()
            .map_or(
                PolicyChange::Remove(change.setting().clone()),
                PolicyChange::Set,
            )
    }

    pub fn must_take(&self, change: &PolicyChange) -> Result<()> {
        if self.holder != PolicyOwner::Hub && change.setting().is_hub_wide() {
            refuse!("term-hub-wide");
        } else if self.with(change).own.len() > MAX_TERMS {
            refuse!("terms-too-many", limit = MAX_TERMS);
        }
        Ok(())
    }

    /// Stores a change that needs no decision, or has had one.
    pub async fn amend(
        &self,
        tx: &mut Tx,
        by: &Actor,
        change: &PolicyChange,
        scope: &str,
    ) -> Result<()> {
        self.must_take(change)?;
        const UPSERT: &str = "INSERT INTO policies (scope, terms) VALUES ($1, $2)
            ON CONFLICT (scope) DO UPDATE SET terms = $2";
        sql!(UPSERT, self.holder.scope(), Json(self.with(change).own))
            .run(tx)
            .await?;
        let act = if matches!(change, PolicyChange::Set(_)) {
            AuditAction::SetTerm
        } else {
            AuditAction::RemovedTerm
        };
        by.did(
            tx,
            act,
            &format!("{scope}: {}", change.setting().describe()),
        )
        .await
    }
}

impl PolicyChange {
    pub fn setting(&self) -> &PolicySetting {
        let (PolicyChange::Set(setting) | PolicyChange::Remove(setting)) = self;
        setting
    }

    pub fn describe(&self) -> Msg {
        msg!(
            "term-change",
            removed = matches!(self, PolicyChange::Remove(_)),
            term = self.setting().describe()
        )
    }
}
