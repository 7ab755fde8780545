use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Caller, needed,
    tool::{Content, Record},
};
use crate::{
    ids::TriggerId,
    run::Outcome,
    store::{Json, Tx},
    team::Destination,
    triggers::{self, Form, Purpose, Source, State, Trigger},
};

/// Create a reminder (its text is delivered as it is) or a run (a task does the text and reports). Every
/// other action also works on watches, webhooks, channels and the day review.
#[derive(Deserialize, JsonSchema)]
pub struct Schedule {
    action: Action,
    /// From `status`. Not for create.
    id: Option<i64>,
    /// The person's local time: "2027-05-16 09:00", "in 20 minutes", "on weekdays at 08:30", or five-field cron.
    when: Option<String>,
    /// For a watch, its new condition. For a channel, its topic or all of its sources.
    text: Option<String>,
    kind: Option<Kind>,
    /// Of a run: its results wait for the person to accept them.
    reviewed: Option<bool>,
    agent: Option<String>,
    computer: Option<String>,
    skill: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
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
enum Kind {
    Reminder,
    Run,
}

pub fn content(arguments: &serde_json::Value) -> Content<'_> {
    let text = arguments["text"].as_str().filter(|_| arguments["action"] == "create");
    text.map_or(
        Content::Unknown,
        if arguments["kind"] == "reminder" { Content::Reminder } else { Content::Instruction },
    )
}

impl Record for Schedule {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        let chat = caller.chat;
        let (schedule, guess) = caller.when(tx, self.when)?.unzip();
        let mut trigger = match self.action {
            Action::Create => {
                let kind = if self.kind == Some(Kind::Run) { triggers::Kind::Run } else { triggers::Kind::Reminder };
                let form = Form::new(needed(self.text.as_ref(), "text")?, needed(schedule.clone(), "when")?);
                Trigger::create(tx, chat, kind, form).await?
            }
            _ => Trigger::find(tx, chat.scope(), TriggerId(needed(self.id, "id")?)).await?,
        };
        let mut undo = trigger.switch_back();
        match self.action {
            Action::Create => undo = None,
            Action::Pause => trigger.set_state(tx, State::Off).await?,
            Action::Resume => trigger.set_state(tx, State::On).await?,
            Action::Delete => trigger.set_state(tx, State::Deleted).await?,
            Action::Change => {
                undo = Some(trigger.restorer());
                let mut form = trigger.form();
                match self.text {
                    Some(words) if form.source != Source::None => {
                        form = trigger.edit(tx, &words).await.map(|_| trigger.form())?
                    }
                    text => form.text = text.unwrap_or(form.text),
                }
                trigger.reshape(tx, Form { schedule: schedule.unwrap_or(form.schedule.clone()), ..form }).await?;
            }
            Action::RunNow => {
                trigger.run_now(tx, chat, Purpose::Now).await?;
                return Ok(Outcome::Result("It is running, and the person gets its result.".into()));
            }
            Action::History => return Ok(Outcome::Result(trigger.account(tx, &chat.person).await?)),
        }
        if trigger.kind == triggers::Kind::Run && matches!(self.action, Action::Create | Action::Change) {
            let to = super::wish::Wish { agent: self.agent, computer: self.computer, engine: None, skill: self.skill }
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
