//! What an entry is about: the exact thing that is shown, and that an approval applies to.

use serde::{Deserialize, Serialize};

use super::{Action, ActionClass, AgentRiskHints, PolicyChange, caps::Budget};
use crate::{
    engine::ToolCall,
    store::ids::{AgentId, ItemId, StepId},
    team::Fleet,
    text,
    wording::locale::{Arg, Msg},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DecisionContent {
    pub subject: DecisionSubject,
    /// An external agent's own words, or the title of the task that asks.
    pub title: String,
    /// Markdown: the reason, the question or the result.
    pub body: String,
    pub hints: AgentRiskHints,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecisionSubject {
    /// An external agent's entry. `run` is its own name for the run that asks.
    External {
        action: Action,
        run: Option<String>,
    },
    /// The call that follows step `after`. `is_grantable` when its like can be allowed for the rest
    /// of the task. `member` is whose task asks, when that has made it an owner's to decide.
    Call {
        call: ToolCall,
        after: StepId,
        action: Action,
        is_grantable: bool,
        member: Option<String>,
    },
    /// A task's question.
    Question,
    /// The result of a scheduled run.
    Work,
    /// A change of a policy, with its holder's name. `rejections` is the reason that led the hub to
    /// propose it.
    Policy {
        holder: super::PolicyOwner,
        name: Option<String>,
        change: PolicyChange,
        rejections: Option<String>,
    },
    Cap(Budget),
    Skill(crate::team::Skill),
    /// Agents join or leave a fleet that has terms, which changes their policies.
    Members {
        fleet: Fleet,
        agents: Vec<(AgentId, String)>,
        joins: bool,
    },
    /// Changes to the knowledge base, with a line for each of the first few. `taken` is how many
    /// were accepted: those that were `chosen`, with what they brought along.
    Proposal {
        count: usize,
        lines: Vec<String>,
        #[serde(default)]
        taken: Option<usize>,
        #[serde(default)]
        chosen: Vec<ItemId>,
    },
}

impl DecisionSubject {
    pub fn take_part(&mut self, ticked: &[ItemId], count: usize) {
        if let DecisionSubject::Proposal { taken, chosen, .. } = self {
            *taken = Some(count);
            *chosen = ticked.to_vec();
        }
    }

    /// Whether it is a proposal that was accepted with just these changes ticked.
    pub fn was_taken_with(&self, ticked: &[ItemId]) -> bool {
        matches!(self, DecisionSubject::Proposal { chosen, .. } if chosen == ticked)
    }
}

impl DecisionContent {
    pub fn new(subject: DecisionSubject) -> DecisionContent {
        DecisionContent {
            subject,
            title: String::new(),
            body: String::new(),
            hints: AgentRiskHints::default(),
        }
    }

    pub fn action(&self) -> Option<&Action> {
        match &self.subject {
            DecisionSubject::External { action, .. } | DecisionSubject::Call { action, .. } => {
                Some(action)
            }
            _ => None,
        }
    }

    /// What is asked, in one line.
    pub fn heading(&self) -> Msg {
        match &self.subject {
            DecisionSubject::External { .. } => msg!("as-is", text = &self.title),
            DecisionSubject::Call { action, .. } => {
                msg!(
                    "decision-call",
                    deed = action.class,
                    tool = &action.tool,
                    name = Arg::Raw(action.tool.clone())
                )
            }
            DecisionSubject::Question => msg!("as-is", text = text::line(&self.body, 160)),
            DecisionSubject::Work => msg!("decision-work", title = &self.title),
            DecisionSubject::Policy {
                name, rejections, ..
            } => {
                msg!(
                    "decision-policy",
                    proposed = rejections.is_some(),
                    scope = DecisionContent::scope(name.as_deref())
                )
            }
            DecisionSubject::Cap(budget) => budget.heading(),
            DecisionSubject::Members { fleet, joins, .. } => {
                msg!("decision-members", name = &fleet.name, joins = *joins)
            }
            DecisionSubject::Skill(skill) => msg!("decision-skill", name = &skill.name),
            DecisionSubject::Proposal { count, .. } => {
                msg!("decision-proposal", count = *count, project = &self.title)
            }
        }
    }

    /// An agent's name, or the hub.
    pub fn scope(agent: Option<&str>) -> Msg {
        agent.map_or(msg!("policy-hub"), |name| msg!("as-is", text = name))
    }

    /// The command, address or arguments, with nothing in them hidden from the eye.
    pub fn exact(&self) -> Option<String> {
        match &self.subject {
            DecisionSubject::Call { action, .. } => {
                Some(text::unhidden(&action.target)).filter(|target| !target.is_empty())
            }
            DecisionSubject::Skill(skill) => Some(text::unhidden(&skill.as_file())),
            _ => None,
        }
    }

    /// What an approval does, where the heading and the exact text do not say it.
    pub fn effect(&self) -> Option<Msg> {
        match &self.subject {
            DecisionSubject::Policy { change, .. } => Some(change.describe()),
            DecisionSubject::Members { agents, .. } => Some(msg!(
                "as-is",
                text = agents
                    .iter()
                    .map(|(_, name)| name.as_str())
                    .collect::<Vec<_>>()
                    .join(", ")
            )),
            DecisionSubject::Cap(budget) => Some(budget.effect()),
            DecisionSubject::Proposal {
                count,
                taken: Some(taken),
                ..
            } if taken < count => Some(msg!("decision-taken", taken = *taken, count = *count)),
            DecisionSubject::Proposal { lines, .. } => Some(msg!("as-is", text = lines.join("\n"))),
            _ => None,
        }
    }

    /// Why the hub itself asks.
    pub fn caution(&self) -> Option<Msg> {
        match &self.subject {
            DecisionSubject::Call { action, .. }
                if matches!(
                    action.class,
                    ActionClass::Networked
                        | ActionClass::Host
                        | ActionClass::Leak
                        | ActionClass::Change
                ) =>
            {
                Some(msg!("decision-caution", deed = action.class))
            }
            DecisionSubject::Policy {
                rejections: Some(reason),
                ..
            } => Some(msg!("decision-rejections", reason = reason)),
            _ => None,
        }
    }

    pub fn on_behalf(&self) -> Option<Msg> {
        if let DecisionSubject::Call {
            member: Some(name), ..
        } = &self.subject
        {
            Some(msg!("decision-for-member", name = name))
        } else {
            None
        }
    }

    /// Nothing stands still for a proposal or a change of policy.
    pub fn has_deadline(&self) -> bool {
        !matches!(
            self.subject,
            DecisionSubject::Policy { .. }
                | DecisionSubject::Proposal { .. }
                | DecisionSubject::Skill(_)
                | DecisionSubject::Members { .. }
        )
    }

    pub fn is_proposal(&self) -> bool {
        matches!(self.subject, DecisionSubject::Proposal { .. })
    }

    /// A member cannot decide what would give them more than their role does.
    pub fn is_for_owners(&self) -> bool {
        match &self.subject {
            DecisionSubject::Call { member, .. } => member.is_some(),
            DecisionSubject::Policy { .. }
            | DecisionSubject::Cap(_)
            | DecisionSubject::Skill(_)
            | DecisionSubject::Members { .. } => true,
            _ => false,
        }
    }

    /// In one line, for the audit log and a model.
    pub fn label(&self) -> String {
        match (&self.subject, self.effect()) {
            (DecisionSubject::Call { action, .. }, _) => action.label(),
            (_, Some(effect)) => format!("{}. {effect}", self.heading()),
            (_, None) => self.heading().to_string(),
        }
    }
}
