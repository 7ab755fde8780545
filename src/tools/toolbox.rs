//! The tools that one run is offered, be they the hub's own, the knowledge base's or a server's, and making a call.

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;

use super::{
    Caller,
    catalogue::TOOLS,
    knowledge::{self, Desk, KnowledgeTool},
    tool::{Commitment, Handler, Stake, Tool},
};
use crate::{
    attention::Chat,
    computer::Station,
    engine::{Call, Message, Picture, ToolSpec},
    fetch,
    ids::StepId,
    knowledge::{Author, Project, Right},
    locale::Msg,
    mcp::RemoteTool,
    run::{
        Admission, Effect, Exposure, Origin, Outcome, Toolbox,
        pictures::{self, Sight},
    },
    store::Tx,
    team::Person,
    text,
    work::Activity,
};

#[derive(Clone, Copy)]
pub(super) enum Offer<'a> {
    Own(&'static Tool),
    Knowledge(&'static KnowledgeTool),
    Remote(&'a RemoteTool),
}

impl<'a> Offer<'a> {
    pub(super) fn spec(self) -> &'a Arc<ToolSpec> {
        match self {
            Offer::Own(tool) => &tool.spec,
            Offer::Knowledge(tool) => &tool.spec,
            Offer::Remote(tool) => &tool.spec,
        }
    }

    pub(super) fn effect(self) -> Effect {
        match self {
            Offer::Own(tool) => tool.effect,
            Offer::Knowledge(tool) if tool.is_read_only() => Effect::Read,
            Offer::Knowledge(_) => Effect::Record,
            Offer::Remote(_) => Effect::Act,
        }
    }
}

impl Caller<'_> {
    pub(super) fn offered(&self) -> impl Iterator<Item = Offer<'_>> {
        let own =
            TOOLS.iter().filter(|tool| (tool.offered)(self) && (self.chat.person.acts() || tool.effect != Effect::Act));
        let knowledge = self.outfit.right.into_iter().flat_map(|right| knowledge::offered(right == Right::Editor));
        let all = own
            .map(Offer::Own)
            .chain(knowledge.map(Offer::Knowledge))
            .chain(self.outfit.remote.iter().map(Offer::Remote));
        all.filter(|offer| !self.outfit.policy.withholds(&offer.spec().name))
    }

    pub(super) fn tool(&self, call: &Call) -> Option<Offer<'_>> {
        self.offered().find(|offer| offer.spec().name == call.name)
    }

    /// `None` for a call that only reads.
    pub fn commitment(&self, call: &Call) -> Option<Commitment> {
        let offer = self.tool(call).filter(|offer| offer.effect() != Effect::Read)?;
        let Offer::Own(tool) = offer else { return Some(Commitment::Change) };
        // Steering a subtask or answering a task's question needs no approval, and is still a change.
        let is_answer = self.task.is_some() || matches!(*self.run.origin, Origin::Report { question: true, .. });
        if matches!(tool.stake, Stake::Change(changes) if !changes(self, &call.arguments)) && !is_answer {
            return None;
        }
        Some(if tool.follows_up { Commitment::FollowUp } else { Commitment::Change })
    }

    /// What the task line shows for a call.
    pub fn activity(&self, call: &Call) -> Option<Activity> {
        let (tool, subject) = match self.tool(call)? {
            Offer::Remote(_) | Offer::Knowledge(_) => ("remote", call.name.as_str()),
            Offer::Own(tool) => (call.name.as_str(), call.arguments.get(tool.subject?)?.as_str()?),
        };
        let subject = if tool == "fetch_url" { fetch::shown(&fetch::address(subject).ok()?) } else { subject.into() };
        Some(Activity { tool: tool.into(), subject: text::line(&subject, 60) })
    }

    /// The person's rights are read again for each call.
    async fn desk(&self, tx: &mut Tx) -> Result<Desk<'_>> {
        let person = Person::load(tx, self.chat.person.id).await?;
        let chosen = self.task.map_or(self.chat.project_id, |task| task.project_id);
        let access = Project::current(tx, &Chat { person, ..self.chat.clone() }, chosen).await?;
        Ok(Desk { hub: self.hub, access, author: Author::own(self.asker(), self.conversation()) })
    }

    async fn look_up(&self, tool: &KnowledgeTool, call: &Call, shown_bytes: usize) -> Result<String> {
        let mut tx = self.hub.db.begin().await?;
        let desk = self.desk(&mut tx).await?;
        tx.commit().await?;
        let prepared = desk.prepare(tool, call).await?.shown_up_to(shown_bytes);
        let exposure = Exposure { outside: prepared.is_outside(), private: false };
        let mut tx = self.hub.db.begin().await?;
        let text = desk.finish(&mut tx, prepared).await?;
        self.run.expose(&mut tx, exposure).await?;
        tx.commit().await.map(|()| text)
    }

    async fn propose(&self, tx: &mut Tx, tool: &KnowledgeTool, call: &Call) -> Result<Outcome> {
        let desk = self.desk(tx).await?;
        let prepared = desk.prepare(tool, call).await?;
        desk.finish(tx, prepared).await.map(Outcome::Result)
    }
}

#[async_trait]
impl Toolbox for Caller<'_> {
    fn specs(&self, room: usize, calls: &[&Call]) -> Vec<Arc<ToolSpec>> {
        self.loaded_specs(room, calls)
    }

    fn effect(&self, call: &Call) -> Option<Effect> {
        self.tool(call).map(Offer::effect)
    }

    fn changes(&self, call: &Call) -> bool {
        self.commitment(call).is_some()
    }

    async fn admit(&self, tx: &mut Tx, call: &Call, after: StepId) -> Result<Admission> {
        Box::pin(self.put_to_gate(tx, call, after)).await
    }

    fn resumes(&self, call: &Call) -> bool {
        call.name == "write_file" || call.name == "run_command" && self.station().is_ok_and(Station::is_remote)
    }

    async fn pictures(&self, messages: &mut [Message], sight: Sight) -> Result<Vec<Picture>> {
        pictures::attach(&mut self.hub.db.read(), &self.hub.config.home, self.chat.id, messages, sight).await
    }

    async fn perform(&self, call: &Call, step: StepId, shown_bytes: usize) -> Result<String> {
        let done = match self.tool(call) {
            Some(Offer::Own(Tool { handler: Handler::Outside(perform), .. })) => {
                perform(Caller { step, ..*self }, call).await
            }
            Some(Offer::Knowledge(tool)) if tool.is_read_only() => {
                Box::pin(self.look_up(tool, call, shown_bytes)).await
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
        match self.tool(call) {
            Some(Offer::Own(Tool { handler: Handler::Inside(record), .. })) => {
                // An earlier call of the same turn may have changed the zone or the language.
                let chat = Chat::load(tx, self.chat.id).await?;
                record(Caller { chat: &chat, ..*self }, tx, call).await
            }
            Some(Offer::Knowledge(tool)) if !tool.is_read_only() => Box::pin(self.propose(tx, tool, call)).await,
            _ => anyhow::bail!("{} is not recorded in a transaction", call.name),
        }
    }
}
