//! The agent's tools, one file each. A tool is its argument type: the schema and the description
//! that the model reads are derived from it.

mod ask;
mod channel;
mod delegate;
mod fetch_url;
mod files;
mod finish_goal;
mod give_up;
mod manage_task;
mod memory;
mod notify;
mod rank;
mod read_output;
mod schedule;
mod settings;
mod status;
mod tool;
mod watch;
mod web_search;
mod webhook;

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use async_trait::async_trait;

use self::tool::{Handler, Tool};
use crate::{
    attention::Chat,
    engine::{Call, ToolSpec},
    hub::Hub,
    run::{Effect, Origin, Outcome, Run, Toolbox},
    store::Tx,
    text,
    triggers::{
        Schedule,
        phrase::{self, Doubt, Guess, Now},
    },
    work::{Activity, Duty, Task},
};

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let anyone = |_: &Caller| true;
    let in_task = |caller: &Caller| matches!(caller.duty(), Some(Duty::Work | Duty::Goal));
    let in_chat = |caller: &Caller| caller.task.is_none();
    let in_private = |caller: &Caller| caller.task.is_none() && !caller.chat.place.is_group();
    let in_charge = |caller: &Caller| matches!(caller.duty(), None | Some(Duty::Work | Duty::Goal));
    fn reads_web(caller: &Caller) -> bool {
        !matches!(caller.duty(), Some(Duty::Editor | Duty::Digest))
    }
    vec![
        Tool::record::<delegate::Delegate>("delegate", in_charge),
        Tool::record::<manage_task::ManageTask>("manage_task", in_charge),
        Tool::record::<ask::Ask>("ask", in_task),
        Tool::record::<give_up::GiveUp>("give_up", in_task),
        Tool::record::<finish_goal::FinishGoal>("finish_goal", |caller| caller.duty() == Some(Duty::Goal)),
        Tool::record::<notify::Notify>("notify", |caller| caller.duty() == Some(Duty::Check)),
        Tool::record::<rank::Rank>("rank", |caller| caller.duty() == Some(Duty::Editor)),
        Tool::read::<fetch_url::FetchUrl>("fetch_url", reads_web).on("url"),
        Tool::read::<web_search::WebSearch>("web_search", |caller| {
            reads_web(caller) && caller.hub.config.search.is_some()
        })
        .on("query"),
        Tool::read::<files::ReadFile>("read_file", in_task).on("path"),
        Tool::act::<files::WriteFile>("write_file", in_task).on("path"),
        Tool::read::<read_output::ReadOutput>("read_output", anyone),
        Tool::read::<status::Status>("status", in_chat),
        Tool::record::<schedule::Schedule>("schedule", in_chat),
        Tool::record::<watch::Watch>("watch", in_chat),
        Tool::record::<channel::Channel>("channel", in_chat),
        Tool::record::<webhook::Webhook>("webhook", in_private),
        Tool::record::<memory::Memory>("memory", in_private),
        Tool::record::<settings::Settings>("settings", in_private),
    ]
});

/// The run that calls, and for whom.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub hub: &'a Hub,
    pub chat: &'a Chat,
    pub run: &'a Run,
    pub task: Option<&'a Task>,
}

impl Caller<'_> {
    fn offered(&self) -> impl Iterator<Item = &'static Tool> {
        let may_act = self.chat.person.is_owner() || self.chat.person.may_act;
        TOOLS.iter().filter(move |tool| (tool.offered)(self) && (may_act || tool.effect != Effect::Act))
    }

    fn tool(&self, call: &Call) -> Option<&'static Tool> {
        self.offered().find(|tool| tool.spec.name == call.name)
    }

    /// What the task line shows for a call.
    pub fn activity(&self, call: &Call) -> Option<Activity> {
        let subject = call.arguments.get(self.tool(call)?.subject?)?.as_str()?;
        Some(Activity { tool: call.name.clone(), subject: text::line(subject.rsplit("://").next()?, 60) })
    }

    fn duty(&self) -> Option<Duty> {
        self.task.map(|task| task.duty)
    }

    fn now(&self, tx: &Tx) -> Now {
        Now { moment: tx.now, zone: self.chat.person.zone }
    }

    /// A schedule that the model has written, with the hub's own doubt as the error.
    fn when(&self, tx: &Tx, words: Option<String>) -> Result<Option<(Schedule, Option<Guess>)>> {
        let when =
            words.map(|words| phrase::read_when(&words, self.now(tx)).unwrap_or(Err(Doubt::Unclear))).transpose();
        Ok(when.map_err(|doubt| doubt.question(tx.now, &self.chat.person))?)
    }

    fn task(&self) -> Result<&Task> {
        self.task.context("a task's tool was called outside a task")
    }

    /// Outside text has no authority: a forward or a task's result changes nothing by itself.
    fn must_be_own_words(&self) -> Result<()> {
        if !matches!(*self.run.origin, Origin::Person) {
            refuse!("tool-own-words");
        }
        Ok(())
    }
}

#[async_trait]
impl Toolbox for Caller<'_> {
    fn specs(&self) -> Vec<Arc<ToolSpec>> {
        self.offered().map(|tool| tool.spec.clone()).collect()
    }

    fn effect(&self, call: &Call) -> Option<Effect> {
        self.tool(call).map(|tool| tool.effect)
    }

    async fn perform(&self, call: &Call) -> Result<String> {
        let Some(Handler::Outside(perform)) = self.tool(call).map(|tool| &tool.handler) else {
            anyhow::bail!("{} is not performed outside a transaction", call.name)
        };
        perform(*self, call).await.map(|result| self.hub.config.secrets.scrub(&result))
    }

    async fn record(&self, tx: &mut Tx, call: &Call) -> Result<Outcome> {
        let Some(Handler::Inside(record)) = self.tool(call).map(|tool| &tool.handler) else {
            anyhow::bail!("{} is not recorded in a transaction", call.name)
        };
        // An earlier call of the same turn may have changed the zone or the language.
        let chat = Chat::load(tx, self.chat.id).await?;
        record(Caller { chat: &chat, ..*self }, tx, call).await
    }
}

/// An argument that this action of the tool cannot do without.
fn needed<T>(argument: Option<T>, name: &str) -> Result<T> {
    Ok(argument.ok_or_else(|| msg!("tool-arguments", cause = format!("missing field `{name}`")))?)
}
