//! The agent's tools, one file each. A tool is its argument type: the schema and the description
//! that the model reads are derived from it.

mod admission;
mod ask;
mod channel;
mod delegate;
mod fetch_url;
mod files;
mod finish_goal;
mod fleet;
mod give_up;
pub mod knowledge;
mod manage_task;
mod memory;
mod notify;
mod outfit;
mod permission;
mod rank;
mod read_output;
mod run_command;
mod schedule;
mod settings;
mod skills;
mod status;
mod team;
mod tool;
mod watch;
mod web_search;
mod webhook;
mod wish;

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use async_trait::async_trait;
use serde_json::Value;

pub use self::outfit::Outfit;
use self::{
    knowledge::{Desk, KnowledgeTool, Work},
    tool::{Handler, Stake, Tool},
};
use crate::{
    attention::Chat,
    audit::Actor,
    computer::Station,
    decisions::{Asker, Site},
    engine::{Call, Message, Picture, ToolSpec},
    hub::Hub,
    ids::{AgentId, StepId},
    knowledge::{Author, Project, Right},
    locale::Msg,
    mcp::RemoteTool,
    run::{Admission, Effect, Exposure, Outcome, Run, Toolbox},
    store::Tx,
    team::Person,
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
    let has_workspace = |caller: &Caller| caller.outfit.station.is_some();
    let in_chat = |caller: &Caller| caller.task.is_none();
    let in_private = |caller: &Caller| caller.task.is_none() && !caller.chat.place.is_group();
    let in_charge = |caller: &Caller| matches!(caller.duty(), None | Some(Duty::Work | Duty::Goal));
    fn reads_web(caller: &Caller) -> bool {
        !matches!(caller.duty(), Some(Duty::Editor | Duty::Digest | Duty::Skill))
    }
    let (change, outside) = (Stake::Change(|_, _| true), |_: &Value| Exposure::OUTSIDE);
    vec![
        Tool::record::<delegate::Delegate>("delegate", in_charge),
        Tool::record::<manage_task::ManageTask>("manage_task", in_charge).at_stake(Stake::Change(manage_task::steers)),
        Tool::record::<ask::Ask>("ask", in_task),
        Tool::record::<give_up::GiveUp>("give_up", in_task),
        Tool::record::<finish_goal::FinishGoal>("finish_goal", |caller| caller.duty() == Some(Duty::Goal)),
        Tool::record::<notify::Notify>("notify", |caller| caller.duty() == Some(Duty::Check)),
        Tool::record::<rank::Rank>("rank", |caller| caller.duty() == Some(Duty::Editor)),
        Tool::read::<fetch_url::FetchUrl>("fetch_url", reads_web).on("url").at_stake(Stake::Address).showing(outside),
        Tool::read::<web_search::WebSearch>("web_search", |caller| {
            reads_web(caller) && caller.hub.config.search.is_some()
        })
        .on("query")
        .showing(outside),
        Tool::read::<files::ReadFile>("read_file", has_workspace).on("path").showing(|_| Exposure::PRIVATE),
        Tool::act::<files::WriteFile>("write_file", has_workspace).on("path"),
        Tool::act::<run_command::RunCommand>("run_command", has_workspace).on("command").at_stake(Stake::Command),
        Tool::read::<files::SendFile>("send_file", has_workspace).on("path"),
        Tool::read::<skills::UseSkill>("use_skill", |caller| {
            reads_web(caller) && !caller.outfit.shelf.skills.is_empty()
        })
        .on("name"),
        Tool::record::<skills::SaveSkill>("save_skill", |caller| caller.duty() == Some(Duty::Skill)),
        Tool::record::<permission::Permission>(crate::run::PERMISSION, |caller| {
            caller.task.is_some_and(|task| task.route.coder().is_some())
        })
        .at_stake(Stake::Engine),
        Tool::read::<read_output::ReadOutput>("read_output", anyone).showing(outside),
        Tool::read::<status::Status>("status", in_chat)
            .showing(|arguments| if arguments["task"].is_null() { Exposure::NONE } else { Exposure::OUTSIDE }),
        Tool::record::<schedule::Schedule>("schedule", in_chat)
            .at_stake(Stake::Change(|_, arguments| arguments["action"] != "history")),
        Tool::record::<watch::Watch>("watch", in_chat).at_stake(change),
        Tool::record::<channel::Channel>("channel", in_chat).at_stake(change),
        Tool::record::<webhook::Webhook>("webhook", in_private).at_stake(change),
        Tool::record::<team::Team>("team", in_private).at_stake(change),
        Tool::read::<fleet::Fleet>("fleet", |caller| {
            caller.task.is_none() && !caller.chat.place.is_group() && caller.chat.person.is_owner()
        })
        .showing(|_| Exposure::BOTH),
        Tool::record::<memory::Memory>("memory", in_private).at_stake(change),
        Tool::record::<settings::Settings>("settings", in_private)
            .at_stake(Stake::Change(|_, arguments| !arguments["value"].is_null())),
    ]
});

