//! The tools that one run is offered, be they the hub's own, the knowledge base's or a server's,
//! and making a call.

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;

use super::{
    Caller,
    catalogue::TOOLS,
    knowledge::{self, KnowledgeContext, KnowledgeTool},
    tool::{Commitment, Risk, Tool, ToolHandler},
};
use crate::{
    attention::Chat,
    computer::WorkspaceHandle,
    engine::{ModelMessage, Picture, ToolCall, ToolSpec},
    fetch,
    knowledge::{DraftAuthor, Project, Right},
    mcp::RemoteTool,
    run::{
        Admission, Exposure, ResumePolicy, RunOrigin, ToolOutcome, Toolbox,
        pictures::{self, PictureCapacity},
    },
    store::{Tx, ids::StepId},
    team::Person,
    text,
    wording::locale::Msg,
    work::Activity,
};

#[derive(Clone, Copy)]
pub(super) enum ToolOffer<'a> {
    Own(&'static Tool),
    Knowledge(&'static KnowledgeTool),
    Remote(&'a RemoteTool),
}

impl<'a> ToolOffer<'a> {
    pub(super) fn spec(self) -> &'a Arc<ToolSpec> {
        match self {
            ToolOffer::Own(tool) => &tool.spec,
            ToolOffer::Knowledge(tool) => &tool.spec,
            ToolOffer::Remote(tool) => &tool.spec,
        }
    }

    pub(super) fn effect(self) -> ResumePolicy {
        match self {
            ToolOffer::Own(tool) => tool.effect,
            ToolOffer::Knowledge(tool) if tool.is_read_only() => ResumePolicy::Read,
            ToolOffer::Knowledge(_) => ResumePolicy::Record,
            ToolOffer::Remote(_) => ResumePolicy::Act,
        }
    }
}

impl Caller<'_> {
    pub(super) fn offered(&self) -> impl Iterator<Item = ToolOffer<'_>> {
        let own = TOOLS.iter().filter(|tool| {
            (tool.offered)(self) && (self.chat.person.acts() || tool.effect != ResumePolicy::Act)
        });
        let knowledge = self
            .context
            .right
            .into_iter()
            .flat_map(|right| knowledge::offered(right == Right::Editor));
        let all = own
            .map(ToolOffer::Own)
            .chain(knowledge.map(ToolOffer::Knowledge))
            .chain(self.context.remote.iter().map(ToolOffer::Remote));
        all.filter(|offer| !self.context.policy.withholds(&offer.spec().name))
    }

    pub(super) fn tool(&self, call: &ToolCall) -> Option<ToolOffer<'_>> {
        self.offered().find(|offer| offer.spec().name == call.name)
    }

    /// `None` for a call that only reads.
    pub fn commitment(&self, call: &ToolCall) -> Option<Commitment> {
        let offer = self
            .tool(call)
            .filter(|offer| offer.effect() != ResumePolicy::Read)?;
        let ToolOffer::Own(tool) = offer else {
            return Some(Commitment::Change);
        };
        // Steering a subtask or answering a task's question needs no approval, and is still a
        // change.
        let is_answer = self.task.is_some()
            || matches!(*self.run.origin, RunOrigin::Report { question: true, .. });
        if matches!(tool.risk, Risk::Change(changes) if !changes(self, &call.arguments))
            && !is_answer
        {
            return None;
        }
        Some(if tool.follows_up {
            Commitment::FollowUp
        } else {
            Commitment::Change
        })
    }

    /// What the task line shows for a call.
    pub fn activity(&self, call: &ToolCall) -> Option<Activity> {
        let (tool, subject) = match self.tool(call)? {
            ToolOffer::Remote(_) | ToolOffer::Knowledge(_) => ("remote", call.name.as_str()),
            ToolOffer::Own(tool) => (
                call.name.as_str(),
                call.arguments.get(tool.subject?)?.as_str()?,
            ),
        };
        let subject = if tool == "fetch_url" {
            fetch::shown(&fetch::address(subject).ok()?)
        } else {
            subject.into()
        };
        Some(Activity {
            tool: tool.into(),
            subject: text::line(&subject, 60),
        })
    }

    /// The person's rights are read again for each call.
    async fn context(&self, tx: &mut Tx) -> Result<KnowledgeContext<'_>> {
        let person = Person::load(tx, self.chat.person.id).await?;
        let chosen = self
            .task
            .map_or(self.chat.project_id, |task| task.project_id);
        let access = Project::current(
            tx,
            &Chat {
                person,
                ..self.chat.clone()
            },
            chosen,
        )
        .await?;
        Ok(KnowledgeContext {
            hub: self.hub,
            access,
            author: DraftAuthor::own(self.asker(), self.conversation()),
        })
    }

    async fn look_up(
        &self,
        tool: &KnowledgeTool,
        call: &ToolCall,
        shown_bytes: usize,
    ) -> Result<String> {
        let mut tx = self.hub.db.begin().await?;
        let context = self.context(&mut tx).await?;
        tx.commit().await?;
        let prepared = context.prepare(tool, call).await?.shown_up_to(shown_bytes);
        let exposure = Exposure {
            outside: prepared.is_outside(),
            private: false,
        };
        let mut tx = self.hub.db.begin().await?;
        let text = context.finish(&mut tx, prepared).await?;
        self.run.expose(&mut tx, exposure).await?;
        tx.commit().await.map(|()| text)
    }

    async fn propose(
        &self,
        tx: &mut Tx,
        tool: &KnowledgeTool,
        call: &ToolCall,
    ) -> Result<ToolOutcome> {
        let context = self.context(tx).await?;
        let prepared = context.prepare(tool, call).await?;
        context.finish(tx, prepared).await.map(ToolOutcome::Result)
    }
}

