//! A policy: an agent's own terms, over its fleets', over the hub's, over the defaults.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Action, Autonomy, Period, Stance, Term, Thresholds, Tier};
use crate::{
    audit::{Act, Actor},
    clock::MINUTE,
    ids::{AgentId, FleetId},
    locale::Msg,
    money::DOLLAR,
    store::{Conn, Json, Tx},
    team::{Agent, Fleet},
    text,
};

/// In one scope.
const MOST_TERMS: usize = 200;

static DEFAULTS: [Term; 11] = [
    Term::Autonomy(Autonomy::Assist),
    Term::Cap(Period::Task, Some(2 * DOLLAR)),
    Term::Cap(Period::Day, Some(10 * DOLLAR)),
    Term::Cap(Period::Month, Some(100 * DOLLAR)),
    Term::Cheap(10 * DOLLAR),
    Term::Large(1_000 * DOLLAR),
    Term::Wait(Tier::T2, 60),
    Term::Wait(Tier::T3, 15),
    Term::Confidence(0),
    Term::Ceiling(50),
    Term::HostOnly(false),
];

#[derive(Clone, Debug, Default)]
pub struct Policy {
    holder: Holder,
    /// What is set in its own scope.
    pub own: Vec<Term>,
    /// Of an agent: the terms of each of its fleets.
    fleets: Vec<(Fleet, Vec<Term>)>,
    /// The same together, the strictest first.
    shared: Vec<Term>,
    hubs: Vec<Term>,
    is_safe_mode: bool,
}

/// Whose a policy is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    #[default]
    Hub,
    Fleet(FleetId),
    Agent(AgentId),
}

impl Holder {
    /// As it is stored.
    fn scope(self) -> i64 {
        match self {
            Holder::Hub => 0,
            Holder::Fleet(fleet) => -fleet.0,
            Holder::Agent(agent) => agent.0,
        }
    }

    pub fn agent(self) -> Option<AgentId> {
        if let Holder::Agent(agent) = self { Some(agent) } else { None }
    }

