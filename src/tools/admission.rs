//! Puts a call to the gate: says what it would do, and records what its result will have shown the
//! model.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::{
    Caller,
    fetch_url::FetchUrl,
    own_words::OwnWords,
    run_command::RunCommand,
    tool::{self, ChangeContent, Risk, Tool},
    toolbox::ToolOffer,
};
use crate::{
    chat::memory::Memory,
    decisions::{
        Action, ActionClass, AgentRiskHints, Policy,
        gate::{self, GateOutcome, GateRequest},
    },
    engine::ToolCall,
    run::{Admission, Exposure, RunOrigin, Step, files::RunFile},
    store::{
        Conn, Tx,
        ids::{MemoryId, StepId, TaskId, TriggerId},
    },
    text,
    triggers::Trigger,
    work::Task,
};

/// An address in what these return was copied, and not composed.
const SOURCES: [&str; 2] = ["fetch_url", "web_search"];

struct WeighedCall {
    action: Action,
    hints: AgentRiskHints,
    why: String,
    shows: Exposure,
}

impl Caller<'_> {
    pub(super) async fn put_to_gate(
        &self,
        tx: &mut Tx,
        call: &ToolCall,
        after: StepId,
    ) -> Result<Admission> {
        let asker = self.asker();
        let policy = Policy::of(tx, Some(self.run.agent_id)).await?;
        let (offer, weighed) = match self.weigh(tx, call, &policy).await {
            Ok(weighed) => weighed,
            Err(error) => {
                return Ok(refusal(
                    gate::refuse(tx, &asker, &call.name, error.downcast()?).await?,
                ));
            }
        };
        let WeighedCall {
            action,
            hints,
            why,
            shows,
        } = weighed;
        // The host holds everyone's data, and its network more, so a member's way to either is an
        // owner's to approve.
        let is_for_owners = matches!(action.class, ActionClass::Host | ActionClass::Networked)
            && !self.chat.person.is_owner();
        let title = self.task.map_or("", |task| &task.title);
        let runs_own_files = action.class.is_command()
            && action.class != ActionClass::Sandboxed
            && self.has_written(tx, call).await?;
        let attempt = GateRequest {
            runs_own_files,
            call,
            after,
            action,
            hints,
            title,
            why: text::clip(&why, 1_000).into(),
            member: is_for_owners.then(|| self.chat.person.name.clone()),
        };
        Ok(match gate::pass(tx, &asker, &policy, attempt).await? {
            GateOutcome::Open => self
                .run
                .expose(tx, shows)
                .await
                .map(|()| Admission::Go(offer.effect()))?,
            GateOutcome::Asked(_) if self.task.is_some() => Admission::Wait,
            GateOutcome::Asked(_) => Admission::Answer(msg!("gate-queued").to_string()),
            refused => refusal(refused),
        })
    }

    /// Whether the workspace may hold anything that does not come from this very command.
    async fn has_written(&self, conn: &mut Conn, command: &ToolCall) -> Result<bool> {
        for run in self.run.family_runs(conn).await? {
            let steps: Vec<Step> = run
                .steps(conn)
                .await?
                .into_iter()
                .map(|entry| entry.body.0)
                .collect();
            let mut others =
                Step::all_calls(&steps).filter(|(call, _)| call.arguments != command.arguments);
            let has_changed =
                others.any(|(call, result)| result.is_some() && self.commitment(call).is_some());
            if has_changed || !RunFile::handed_to(conn, run.id).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A chat's instructions hold what the person asked it to remember, which counts once outside
    /// text is there too.
    pub(super) async fn exposure(&self, conn: &mut Conn) -> Result<Exposure> {
        let exposure = self.run.visible_exposure(conn).await?;
        let may_remember = exposure.outside && self.task.is_none() && !self.chat.place.is_group();
        Ok(
            if may_remember && !Memory::all_of(conn, self.chat.person.id).await?.is_empty() {
                Exposure::BOTH
            } else {
                exposure
            },
        )
    }

    /// What a task takes on with these words. They could hand it an address that this run would
    /// have to ask about.
    pub(super) async fn exposure_passed_with(
        &self,
        conn: &mut Conn,
        words: &str,
    ) -> Result<Exposure> {
        let addresses = crate::fetch::addresses_in(words);
        if !addresses.is_empty() {
            let retold = self.run.retold(conn).await?;
            for address in addresses.iter().filter(|address| retold.names(address)) {
                if !self.run.was_given(conn, address, &SOURCES).await? {
                    return Ok(Exposure::BOTH);
                }
            }
        }
        self.exposure(conn).await
    }

    async fn weigh(
        &self,
        conn: &mut Conn,
        call: &ToolCall,
        policy: &Policy,
    ) -> Result<(ToolOffer<'_>, WeighedCall)> {
        let offer = self
            .tool(call)
            .ok_or_else(|| tool::unknown(call, self.offered().map(ToolOffer::spec)))?;
        let fields = tool::fields(call)?;
        let action = Action::routine(call, written(fields));
        let mut weighed = WeighedCall {
            action,
            hints: AgentRiskHints::default(),
            why: String::new(),
            shows: Exposure::BOTH,
        };
        let tool = match offer {
            ToolOffer::Own(tool) => tool,
            ToolOffer::Knowledge(tool) => {
                weighed.shows = Exposure {
                    private: tool.is_read_only(),
                    outside: false,
                };
                weighed.action.target = super::knowledge::subject(call);
                return Ok((offer, weighed));
            }
            ToolOffer::Remote(remote) => {
                weighed.action.class = match remote.is_read_only && policy.trusts(&remote.server) {
                    true if remote.reaches_out
                        && !fields.is_empty()
                        && self.exposure(conn).await? == Exposure::BOTH =>
                    {
                        ActionClass::Leak
                    }
                    true => ActionClass::Routine,
                    false => ActionClass::Remote,
                };
                return Ok((offer, weighed));
            }
        };

        (tool.check)(call)?;
        weighed.shows = (tool.shows)(&call.arguments);
        if let Some(subject) = tool.subject.and_then(|name| fields.get(name)?.as_str()) {
            weighed.action.target = subject.trim().into();
        }
        match tool.risk {
            Risk::Nothing => {}
            Risk::Address => {
                let address = tool::arguments::<FetchUrl>(call)?.address()?;
                let may_carry = self.exposure(conn).await? == Exposure::BOTH
                    || self.run.retold(conn).await?.names(&address);
                if may_carry && !self.run.was_given(conn, &address, &SOURCES).await? {
                    weighed.action.class = ActionClass::Leak;
                }
                weighed.action.target = address.into();
            }
            Risk::Change(changes) => {
                if changes(self, &call.arguments) && !self.is_persons_wish(conn, tool, call).await?
                {
                    (weighed.action.class, weighed.why) =
                        (ActionClass::Change, self.named_by(conn, call).await?);
                }
            }
            Risk::Engine => {
                (weighed.action, weighed.hints) =
                    tool::arguments::<super::permission::Permission>(call)?.weigh(*self)?
            }
            Risk::Command => {
                let command: RunCommand = tool::arguments(call)?;
                (weighed.action, weighed.hints) = command.weigh(*self)?;
                weighed.why = text::escape(&command.why.unwrap_or_default());
                weighed.shows = if weighed.action.class == ActionClass::Sandboxed {
                    Exposure::PRIVATE
                } else {
                    Exposure::BOTH
                };
            }
        }
        Ok((offer, weighed))
    }

    /// Whether a change can only be the person's own: their message asks for it, or no outside text
    /// is in sight and it copies none that was retold.
    async fn is_persons_wish(&self, conn: &mut Conn, tool: &Tool, call: &ToolCall) -> Result<bool> {
        if !matches!(*self.run.origin, RunOrigin::Person) || self.run.exposure(conn).await?.outside
        {
            return Ok(false);
        }
        let content = (tool.content)(&call.arguments);
        let message = OwnWords::of(&self.run.inputs(conn).await?);
        let is_asked_for = match content {
            ChangeContent::Unknown => false,
            ChangeContent::Address(typed) => {
                self.run
                    .was_typed(conn, &crate::fetch::address(typed)?)
                    .await?
            }
            ChangeContent::Fact(fact) => message.dictate(fact),
            ChangeContent::Reminder(_) => message.ask_for_reminder(),
            ChangeContent::Instruction(instruction) => message.ask_for_run(instruction),
            ChangeContent::City(city) => message.contain(city),
        };
        if is_asked_for || self.run.visible_exposure(conn).await?.outside {
            return Ok(is_asked_for);
        }
        // What an earlier answer has retold of a page is still the page's.
        let (ChangeContent::Fact(words)
        | ChangeContent::Reminder(words)
        | ChangeContent::Instruction(words)) = content
        else {
            return Ok(true);
        };
        Ok(!message.are_added_to_from(words, &self.run.retold(conn).await?.answers))
    }

    /// What the id in a call stands for, since a number tells the person nothing.
    async fn named_by(&self, conn: &mut Conn, call: &ToolCall) -> Result<String> {
        let (Some(id), scope) = (call.arguments["id"].as_i64(), self.chat.scope()) else {
            return Ok(String::new());
        };
        let name = match call.name.as_str() {
            "schedule" => Trigger::find(conn, scope, TriggerId(id))
                .await?
                .name(self.chat.language()),
            "manage_task" => Task::find(conn, scope, TaskId(id)).await?.title,
            "memory" => Memory::find(conn, self.chat, MemoryId(id)).await?.text,
            _ => return Ok(String::new()),
        };
        Ok(text::escape(&format!("#{id}: {name}")))
    }
}

fn refusal(outcome: GateOutcome) -> Admission {
    let GateOutcome::Refused(reason) = outcome else {
        unreachable!("only a refusal has a reason")
    };
    Admission::Refuse(reason)
}

/// Arguments as a person reads them, one to a line. Whatever could pass for another line stays
/// JSON.
fn written(fields: &serde_json::Map<String, Value>) -> String {
    let line = |(name, value): (&String, &Value)| match value
        .as_str()
        .filter(|text| !text.contains('\n') && text.trim() == *text)
    {
        Some(text) => format!("{}: {text}", name.escape_debug()),
        None => format!("{}: {value}", name.escape_debug()),
    };
    let given: BTreeMap<_, _> = fields
        .iter()
        .filter(|(_, value)| !value.is_null())
        .collect();
    given.into_iter().map(line).collect::<Vec<_>>().join("\n")
}
