//! The `schedule` tool: creating reminders and scheduled runs, and managing any trigger.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    CallEvidence, Caller, ChangeContent, ChangeTarget, Commitment, Record, Resume, Risk, Tool,
    ToolSubject, required, route_args::RouteArgs,
};
use crate::{
    run::{Exposure, ToolOutcome},
    store::{Json, Tx, ids::TriggerId},
    team::Destination,
    triggers::{
        JobPurpose, Schedule, Trigger, TriggerForm, TriggerKind, TriggerSource, TriggerState,
    },
};

/// Create a reminder (its text is delivered as it is) or a run (a task does the text and reports). Every
/// other action also works on watches, webhooks, channels and the day review.
#[derive(Deserialize, JsonSchema)]
pub struct ScheduleTool {
    action: ScheduleAction,
    /// From `status`. Not for create.
    id: Option<i64>,
    /// The person's local time: "2027-05-16 09:00", "in 20 minutes", "on weekdays at 08:30", or five-field cron.
    when: Option<String>,
    /// For a watch, its new condition. For a channel, its topic or all of its sources.
    text: Option<String>,
    kind: Option<ScheduleKind>,
    /// Of a run: its results wait for the person to accept them.
    reviewed: Option<bool>,
    agent: Option<String>,
    computer: Option<String>,
    skill: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ScheduleAction {
    Create,
    Change,
    Pause,
    Resume,
    Delete,
    RunNow,
    History,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ScheduleKind {
    Reminder,
    Run,
}

impl Tool for ScheduleTool {
    const NAME: &str = "schedule";
    const SUBJECT: ToolSubject = ToolSubject::None;
    const RESUME: Resume<Self> = Resume::COMMIT_WITH_STEP;
    const EVIDENCE: Option<CallEvidence> = Some(CallEvidence::Reminder);

    fn is_offered(caller: &Caller) -> bool {
        caller.is_chat()
    }

    fn risk(self, _: &Caller) -> Result<Risk> {
        let content = match (self.action, self.text) {
            (ScheduleAction::History, _) => return Ok(Risk::ReadOnly),
            (ScheduleAction::Create, Some(text)) => match self.kind {
                Some(ScheduleKind::Reminder) | None => ChangeContent::Reminder(text),
                Some(ScheduleKind::Run) => ChangeContent::Instruction(text),
            },
            _ => ChangeContent::Unknown,
        };
        let target = self.id.map(|id| ChangeTarget::Trigger(TriggerId(id)));
        Ok(Risk::Change { content, target })
    }

    /// A trigger's history quotes what it has read.
    fn shows(&self, _: &Caller) -> Exposure {
        if matches!(self.action, ScheduleAction::History) {
            Exposure::OUTSIDE
        } else {
            Exposure::NONE
        }
    }
}

impl Record for ScheduleTool {
    const COMMITMENT: Commitment = Commitment::FollowUp;

    async fn record(mut self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let chat = caller.chat;
        let (schedule, guess) = caller.read_schedule(tx, self.when.take())?.unzip();
        let mut trigger = match self.action {
            ScheduleAction::Create => self.create(caller, tx, schedule.clone()).await?,
            _ => Trigger::find(tx, chat.scope(), TriggerId(required(self.id, "id")?)).await?,
        };
        let mut undo = trigger.undo_state_button();
        match self.action {
            ScheduleAction::Create => undo = None,
            ScheduleAction::Pause => trigger.set_state(tx, TriggerState::Off).await?,
            ScheduleAction::Resume => trigger.set_state(tx, TriggerState::On).await?,
            ScheduleAction::Delete => trigger.set_state(tx, TriggerState::Deleted).await?,
            ScheduleAction::Change => {
                undo = Some(trigger.undo_edit_button());
                change(tx, &mut trigger, self.text.take(), schedule).await?;
            }
            ScheduleAction::RunNow => {
                trigger.run_now(tx, chat, JobPurpose::Now).await?;
                return Ok(ToolOutcome::Result(
                    "It is running, and the person gets its result.".into(),
                ));
            }
            ScheduleAction::History => {
                let history = trigger.summary_with_history(tx, &chat.person).await?;
                return Ok(ToolOutcome::Result(history));
            }
        }
        let is_edit = matches!(self.action, ScheduleAction::Create | ScheduleAction::Change);
        if is_edit && trigger.kind == TriggerKind::Run {
            self.set_run_options(caller, tx, &mut trigger).await?;
        }
        let receipt = trigger.confirm(tx, chat, guess.flatten(), undo).await?;
        if let Some(receipt) = receipt {
            chat.send(tx, receipt).await?;
        }
        Ok(caller.trigger_result(tx, &trigger))
    }
}

impl ScheduleTool {
    async fn create(
        &self,
        caller: Caller<'_>,
        tx: &mut Tx,
        schedule: Option<Schedule>,
    ) -> Result<Trigger> {
        let kind = match self.kind {
            Some(ScheduleKind::Run) => TriggerKind::Run,
            Some(ScheduleKind::Reminder) | None => TriggerKind::Reminder,
        };
        let text = required(self.text.as_ref(), "text")?;
        let form = TriggerForm::new(text, required(schedule, "when")?);
        Trigger::create(tx, caller.chat, kind, form).await
    }

    /// Sets where a scheduled run goes and whether it is reviewed. What is not given stays.
    async fn set_run_options(
        self,
        caller: Caller<'_>,
        tx: &mut Tx,
        trigger: &mut Trigger,
    ) -> Result<()> {
        let route = RouteArgs {
            agent: self.agent,
            computer: self.computer,
            engine: None,
            skill: self.skill,
        };
        let new = route.resolve(caller, tx).await?;
        let old = trigger.destination.0.clone();
        trigger.destination = Json(Destination {
            agent: new.agent.or(old.agent),
            computer: new.computer.or(old.computer),
            skill: new.skill.or(old.skill),
            ..old
        });
        trigger.reviewed = self.reviewed.unwrap_or(trigger.reviewed);
        trigger.save(tx).await?;
        Ok(())
    }
}

/// Gives a trigger a new text or schedule. One with a source reads the text in its own way.
async fn change(
    tx: &mut Tx,
    trigger: &mut Trigger,
    text: Option<String>,
    schedule: Option<Schedule>,
) -> Result<()> {
    let mut form = trigger.form();
    match text {
        Some(words) if form.source != TriggerSource::None => {
            trigger.edit(tx, &words).await?;
            form = trigger.form();
        }
        Some(text) => form.text = text,
        None => {}
    }
    if let Some(schedule) = schedule {
        form.schedule = schedule;
    }
    trigger.apply_form(tx, form).await?;
    Ok(())
}
