//! The team as a whole: the hub's own agents, the computers, the engines and the rules, and finding
//! each by name.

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
    text,
    wording::locale::{Arg, Msg},
};

/// The hub's model by a task's depth, and its quick and its deep one whatever the depth.
pub const MODELS: [&str; 3] = ["model", "quick", "deep"];
/// Of each kind, in a prompt or a refusal.
const MAX_SHOWN: usize = 30;

#[derive(Default)]
pub struct Team {
    pub agents: Vec<TeamAgent>,
    pub computers: Vec<TeamComputer>,
    /// Oldest first. One whose agent or computer is gone is left out.
    pub rules: Vec<RoutingRule>,
    /// The names and descriptions of the skills that were learned.
    pub learned: Vec<(String, String)>,
    /// The hub's own coding engines.
    pub engines: Vec<String>,
    pub has_model: bool,
}

pub struct TeamAgent {
    pub id: AgentId,
    pub name: String,
    pub profile: AgentProfile,
}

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

fn key(name: &str) -> String {
    text::fold(name.trim().trim_start_matches('@'))
}

fn unknown<'a>(what: &str, name: &str, choices: impl Iterator<Item = &'a str>) -> Msg {
    let choices = choices.take(MAX_SHOWN).collect::<Vec<_>>().join(", ");
    msg!(
        "team-unknown",
        what = Arg::Raw(what.into()),
        name = text::line(name, 60),
        choices = choices
    )
}

