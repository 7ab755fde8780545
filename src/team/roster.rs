//! The team as a whole: the hub's own agents, the computers, the engines and the rules, and finding
//! each by name.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::{AgentProfile, Destination, Presence, RoutingRule, computers::HUB_NAMES};
use crate::{
    computer::ComputerFacts,
    config::EngineConfig,
    store::{
        Conn,
        ids::{AgentId, ComputerId},
    },
    text::{self, stems},
    wording::locale::{Arg, Msg},
};

/// The hub's model by a task's depth, and its quick and its deep one whatever the depth.
pub const MODELS: [&str; 3] = ["model", "quick", "deep"];
/// How many names of each kind a prompt or a refusal lists.
const MAX_SHOWN: usize = 30;

/// Everything that work can be routed to, as it was just read.
#[derive(Default)]
pub struct Team {
    pub agents: Vec<TeamAgent>,
    pub computers: Vec<TeamComputer>,
    /// The routing rules, oldest first. One whose agent or computer is gone is left out.
    pub rules: Vec<RoutingRule>,
    /// The names and descriptions of the skills that were learned.
    pub learned: Vec<(String, String)>,
    /// The hub's own coding engines.
    pub engines: Vec<String>,
    pub has_model: bool,
}

/// One of the hub's own agents.
pub struct TeamAgent {
    pub id: AgentId,
    pub name: String,
    pub profile: AgentProfile,
}

/// A computer that has not been revoked.
pub struct TeamComputer {
    pub id: ComputerId,
    pub name: String,
    pub presence: Presence,
    pub facts: ComputerFacts,
}

impl TeamAgent {
    pub fn label(&self) -> Msg {
        super::profile::label(&self.name, &self.profile)
    }
}

fn name_key(name: &str) -> String {
    text::fold(name.trim().trim_start_matches('@'))
}

/// The refusal of a name that nothing of this kind has, with the names that there are.
fn unknown<'a>(what: &str, name: &str, choices: impl Iterator<Item = &'a str>) -> Msg {
    let choices = choices.take(MAX_SHOWN).collect::<Vec<_>>().join(", ");
    msg!(
        "team-unknown",
        what = Arg::Raw(what.into()),
        name = text::line(name, 60),
        choices = choices
    )
}

/// The names that a refusal from [`unknown`] offers.
fn choices_of(mut refusal: Msg) -> Arg {
    let (_, choices) = refusal.args.pop().expect("the choices come last");
    choices
}

impl Team {
    /// Reads the team in one query, since every turn and every task needs it.
    pub async fn load(conn: &mut Conn) -> Result<Team> {
        const SELECT: &str = "SELECT 'agent', id, name, profile FROM agents
            WHERE NOT external AND NOT retired
            UNION ALL SELECT presence, id, name, facts FROM computers WHERE presence <> 'revoked'
            UNION ALL SELECT 'rule', id, work, destination FROM rules
            UNION ALL SELECT 'skill', 0, name, description FROM skills
            UNION ALL SELECT name, 0, name, value FROM facts
            WHERE name IN ('engines', 'has_model') ORDER BY 2, 3";
        let mut team = Team::default();
        let rows: Vec<(String, i64, String, String)> = sql!(SELECT).all(conn).await?;
        for (kind, id, name, rest) in rows {
            match kind.as_str() {
                "agent" => team.agents.push(TeamAgent {
                    id: AgentId(id),
                    name,
                    profile: serde_json::from_str(&rest)?,
                }),
                "rule" => team.rules.push(RoutingRule {
                    id,
                    work: name,
                    to: serde_json::from_str(&rest)?,
                }),
                "skill" => team.learned.push((name, rest)),
                "engines" => team.engines = serde_json::from_str(&rest)?,
                "has_model" => team.has_model = rest == "true",
                // A computer's row has its presence for a kind.
                _ => team.computers.push(TeamComputer {
                    id: ComputerId(id),
                    name,
                    presence: serde_json::from_value(json!(kind))?,
                    facts: serde_json::from_str(&rest)?,
                }),
            }
        }
        let mut rules = std::mem::take(&mut team.rules);
        rules.retain(|rule| team.has_destination(&rule.to));
        team.rules = rules;
        Ok(team)
    }

    /// Whether the destination's agent and computer still exist.
    fn has_destination(&self, to: &Destination) -> bool {
        let has_agent = |id| self.agents.iter().any(|agent| agent.id == id);
        let has_computer = |id| id == ComputerId::HUB || self.computer_by_id(id).is_some();
        to.agent.is_none_or(has_agent) && to.computer.is_none_or(has_computer)
    }

    /// The agent with this id. The assistant stands in for one that has been removed.
    pub fn agent_by_id(&self, id: AgentId) -> &TeamAgent {
        self.agents
            .iter()
            .find(|agent| agent.id == id)
            .unwrap_or(&self.agents[0])
    }

    pub fn computer_by_id(&self, id: ComputerId) -> Option<&TeamComputer> {
        self.computers.iter().find(|computer| computer.id == id)
    }

    pub fn engines_on(&self, id: ComputerId) -> &[String] {
        if id == ComputerId::HUB {
            &self.engines
        } else {
            self.computer_by_id(id)
                .map_or(&[], |computer| &computer.facts.engines)
        }
    }

    pub fn agent(&self, name: &str) -> Result<AgentId, Msg> {
        let is_called = |agent: &&TeamAgent| {
            name_key(&agent.name) == name_key(name)
                || agent.id == AgentId::ASSISTANT && name_key(name) == "адъютант"
        };
        let names = self.agents.iter().map(|agent| agent.name.as_str());
        let found = self.agents.iter().find(is_called).map(|agent| agent.id);
        found.ok_or_else(|| unknown("agent", name, names))
    }