#[async_trait]
impl Toolbox for Caller<'_> {
    fn specs(&self, room: usize, calls: &[&ToolCall]) -> Vec<Arc<ToolSpec>> {
        self.loaded_specs(room, calls)
    }

    fn effect(&self, call: &ToolCall) -> Option<ResumePolicy> {
        self.tool(call).map(ToolOffer::effect)
    }

    fn changes(&self, call: &ToolCall) -> bool {
        self.commitment(call).is_some()
    }

    async fn admit(&self, tx: &mut Tx, call: &ToolCall, after: StepId) -> Result<Admission> {
        Box::pin(self.put_to_gate(tx, call, after)).await
    }

    fn resumes(&self, call: &ToolCall) -> bool {
        call.name == "write_file"
            || call.name == "run_command" && self.workspace().is_ok_and(WorkspaceHandle::is_remote)
    }

    async fn pictures(
        &self,
        messages: &mut [ModelMessage],
        sight: PictureCapacity,
    ) -> Result<Vec<Picture>> {
        pictures::attach(
            &mut self.hub.db.read(),
            &self.hub.config.home,
            self.chat.id,
            messages,
            sight,
        )
        .await
    }

    async fn perform(&self, call: &ToolCall, step: StepId, shown_bytes: usize) -> Result<String> {
        let done = match self.tool(call) {
            Some(ToolOffer::Own(Tool {
                handler: ToolHandler::Outside(perform),
                ..
            })) => perform(Caller { step, ..*self }, call).await,
            Some(ToolOffer::Knowledge(tool)) if tool.is_read_only() => {
                Box::pin(self.look_up(tool, call, shown_bytes)).await
            }
            Some(ToolOffer::Remote(tool)) => {
                Box::pin(self.hub.servers.call(tool, &call.arguments)).await
            }
            _ => anyhow::bail!("{} is not performed outside a transaction", call.name),
        };
        let scrub = |text: &str| self.hub.config.secrets.scrub(text);
        match done.map_err(|error| error.downcast::<Msg>()) {
            Ok(result) => Ok(scrub(&result)),
            Err(Ok(refusal)) => refuse!("as-is", text = scrub(&refusal.to_string())),
            Err(Err(error)) => Err(error),
        }
    }

    async fn record(&self, tx: &mut Tx, call: &ToolCall) -> Result<ToolOutcome> {
        match self.tool(call) {
            Some(ToolOffer::Own(Tool {
                handler: ToolHandler::Inside(record),
                ..
            })) => {
                // An earlier call of the same turn may have changed the zone or the language.
                let chat = Chat::load(tx, self.chat.id).await?;
                record(
                    Caller {
                        chat: &chat,
                        ..*self
                    },
                    tx,
                    call,
                )
                .await
            }
            Some(ToolOffer::Knowledge(tool)) if !tool.is_read_only() => {
                Box::pin(self.propose(tx, tool, call)).await
            }
            _ => anyhow::bail!("{} is not recorded in a transaction", call.name),
        }
    }
}