    /// `None` is the hub.
    pub async fn name(self, conn: &mut Conn) -> Result<Option<String>> {
        Ok(match self {
            Holder::Hub => None,
            Holder::Fleet(id) => Some(Fleet::load(conn, id).await?.name),
            Holder::Agent(id) => Some(Agent::load(conn, id).await?.name),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Set(Term),
    Remove(Term),
}

/// The first term in force that matches the pattern, of which the defaults have one.
macro_rules! in_force {
    ($policy:expr, $pattern:pat $(if $guard:expr)? => $value:expr) => {
        $policy.terms().find_map(|term| match *term { $pattern $(if $guard)? => Some($value), _ => None }).expect("a default")
    };
}

impl Policy {
    pub async fn of(conn: &mut Conn, agent: Option<AgentId>) -> Result<Policy> {
        Policy::held_by(conn, agent.map_or(Holder::Hub, Holder::Agent)).await
    }

    pub async fn held_by(conn: &mut Conn, holder: Holder) -> Result<Policy> {
        let select = "SELECT scope, '', terms FROM policies WHERE scope IN (0, $1)
            UNION ALL SELECT scope, name, terms FROM fleet_members JOIN fleets ON fleets.id = fleet_id JOIN policies ON scope = -fleet_id WHERE agent_id = $1
            UNION ALL SELECT NULL, '', '[]' FROM incidents WHERE ended_at IS NULL AND safe";
        let mut policy = Policy { holder, ..Policy::default() };
        for (scope, name, Json(terms)) in
            sql!(select, holder.scope()).all::<(Option<i64>, String, Json<Vec<Term>>)>(conn).await?
        {
            match scope {
                None => policy.is_safe_mode = true,
                Some(scope) if scope == holder.scope() => policy.own = terms,
                Some(0) => policy.hubs = terms,
                Some(scope) => policy.fleets.push((Fleet { id: FleetId(-scope), name }, terms)),
            }
        }
        policy.shared = policy.fleets.iter().flat_map(|(_, terms)| terms.clone()).collect();
        policy.shared.sort_by_key(|term| std::cmp::Reverse(term.strictness()));
        Ok(policy)
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.own.iter().chain(&self.shared).chain(&self.hubs).chain(&DEFAULTS)
    }

    /// The policies of an agent's fleets, each of which has its own caps.
    pub fn of_fleets(&self) -> impl Iterator<Item = (&Fleet, Policy)> {
        self.fleets.iter().map(|(fleet, terms)| {
            (fleet, Policy { holder: Holder::Fleet(fleet.id), own: terms.clone(), ..Policy::default() })
        })
    }

    /// The terms that apply without being set in its own scope.
    pub fn inherited(&self) -> Vec<&Term> {
        let applies = |term: &&Term| {
            self.holder == Holder::Hub
                || !term.is_hub_wide() && !matches!(term, Term::Cap(Period::Day | Period::Month, _))
        };
        let is_first = |term: &&Term| {
            matches!(term, Term::Rule(_))
                || self.terms().find(|other| other.rivals(term)).is_some_and(|first| std::ptr::eq(first, *term))
        };
        self.terms().skip(self.own.len()).filter(applies).filter(is_first).collect()
    }

    pub fn autonomy(&self) -> Autonomy {
        if self.is_safe_mode { Autonomy::Suggest } else { in_force!(self, Term::Autonomy(level) => level) }
    }

    pub fn confidence(&self) -> i64 {
        in_force!(self, Term::Confidence(share) => share)
    }

    pub fn thresholds(&self) -> Thresholds {
        Thresholds {
            cheap: in_force!(self, Term::Cheap(cost) => cost),
            large: in_force!(self, Term::Large(cost) => cost),
        }
    }

    /// A T1 action that has to ask waits as long as a T2.
    pub fn patience(&self, tier: Tier) -> Duration {
        in_force!(self, Term::Wait(of, minutes) if of == tier.max(Tier::T2) => MINUTE * minutes as u32)
    }

    pub fn ceiling(&self) -> i64 {
        in_force!(self, Term::Ceiling(count) => count)
    }

    pub fn is_host_only(&self) -> bool {
        in_force!(self, Term::HostOnly(only) => only)
    }

    /// An agent has no cap for the day or the month unless it is given its own.
    pub fn cap(&self, period: Period) -> Option<i64> {
        if let Some(Term::Cap(_, cap)) = self.rival_of(&Term::Cap(period, None)) { *cap } else { None }
    }

    /// The caps that fleets and agents have of their own, each under its holder's name.
    pub async fn own_caps(conn: &mut Conn) -> Result<Vec<(String, Vec<Term>)>> {
        let select = "SELECT name, terms FROM policies JOIN fleets ON scope = -fleets.id
            UNION ALL SELECT name, terms FROM policies JOIN agents ON scope = agents.id WHERE NOT retired ORDER BY 1";
        let all = sql!(select).all::<(String, Json<Vec<Term>>)>(conn).await?.into_iter();
        let caps = all.map(|(name, Json(mut terms))| {
            terms.retain(|term| matches!(term, Term::Cap(..)));
            (name, terms)
        });
        Ok(caps.filter(|(_, terms)| !terms.is_empty()).collect())
    }

    /// The hub's policy, out of an agent's.
    pub(super) fn hubs(&self) -> Policy {
        Policy { own: self.hubs.clone(), ..Policy::default() }
    }

    pub fn trusts(&self, server: &str) -> bool {
        self.terms().any(|term| matches!(term, Term::Trust(name) if text::fold(name) == text::fold(server)))
    }

    pub fn notes(&self) -> Vec<&str> {
        self.terms().filter_map(|term| if let Term::Note(note) = term { Some(note.as_str()) } else { None }).collect()
    }

    pub fn rules(&self) -> impl Iterator<Item = &super::Rule> {
        self.terms().filter_map(|term| if let Term::Rule(rule) = term { Some(rule) } else { None })
    }

    /// Among the rules that cover an action, the strictest wins.
    pub fn stance(&self, action: &Action) -> Option<Stance> {
        // An external agent names its own actions, so only a rule written for it or its fleet allows one.
        let counts = |rule: &&super::Rule| {
            action.deed != super::Deed::External
                || rule.stance != Stance::Allow
                || [&self.own, &self.shared].iter().any(|terms| terms.contains(&Term::Rule((*rule).clone())))
        };
        self.rules().filter(counts).filter(|rule| action.falls_under(rule)).map(|rule| rule.stance).max()
    }

    pub fn withholds(&self, tool: &str) -> bool {
        self.rules().any(|rule| rule.stance == Stance::Forbid && rule.target.is_none() && text::fits(&rule.tool, tool))
    }

    /// What is in force in the term's place.
    fn rival_of(&self, term: &Term) -> Option<&Term> {
        let is_own_only = matches!(term, Term::Rule(_))
            || self.holder != Holder::Hub && matches!(term, Term::Cap(Period::Day | Period::Month, _));
        self.terms().take(if is_own_only { self.own.len() } else { usize::MAX }).find(|other| other.rivals(term))
    }

    pub fn with(&self, change: &Change) -> Policy {
        let mut policy = self.clone();
        policy.own.retain(|term| !term.rivals(change.term()));
        if let Change::Set(term) = change {
            policy.own.push(term.clone());
        }
        policy
    }

    pub fn is_loosened_by(&self, change: &Change) -> bool {
        let strictness = |policy: &Policy| policy.rival_of(change.term()).map_or(0, Term::strictness);
        strictness(&self.with(change)) < strictness(self)
    }

    /// The change that puts back what this one would replace.
    pub fn undoing(&self, change: &Change) -> Change {
        self.own
            .iter()
            .find(|term| term.rivals(change.term()))
            .cloned()
            .map_or(Change::Remove(change.term().clone()), Change::Set)
    }

    pub fn must_take(&self, change: &Change) -> Result<()> {
        if self.holder != Holder::Hub && change.term().is_hub_wide() {
            refuse!("term-hub-wide");
        } else if self.with(change).own.len() > MOST_TERMS {
            refuse!("terms-too-many", limit = MOST_TERMS);
        }
        Ok(())
    }

    /// Stores a change that needs no decision, or has had one.
    pub async fn amend(&self, tx: &mut Tx, by: &Actor, change: &Change, scope: &str) -> Result<()> {
        self.must_take(change)?;
        let upsert = "INSERT INTO policies (scope, terms) VALUES ($1, $2) ON CONFLICT (scope) DO UPDATE SET terms = $2";
        sql!(upsert, self.holder.scope(), Json(self.with(change).own)).run(tx).await?;
        let act = if matches!(change, Change::Set(_)) { Act::SetTerm } else { Act::RemovedTerm };
        by.did(tx, act, &format!("{scope}: {}", change.term().describe())).await
    }
}

impl Change {
    pub fn term(&self) -> &Term {
        let (Change::Set(term) | Change::Remove(term)) = self;
        term
    }

    pub fn describe(&self) -> Msg {
        msg!("term-change", removed = matches!(self, Change::Remove(_)), term = self.term().describe())
    }
}