    pub fn computer(&self, name: &str) -> Result<ComputerId, Msg> {
        let found = self
            .computers
            .iter()
            .find(|computer| name_key(&computer.name) == name_key(name));
        // A Russian name changes its ending: "на станции".
        let declined = || {
            self.computers.iter().find(|computer| {
                !name.is_ascii()
                    && !computer.name.is_ascii()
                    && stems::of(&computer.name) == stems::of(name)
            })
        };
        let found = found.or_else(declined).map(|computer| computer.id);
        let names = ["hub"]
            .into_iter()
            .chain(self.computers.iter().map(|computer| computer.name.as_str()));
        found
            .or(text::matches_any(HUB_NAMES, &name_key(name)).then_some(ComputerId::HUB))
            .ok_or_else(|| unknown("computer", name, names))
    }

    /// The engine of this name. A known engine can be named before it is installed.
    pub fn engine(&self, name: &str) -> Result<String, Msg> {
        let installed = self.engines.iter().chain(
            self.computers
                .iter()
                .flat_map(|computer| &computer.facts.engines),
        );
        let mut names: BTreeSet<&str> = installed.map(String::as_str).collect();
        names.extend(
            EngineConfig::known_names()
                .chain(MODELS)
                .map(|name| name as &str),
        );
        let whole = name_key(name);
        let short = whole
            .trim_end_matches(" code")
            .trim_end_matches("-code")
            .trim_end_matches(" cli");
        [whole.as_str(), short]
            .into_iter()
            .find(|name| names.contains(name))
            .map(Into::into)
            .ok_or_else(|| unknown("engine", name, names.into_iter()))
    }

    /// Sets in `to` whatever has this name: an agent, else a computer, else an engine.
    pub fn resolve_name(&self, name: &str, to: &mut Destination) -> Result<(), Msg> {
        match (self.agent(name), self.computer(name), self.engine(name)) {
            (Ok(agent), ..) => to.agent = Some(agent),
            (_, Ok(computer), _) => to.computer = Some(computer),
            (.., Ok(engine)) => to.engine = Some(engine),
            (Err(agent), Err(computer), Err(engine)) => {
                return Err(msg!(
                    "team-nothing-named",
                    name = text::line(name, 60),
                    agents = choices_of(agent),
                    computers = choices_of(computer),
                    engines = choices_of(engine)
                ));
            }
        }
        Ok(())
    }

    /// Refuses a destination that sends a bound agent to another computer.
    pub fn must_fit(&self, to: &Destination) -> Result<(), Msg> {
        let Some(agent) = to.agent.map(|id| self.agent_by_id(id)) else {
            return Ok(());
        };
        if let (Some(bound), Some(wanted)) = (agent.profile.computer, to.computer)
            && wanted != bound
        {
            let computer = self.describe_bound_computer(agent);
            return Err(msg!(
                "agent-is-bound",
                name = &agent.name,
                computer = computer
            ));
        }
        Ok(())
    }

    /// The name of the computer that an agent is bound to, if there is one.
    fn describe_bound_computer(&self, agent: &TeamAgent) -> Vec<Msg> {
        self.describe(&Destination {
            computer: agent.profile.computer,
            ..Default::default()
        })
    }

    pub fn describe(&self, to: &Destination) -> Vec<Msg> {
        let agent = to.agent.map(|id| self.agent_by_id(id).label());
        let computer = to.computer.map(|id| {
            self.computer_by_id(id)
                .map_or(msg!("computer-hub"), |computer| {
                    msg!("as-is", text = &computer.name)
                })
        });
        let rest = [&to.engine, &to.skill]
            .into_iter()
            .flatten()
            .map(|name| msg!("as-is", text = name));
        agent.into_iter().chain(computer).chain(rest).collect()
    }

    /// What an agent is told of itself and the others. It leaves out who is online, so that the
    /// prompt stays the same.
    pub fn for_prompt(&self, own: AgentId) -> Value {
        let own = self.agent_by_id(own);
        let others = self.agents.iter().filter(|agent| agent.id != own.id);
        let colleagues: Vec<String> = others
            .take(MAX_SHOWN)
            .map(|agent| self.colleague_line(agent))
            .collect();
        let computers: Vec<String> = self
            .computers
            .iter()
            .take(MAX_SHOWN)
            .map(computer_line)
            .collect();
        let rules: Vec<String> = self
            .rules
            .iter()
            .map(|rule| format!("{}. {}", rule.id, rule.describe(self)))
            .collect();
        json!({
            "name": own.name,
            "role": own.profile.role,
            "instructions": own.profile.instructions,
            "colleagues": colleagues,
            "computers": computers,
            "engines": self.engines.join(", "),
            "rules": rules,
        })
    }

    fn colleague_line(&self, agent: &TeamAgent) -> String {
        let bound = self.describe_bound_computer(agent);
        let place: String = bound.iter().map(|name| format!("on {name}")).collect();
        let skills = agent.profile.skills.join(", ");
        prompt_line(&agent.name, &[&agent.profile.role, &skills, &place])
    }
}

fn computer_line(computer: &TeamComputer) -> String {
    let facts = &computer.facts;
    let gpu = facts.gpu.as_deref().unwrap_or_default();
    let programs = facts.programs.join(" ");
    let engines = facts.engines.join(" ");
    prompt_line(&computer.name, &[&facts.os, gpu, &programs, &engines])
}

/// A name, and those of its details that are not empty.
fn prompt_line(name: &str, details: &[&str]) -> String {
    let details: Vec<&str> = details
        .iter()
        .copied()
        .filter(|detail| !detail.is_empty())
        .collect();
    format!("{name}: {}", details.join("; "))
}
