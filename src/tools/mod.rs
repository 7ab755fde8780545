//! The agent's tools, one file each. A tool is its argument type: the schema and the description
//! that the model reads are derived from it.

mod admission;
mod ask;
mod catalogue;
mod channel;
mod context;
mod delegate;
mod fetch_url;
mod files;
mod find_tools;
mod finish_goal;
mod fleet;
mod give_up;
pub mod knowledge;
mod manage_task;
mod memory;
mod notify;
mod own_words;
mod permission;
mod rank;
mod read_output;
mod route_args;
mod run_command;
mod schedule;
mod settings;
mod skills;
mod status;
mod team;
mod tool;
mod toolbox;
mod watch;
mod web_search;
mod webhook;

use anyhow::{Context, Result};
use serde_json::json;

pub use self::{
    catalogue::names,
    context::RunContext,
    tool::{Commitment, unknown},
};
use crate::{
    accounting::audit::Actor,
    attention::Chat,
    computer::WorkspaceHandle,
    decisions::{Asker, CommandSite},
    hub::Hub,
    run::{Run, ToolOutcome},
    store::{
        Tx,
        ids::{AgentId, StepId},
    },
    triggers::{
        Schedule, Trigger,
        phrase::{self, Doubt, Guess, LocalNow},
    },
    work::{Task, TaskPurpose},
};

/// The run that calls, and for whom.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub hub: &'a Hub,
    pub chat: &'a Chat,
    pub run: &'a Run,
    pub task: Option<&'a Task>,
    pub context: &'a RunContext,
    /// The last step stored, while a tool is performed.
    pub step: StepId,
}

impl Caller<'_> {
    pub fn asker(&self) -> Asker {
        let turn = || {
            let actor = Actor {
                name: self.context.team.member(self.run.agent_id).name.clone(),
                ..self.chat.actor()
            };
            Asker {
                actor,
                run: Some((self.run.id, self.run.id)),
                ..Asker::in_chat(self.run.agent_id, self.chat)
            }
        };
        self.task.map_or_else(turn, |task| task.asker(self.run))
    }

    /// A chat's calls collect in one proposal until `/new`, and a task's with its subtasks'.
    pub fn conversation(&self) -> String {
        if self.task.is_some() {
            knowledge::conversation_of_task(self.run)
        } else {
            format!("thread {}", self.run.thread_id)
        }
    }

    fn purpose(&self) -> Option<TaskPurpose> {
        self.task.map(|task| task.purpose)
    }

    fn now(&self, tx: &Tx) -> LocalNow {
        LocalNow {
            moment: tx.now,
            zone: self.chat.person.zone,
        }
    }

    /// A schedule that the model has written, with the hub's own doubt as the error.
    fn when(&self, tx: &Tx, words: Option<String>) -> Result<Option<(Schedule, Option<Guess>)>> {
        let when = words
            .map(|words| phrase::read_when(&words, self.now(tx)).unwrap_or(Err(Doubt::Unclear)))
            .transpose();
        Ok(when.map_err(|doubt| doubt.question(tx.now, &self.chat.person))?)
    }

    /// What the model is told of a trigger that it has made or changed.
    fn stored(&self, tx: &Tx, trigger: &Trigger) -> ToolOutcome {
        ToolOutcome::Result(
            json!({ "id": trigger.id, "stored": trigger.summary(tx.now, &self.chat.person) })
                .to_string(),
        )
    }

    fn workspace(&self) -> Result<&WorkspaceHandle> {
        self.context
            .workspace
            .as_ref()
            .context("a workspace's tool was called with none")
    }

    fn site(&self) -> Result<CommandSite> {
        self.workspace().map(|workspace| CommandSite {
            folder: workspace.folder.clone(),
            computer: workspace.name.clone(),
        })
    }

    fn task(&self) -> Result<&Task> {
        self.task.context("a task's tool was called outside a task")
    }
}

/// An argument that this action of the tool cannot do without.
fn needed<T>(argument: Option<T>, name: &str) -> Result<T> {
    Ok(
        argument
            .ok_or_else(|| msg!("tool-arguments", cause = format!("missing field `{name}`")))?,
    )
}

/// A text that is blank counts as missing.
fn worded(text: String, name: &str) -> Result<String> {
    needed(Some(text).filter(|text| !text.trim().is_empty()), name)
}
