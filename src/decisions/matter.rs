//! What an entry is about: the exact thing that is shown, and that an approval applies to.

use serde::{Deserialize, Serialize};

use super::{Action, Change, Deed, Hints, caps::Purse};
use crate::{
    engine::Call,
    ids::{AgentId, ItemId, StepId},
    locale::{Arg, Msg},
    team::Fleet,
    text,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matter {
    pub subject: Subject,
    /// An external agent's own words, or the title of the task that asks.
    pub title: String,
    /// Markdown: the reason, the question or the result.
    pub body: String,
    pub hints: Hints,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// An external agent's entry. `run` is its own name for the run that asks.
    External {
        action: Action,
        run: Option<String>,
    },
    /// The call that follows step `after`. `is_grantable` when its like can be allowed for the rest of the task.
    /// `member` is whose task asks, when that has made it an owner's to decide.
    Call {
        call: Call,
        after: StepId,
        action: Action,
        is_grantable: bool,
        member: Option<String>,
    },
    /// A task's question.
    Question,
    /// The result of a scheduled run.
    Work,
    /// A change of a policy, with its holder's name. `rejections` is the reason that led the hub to propose it.
    Policy {
        holder: super::Holder,
        name: Option<String>,
        change: Change,
        rejections: Option<String>,
    },
    Cap(Purse),
    Skill(crate::team::Skill),
    /// Agents join or leave a fleet that has terms, which changes their policies.
    Members {
        fleet: Fleet,
        agents: Vec<(AgentId, String)>,
        joins: bool,
    },
    /// Changes to the knowledge base, with a line for each of the first few. `taken` is how many were accepted:
    /// those that were `chosen`, with what they brought along.
    Proposal {
        count: usize,
        lines: Vec<String>,
        #[serde(default)]
        taken: Option<usize>,
        #[serde(default)]
        chosen: Vec<ItemId>,
    },
}

impl Subject {
    pub fn take_part(&mut self, ticked: &[ItemId], count: usize) {
        if let Subject::Proposal { taken, chosen, .. } = self {
            *taken = Some(count);
            *chosen = ticked.to_vec();
        }
    }

    /// Whether it is a proposal that was accepted with just these changes ticked.
    pub fn was_taken_with(&self, ticked: &[ItemId]) -> bool {
        matches!(self, Subject::Proposal { chosen, .. } if chosen == ticked)
    }
}

impl Matter {
    pub fn new(subject: Subject) -> Matter {
        Matter { subject, title: String::new(), body: String::new(), hints: Hints::default() }
    }

    pub fn action(&self) -> Option<&Action> {
        match &self.subject {
            Subject::External { action, .. } | Subject::Call { action, .. } => Some(action),
            _ => None,
        }
    }

    /// What is asked, in one line.
    pub fn heading(&self) -> Msg {
        match &self.subject {
            Subject::External { .. } => msg!("as-is", text = &self.title),
            Subject::Call { action, .. } => {
                msg!("decision-call", deed = action.deed, tool = &action.tool, name = Arg::Raw(action.tool.clone()))
            }
            Subject::Question => msg!("as-is", text = text::line(&self.body, 160)),
            Subject::Work => msg!("decision-work", title = &self.title),
            Subject::Policy { name, rejections, .. } => {
                msg!("decision-policy", proposed = rejections.is_some(), scope = Matter::scope(name.as_deref()))
            }
            Subject::Cap(purse) => purse.heading(),
            Subject::Members { fleet, joins, .. } => msg!("decision-members", name = &fleet.name, joins = *joins),
            Subject::Skill(skill) => msg!("decision-skill", name = &skill.name),
            Subject::Proposal { count, .. } => msg!("decision-proposal", count = *count, project = &self.title),
        }
    }

    /// An agent's name, or the hub.
    pub fn scope(agent: Option<&str>) -> Msg {
        agent.map_or(msg!("policy-hub"), |name| msg!("as-is", text = name))
    }

    /// The command, address or arguments, with nothing in them hidden from the eye.
    pub fn exact(&self) -> Option<String> {
        match &self.subject {
            Subject::Call { action, .. } => Some(text::unhidden(&action.target)).filter(|target| !target.is_empty()),
            Subject::Skill(skill) => Some(text::unhidden(&skill.as_file())),
            _ => None,
        }
    }

    /// What an approval does, where the heading and the exact text do not say it.
    pub fn effect(&self) -> Option<Msg> {
        match &self.subject {
            Subject::Policy { change, .. } => Some(change.describe()),
            Subject::Members { agents, .. } => {
                Some(msg!("as-is", text = agents.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", ")))
            }
            Subject::Cap(purse) => Some(purse.effect()),
            Subject::Proposal { count, taken: Some(taken), .. } if taken < count => {
                Some(msg!("decision-taken", taken = *taken, count = *count))
            }
            Subject::Proposal { lines, .. } => Some(msg!("as-is", text = lines.join("\n"))),
            _ => None,
        }
    }

    /// Why the hub itself asks.
    pub fn caution(&self) -> Option<Msg> {
        match &self.subject {
            Subject::Call { action, .. }
                if matches!(action.deed, Deed::Networked | Deed::Host | Deed::Leak | Deed::Change) =>
            {
                Some(msg!("decision-caution", deed = action.deed))
            }
            Subject::Policy { rejections: Some(reason), .. } => Some(msg!("decision-rejections", reason = reason)),
            _ => None,
        }
    }

    pub fn on_behalf(&self) -> Option<Msg> {
        if let Subject::Call { member: Some(name), .. } = &self.subject {
            Some(msg!("decision-for-member", name = name))
        } else {
            None
        }
    }

    /// Nothing stands still for a proposal or a change of policy.
    pub fn has_deadline(&self) -> bool {
        !matches!(
            self.subject,
            Subject::Policy { .. } | Subject::Proposal { .. } | Subject::Skill(_) | Subject::Members { .. }
        )
    }

    pub fn is_proposal(&self) -> bool {
        matches!(self.subject, Subject::Proposal { .. })
    }

    /// A member cannot decide what would give them more than their role does.
    pub fn is_for_owners(&self) -> bool {
        match &self.subject {
            Subject::Call { member, .. } => member.is_some(),
            Subject::Policy { .. } | Subject::Cap(_) | Subject::Skill(_) | Subject::Members { .. } => true,
            _ => false,
        }
    }

    /// In one line, for the audit log and a model.
    pub fn label(&self) -> String {
        match (&self.subject, self.effect()) {
            (Subject::Call { action, .. }, _) => action.label(),
            (_, Some(effect)) => format!("{}. {effect}", self.heading()),
            (_, None) => self.heading().to_string(),
        }
    }
}
