use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Caller, needed,
    tool::{ChangeContent, Record},
};
use crate::{
    run::ToolOutcome,
    store::{Json, Tx, ids::TriggerId},
    team::Destination,
    triggers::{self, JobPurpose, Trigger, TriggerForm, TriggerSource, TriggerState},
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

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ScheduleKind {
    Reminder,
    Run,
}

pub fn content(arguments: &serde_json::Value) -> ChangeContent<'_> {
    let text = arguments["text"]
        .as_str()
        .filter(|_| arguments["action"] == "create");
    text.map_or(
        ChangeContent::Unknown,
        if arguments["kind"] == "reminder" {
            ChangeContent::Reminder
        } else {
            ChangeContent::Instruction
        },
    )
}

impl Record for ScheduleTool {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<ToolOutcome> {
        let chat = caller.chat;
        let (schedule, guess) = caller.when(tx, self.when)?.unzip();
        let mut trigger = match self.action {
            ScheduleAction::Create => {
                let kind = if self.kind == Some(ScheduleKind::Run) {
                    triggers::TriggerKind::Run
                } else {
                    triggers::TriggerKind::Reminder
                };
                let form = TriggerForm::new(
                    needed(self.text.as_ref(), "text")?,
                    needed(schedule.clone(), "when")?,
                );
                Trigger::create(tx, chat, kind, form).await?
            }
            _ => Trigger::find(tx, chat.scope(), TriggerId(needed(self.id, "id")?)).await?,
        };
        let mut undo = trigger.switch_back();
        match self.action {
            ScheduleAction::Create => undo = None,
            ScheduleAction::Pause => trigger.set_state(tx, TriggerState::Off).await?,
            ScheduleAction::Resume => trigger.set_state(tx, TriggerState::On).await?,
            ScheduleAction::Delete => trigger.set_state(tx, TriggerState::Deleted).await?,
            ScheduleAction::Change => {
                undo = Some(trigger.restorer());
                let mut form = trigger.form();
                match self.text {
                    Some(words) if form.source != TriggerSource::None => {
                        form = trigger.edit(tx, &words).await.map(|_| trigger.form())?
                    }
                    text => form.text = text.unwrap_or(form.text),
                }
                trigger
                    .reshape(
                        tx,
                        TriggerForm {
                            schedule: schedule.unwrap_or(form.schedule.clone()),
                            ..form
                        },
                    )
                    .await?;
            }
            ScheduleAction::RunNow => {
                trigger.run_now(tx, chat, JobPurpose::Now).await?;
                return Ok(ToolOutcome::Result(
                    "It is running, and the person gets its result.".into(),
                ));
            }
            ScheduleAction::History => {
                return Ok(ToolOutcome::Result(
                    trigger.account(tx, &chat.person).await?,
                ));
            }
        }
        if trigger.kind == triggers::TriggerKind::Run
            && matches!(self.action, ScheduleAction::Create | ScheduleAction::Change)
        {
            let to = super::route_args::RouteArgs {
                agent: self.agent,
                computer: self.computer,
                engine: None,
                skill: self.skill,
            }
            .resolve(caller, tx)
            .await?;
            let was = trigger.destination.0;
            trigger.destination = Json(Destination {
                agent: to.agent.or(was.agent),
                computer: to.computer.or(was.computer),
                skill: to.skill.or(was.skill),
                ..was
            });
            trigger.reviewed = self.reviewed.unwrap_or(trigger.reviewed);
            trigger.save(tx).await?;
        }
        if let Some(receipt) = trigger.confirm(tx, chat, guess.flatten(), undo).await? {
            chat.send(tx, receipt).await?;
        }
        Ok(caller.stored(tx, &trigger))
    }
}