impl Team {
    /// In one query, since every turn and every task needs it.
    pub async fn load(conn: &mut Conn) -> Result<Team> {
        const SELECT: &str = "SELECT 'agent', id, name, profile FROM agents
            WHERE NOT external AND NOT retired
            UNION ALL SELECT presence, id, name, facts FROM computers WHERE presence <> 'revoked'
            UNION ALL SELECT 'rule', id, work, destination FROM rules
            UNION ALL SELECT 'skill', 0, name, description FROM skills
            UNION ALL SELECT name, 0, name, value FROM facts
            WHERE name IN ('engines', 'has_model') ORDER BY 2, 3";
        let mut team = Team::default();
        for (kind, id, name, rest) in sql!(SELECT)
            .all::<(String, i64, String, String)>(conn)
            .await?
        {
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
                _ => team.computers.push(TeamComputer {
                    id: ComputerId(id),
                    name,
                    presence: serde_json::from_value(json!(kind))?,
                    facts: serde_json::from_str(&rest)?,
                }),
            }
        }
        let exists = |to: &Destination| {
            to.agent
                .is_none_or(|id| team.agents.iter().any(|agent| agent.id == id))
                && to.computer.is_none_or(|id| {
                    id == ComputerId::HUB || team.computers.iter().any(|computer| computer.id == id)
                })
        };
        team.rules.retain(|rule| exists(&rule.to));
        Ok(team)
    }

    /// The assistant stands in for one that has been removed.
    pub fn member(&self, id: AgentId) -> &TeamAgent {
        self.agents
            .iter()
            .find(|agent| agent.id == id)
            .unwrap_or(&self.agents[0])
    }

    pub fn machine(&self, id: ComputerId) -> Option<&TeamComputer> {
        self.computers.iter().find(|computer| computer.id == id)
    }

    pub fn engines_on(&self, id: ComputerId) -> &[String] {
        if id == ComputerId::HUB {
            &self.engines
        } else {
            self.machine(id)
                .map_or(&[], |computer| &computer.facts.engines)
        }
    }

    pub fn agent(&self, name: &str) -> Result<AgentId, Msg> {
        let is_called = |agent: &&TeamAgent| {
            key(&agent.name) == key(name)
                || agent.id == AgentId::ASSISTANT && key(name) == "адъютант"
        };
        self.agents
            .iter()
            .find(is_called)
            .map(|agent| agent.id)
            .ok_or_else(|| {
                unknown(
                    "agent",
                    name,
                    self.agents.iter().map(|agent| agent.name.as_str()),
                )
            })
    }

    pub fn computer(&self, name: &str) -> Result<ComputerId, Msg> {
        let found = self
            .computers
            .iter()
            .find(|computer| key(&computer.name) == key(name));
        // A Russian name changes its ending: "на станции".
        let declined = || {
            self.computers.iter().find(|computer| {
                !name.is_ascii()
                    && !computer.name.is_ascii()
                    && crate::text::stems::of(&computer.name) == crate::text::stems::of(name)
            })
        };
        let found = found.or_else(declined).map(|computer| computer.id);
        let names = ["hub"]
            .into_iter()
            .chain(self.computers.iter().map(|computer| computer.name.as_str()));
        found
            .or(text::matches_any(HUB_NAMES, &key(name)).then_some(ComputerId::HUB))
            .ok_or_else(|| unknown("computer", name, names))
    }

    /// A known engine can be named before it is installed.
    pub fn engine(&self, name: &str) -> Result<String, Msg> {
        let installed = self.engines.iter().chain(
            self.computers
                .iter()
                .flat_map(|computer| &computer.facts.engines),
        );
        let mut names: std::collections::BTreeSet<&str> = installed.map(String::as_str).collect();
        names.extend(
            EngineConfig::known_names()
                .chain(MODELS)
                .map(|name| name as &str),
        );
        let whole = key(name);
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

    /// Whatever has this name: an agent, else a computer, else an engine.
    pub fn name(&self, name: &str, to: &mut Destination) -> Result<(), Msg> {
        match (self.agent(name), self.computer(name), self.engine(name)) {
            (Ok(agent), ..) => to.agent = Some(agent),
            (_, Ok(computer), _) => to.computer = Some(computer),
            (.., Ok(engine)) => to.engine = Some(engine),
            (Err(agent), Err(computer), Err(engine)) => {
                let choices = |unknown: Msg| {
                    unknown
                        .args
                        .into_iter()
                        .next_back()
                        .expect("the choices come last")
                        .1
                };
                return Err(msg!(
                    "team-nothing-named",
                    name = text::line(name, 60),
                    agents = choices(agent),
                    computers = choices(computer),
                    engines = choices(engine)
                ));
            }
        }
        Ok(())
    }

    /// A bound agent never runs elsewhere.
    pub fn must_fit(&self, to: &Destination) -> Result<(), Msg> {
        let agent = to.agent.map(|id| self.member(id));
        match agent.and_then(|agent| Some((agent, agent.profile.computer?))) {
            Some((agent, bound)) if to.computer.is_some_and(|wanted| wanted != bound) => Err(msg!(
                "agent-is-bound",
                name = &agent.name,
                computer = self.describe(&Destination {
                    computer: Some(bound),
                    ..Default::default()
                })
            )),
            _ => Ok(()),
        }
    }

    pub fn describe(&self, to: &Destination) -> Vec<Msg> {
        let agent = to.agent.map(|id| self.member(id).label());
        let computer = to.computer.map(|id| {
            self.machine(id).map_or(msg!("computer-hub"), |computer| {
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
        let own = self.member(own);
        let shown = |name: &str, about: [String; 4]| {
            let about: Vec<String> = about.into_iter().filter(|part| !part.is_empty()).collect();
            format!("{name}: {}", about.join("; "))
        };
        let colleague = |agent: &TeamAgent| {
            let bound = self.describe(&Destination {
                computer: agent.profile.computer,
                ..Default::default()
            });
            shown(
                &agent.name,
                [
                    agent.profile.role.clone(),
                    agent.profile.skills.join(", "),
                    bound.iter().map(|name| format!("on {name}")).collect(),
                    String::new(),
                ],
            )
        };
        let computer = |TeamComputer { name, facts, .. }: &TeamComputer| {
            shown(
                name,
                [
                    facts.os.clone(),
                    facts.gpu.clone().unwrap_or_default(),
                    facts.programs.join(" "),
                    facts.engines.join(" "),
                ],
            )
        };
        json!({
            "name": own.name,
            "role": own.profile.role,
            "instructions": own.profile.instructions,
            "colleagues": self.agents.iter().filter(|agent| agent.id != own.id).take(MAX_SHOWN).map(colleague).collect::<Vec<_>>(),
            "computers": self.computers.iter().take(MAX_SHOWN).map(computer).collect::<Vec<_>>(),
            "engines": self.engines.join(", "),
            "rules": self.rules.iter().map(|rule| format!("{}. {}", rule.id, rule.describe(self))).collect::<Vec<_>>(),
        })
    }
}