pub fn names() -> impl Iterator<Item = &'static str> {
    TOOLS
        .iter()
        .map(|tool| &tool.spec)
        .chain(knowledge::TOOLS.iter().map(|tool| &tool.spec))
        .map(|spec| spec.name.as_str())
}

#[derive(Clone, Copy)]
enum Offer<'a> {
    Own(&'static Tool),
    Knowledge(&'static KnowledgeTool),
    Remote(&'a RemoteTool),
}

impl<'a> Offer<'a> {
    fn spec(self) -> &'a Arc<ToolSpec> {
        match self {
            Offer::Own(tool) => &tool.spec,
            Offer::Knowledge(tool) => &tool.spec,
            Offer::Remote(tool) => &tool.spec,
        }
    }

    fn effect(self) -> Effect {
        match self {
            Offer::Own(tool) => tool.effect,
            Offer::Knowledge(tool) if tool.is_read_only() => Effect::Read,
            Offer::Knowledge(_) => Effect::Record,
            Offer::Remote(_) => Effect::Act,
        }
    }
}

/// The run that calls, and for whom.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub hub: &'a Hub,
    pub chat: &'a Chat,
    pub run: &'a Run,
    pub task: Option<&'a Task>,
    pub outfit: &'a Outfit,
    /// The last step stored, while a tool is performed.
    pub step: StepId,
}

impl Caller<'_> {
    fn offered(&self) -> impl Iterator<Item = Offer<'_>> {
        let own =
            TOOLS.iter().filter(|tool| (tool.offered)(self) && (self.chat.person.acts() || tool.effect != Effect::Act));
        let knowledge = self.outfit.right.into_iter().flat_map(|right| knowledge::offered(right == Right::Editor));
        let all = own
            .map(Offer::Own)
            .chain(knowledge.map(Offer::Knowledge))
            .chain(self.outfit.remote.iter().map(Offer::Remote));
        all.filter(|offer| !self.outfit.policy.withholds(&offer.spec().name))
    }

    fn tool(&self, call: &Call) -> Option<Offer<'_>> {
        self.offered().find(|offer| offer.spec().name == call.name)
    }

    pub fn asker(&self) -> Asker {
        let turn = || {
            let actor = Actor { name: self.outfit.team.member(self.run.agent_id).name.clone(), ..self.chat.actor() };
            let (chat, run) = (Some(self.chat.id), Some((self.run.id, self.run.id)));
            Asker { actor, chat, run, is_unattended: false, ..Asker::hub(self.run.agent_id, self.chat.person.id) }
        };
        self.task.map_or_else(turn, |task| task.asker(self.run))
    }

    /// A chat's calls collect in one proposal until `/new`, and a task's with its subtasks'.
    pub fn conversation(&self) -> String {
        if self.task.is_some() {
            format!("run {}", self.run.family())
        } else {
            format!("thread {}", self.run.thread_id)
        }
    }

    /// The person's rights are read again for each call.
    async fn desk(&self, tx: &mut Tx) -> Result<Desk<'_>> {
        let person = Person::load(tx, self.chat.person.id).await?;
        let access = Project::current(
            tx,
            &Chat { person, ..self.chat.clone() },
            self.task.map_or(self.chat.project_id, |task| task.project_id),
        )
        .await?;
        let author = Author {
            asker: self.asker(),
            conversation: self.conversation(),
            reader: self.conversation(),
            patience: crate::clock::MINUTE * 30,
        };
        Ok(Desk { hub: self.hub, access, author })
    }

    async fn look_up(&self, read: knowledge::Reader, call: &Call) -> Result<String> {
        let mut tx = self.hub.db.begin().await?;
        let desk = self.desk(&mut tx).await?;
        tx.commit().await?;
        let reading = read(&desk, call).await?;
        let mut tx = self.hub.db.begin().await?;
        reading.record(&mut tx, &desk).await?;
        self.run.expose(&mut tx, Exposure { outside: reading.is_outside, private: false }).await?;
        tx.commit().await.map(|()| reading.text)
    }

    /// What the task line shows for a call.
    pub fn activity(&self, call: &Call) -> Option<Activity> {
        let (tool, subject) = match self.tool(call)? {
            Offer::Remote(_) | Offer::Knowledge(_) => ("remote", call.name.as_str()),
            Offer::Own(tool) => (call.name.as_str(), call.arguments.get(tool.subject?)?.as_str()?),
        };
        let subject = if tool == "fetch_url" { subject.rsplit("://").next()? } else { subject };
        Some(Activity { tool: tool.into(), subject: text::line(subject, 60) })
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

    fn station(&self) -> Result<&Station> {
        self.outfit.station.as_ref().context("a workspace's tool was called with none")
    }

    fn site(&self) -> Result<Site> {
        self.station().map(|station| Site { folder: station.folder.clone(), computer: station.name.clone() })
    }

    fn task(&self) -> Result<&Task> {
        self.task.context("a task's tool was called outside a task")
    }
}

