//! Where a task goes, and why. What the request says comes first, then the rules, then what the
//! agent is set to.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{TaskKind, TaskPurpose};
use crate::{
    store::ids::{AgentId, ComputerId},
    team::{Destination, MODELS, Team},
    text,
    text::stems,
    wording::locale::{Arg, Msg},
};

/// The words by which a rule names a kind of task.
const KINDS: [(TaskKind, &str); 4] = [
    (
        TaskKind::Code,
        "code coding programming код программирование разработка",
    ),
    (TaskKind::Analysis, "analysis analytics анализ аналитика"),
    (TaskKind::Text, "text writing текст"),
    (TaskKind::Search, "search research поиск исследование"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RouteReason {
    Asked,
    Rule(String),
    /// The agent is bound to the computer, or set to the engine.
    Agent,
    HasEngine,
    ComputersEngine,
    Code,
    /// Coding engines work only for owners.
    NotOwner,
}

/// What a task's row keeps of where it went. Its agent and its computer are its run's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskRoute {
    pub engine: Option<String>,
    pub skill: Option<String>,
    pub reasons: Vec<RouteReason>,
}

pub struct RouteRequest<'a> {
    pub goal: &'a str,
    pub kind: TaskKind,
    pub purpose: TaskPurpose,
    pub is_owners: bool,
    pub route_args: Destination,
    /// The agent and the computer of whoever starts it.
    pub from: (AgentId, ComputerId),
}

impl RouteRequest<'_> {
    pub fn place(self, team: &Team) -> (AgentId, ComputerId, TaskRoute) {
        let is_work = matches!(self.purpose, TaskPurpose::Work | TaskPurpose::Goal);
        let mut to = self.route_args;
        let mut reasons = Vec::new();
        let usual = to.maker.take().unwrap_or(self.from.0);
        let is_routed = is_work || self.purpose == TaskPurpose::Check;
        if is_routed {
            fill(&mut to, &mentioned(team, self.goal), team);
        }
        reasons.extend((to != Destination::default()).then_some(RouteReason::Asked));
        let kind = KINDS
            .iter()
            .find(|(kind, _)| *kind == self.kind)
            .map_or("", |(_, words)| words);
        let said = if team.rules.is_empty() || !is_routed {
            Vec::new()
        } else {
            stems::of(&format!("{kind} {}", text::head(self.goal, 4_000)))
        };
        for rule in team.rules.iter().rev().filter(|rule| rule.covers(&said)) {
            reasons.extend(
                fill(&mut to, &rule.to, team).then(|| RouteReason::Rule(rule.work.clone())),
            );
        }
        let agent = team.member(to.agent.unwrap_or(usual));
        if !is_routed {
            return (agent.id, ComputerId::HUB, TaskRoute::default());
        }
        let bound = agent.profile.computer;
        let own_engine = agent.profile.engine.clone().filter(|_| to.engine.is_none());
        reasons.extend(
            (bound.is_some() && bound != to.computer || own_engine.is_some())
                .then_some(RouteReason::Agent),
        );
        let chosen = bound.or(to.computer);
        let mut engine = to.engine.or(own_engine);
        if engine
            .take_if(|engine| {
                !is_model(engine) && (self.purpose != TaskPurpose::Work || !self.is_owners)
            })
            .is_some()
            && !self.is_owners
        {
            reasons.push(RouteReason::NotOwner);
        }
        let mut computer = chosen.unwrap_or(self.from.1);
        match &engine {
            Some(engine)
                if chosen.is_none()
                    && !is_model(engine)
                    && !team.engines_on(computer).contains(engine) =>
            {
                let holders = team
                    .computers
                    .iter()
                    .filter(|computer| computer.facts.engines.contains(engine));
                let holder = holders
                    .min_by_key(|computer| computer.presence.is_absent())
                    .map(|computer| computer.id);
                computer = holder
                    .filter(|_| !team.engines.contains(engine))
                    .unwrap_or(ComputerId::HUB);
                reasons.extend((computer != ComputerId::HUB).then_some(RouteReason::HasEngine));
            }
            None if self.purpose == TaskPurpose::Work
                && self.is_owners
                && (computer != ComputerId::HUB
                    || self.kind == TaskKind::Code
                    || !team.has_model) =>
            {
                engine = team.engines_on(computer).first().cloned();
                let is_for_code = computer == ComputerId::HUB && self.kind == TaskKind::Code;
                reasons.extend(engine.as_ref().map(|_| {
                    if is_for_code {
                        RouteReason::Code
                    } else {
                        RouteReason::ComputersEngine
                    }
                }));
            }
            _ => {}
        }
        (
            agent.id,
            computer,
            TaskRoute {
                engine,
                skill: to.skill,
                reasons,
            },
        )
    }
}

fn is_model(engine: &str) -> bool {
    MODELS.contains(&engine)
}

/// Takes from `more` what is still open and does not go against a bound agent. True if it took
/// anything.
fn fill(to: &mut Destination, more: &Destination, team: &Team) -> bool {
    let before = to.clone();
    let fits = |agent, computer| {
        team.must_fit(&Destination {
            agent,
            computer,
            ..Default::default()
        })
        .is_ok()
    };
    to.agent = to
        .agent
        .or(more.agent.filter(|_| fits(more.agent, to.computer)));
    to.computer = to
        .computer
        .or(more.computer.filter(|_| fits(to.agent, more.computer)));
    to.engine = to.engine.take().or(more.engine.clone());
    *to != before
}

/// `@name` is anything on the team, and "on name" a computer.
fn mentioned(team: &Team, goal: &str) -> Destination {
    let mut to = Destination::default();
    for found in pattern!(r"(?i)(?:^|\s)(@|(?:on|на)\s+(?:the\s+|my\s+)?)([\w.-]*\w)")
        .captures_iter(text::head(goal, 4_000))
    {
        match &found[1] {
            "@" => drop(team.name(&found[2], &mut to)),
            _ => to.computer = to.computer.or(team.computer(&found[2]).ok()),
        }
    }
    to
}

impl TaskRoute {
    /// Its engine, unless that is one of the hub's models.
    pub fn coder(&self) -> Option<&str> {
        self.engine.as_deref().filter(|engine| !is_model(engine))
    }

    /// The runs that share its limit. The hub's own model on the hub has only the hub's.
    pub(super) fn lane(&self, computer: ComputerId) -> Option<String> {
        (computer != ComputerId::HUB || self.coder().is_some())
            .then(|| format!("{computer} {}", self.coder().unwrap_or("model")))
    }

    pub fn why(&self) -> Option<Msg> {
        let reason = |reason: &RouteReason| match reason {
            RouteReason::Rule(work) => msg!("route-rule", work = work),
            other => msg!(
                "route-reason",
                reason = Arg::Raw(json!(other).as_str().unwrap_or_default().into())
            ),
        };
        (!self.reasons.is_empty()).then(|| {
            msg!(
                "route-why",
                reasons = self.reasons.iter().map(reason).collect::<Vec<_>>()
            )
        })
    }
}