#[async_trait]
impl Toolbox for Caller<'_> {
    fn specs(&self) -> Vec<Arc<ToolSpec>> {
        self.offered().map(|offer| offer.spec().clone()).collect()
    }

    fn effect(&self, call: &Call) -> Option<Effect> {
        self.tool(call).map(Offer::effect)
    }

    async fn admit(&self, tx: &mut Tx, call: &Call, after: StepId) -> Result<Admission> {
        Box::pin(self.put_to_gate(tx, call, after)).await
    }

    fn resumes(&self, call: &Call) -> bool {
        call.name == "write_file" || call.name == "run_command" && self.station().is_ok_and(Station::is_remote)
    }

    async fn pictures(&self, messages: &[Message]) -> Result<Vec<Picture>> {
        crate::run::files::pictures(&mut self.hub.db.read(), &self.hub.config.home, self.chat.id, messages).await
    }

    async fn perform(&self, call: &Call, step: StepId) -> Result<String> {
        let done = match self.tool(call) {
            Some(Offer::Own(Tool { handler: Handler::Outside(perform), .. })) => {
                perform(Caller { step, ..*self }, call).await
            }
            Some(Offer::Knowledge(KnowledgeTool { work: Work::Read(read), .. })) => {
                Box::pin(self.look_up(*read, call)).await
            }
            Some(Offer::Remote(tool)) => Box::pin(self.hub.servers.call(tool, &call.arguments)).await,
            _ => anyhow::bail!("{} is not performed outside a transaction", call.name),
        };
        let scrub = |text: &str| self.hub.config.secrets.scrub(text);
        match done.map_err(|error| error.downcast::<Msg>()) {
            Ok(result) => Ok(scrub(&result)),
            Err(Ok(refusal)) => refuse!("as-is", text = scrub(&refusal.to_string())),
            Err(Err(error)) => Err(error),
        }
    }

    async fn record(&self, tx: &mut Tx, call: &Call) -> Result<Outcome> {
        if let Some(Offer::Knowledge(KnowledgeTool { work: Work::Propose(edit), .. })) = self.tool(call) {
            return Box::pin(async { self.desk(tx).await?.propose(tx, edit(call)?).await.map(Outcome::Result) }).await;
        }
        let Some(Offer::Own(Tool { handler: Handler::Inside(record), .. })) = self.tool(call) else {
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
