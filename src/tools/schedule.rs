use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Caller, needed, tool::Record};
use crate::{
    ids::TriggerId,
    run::Outcome,
    store::Tx,
    triggers::{
        Kind, State, Trigger,
        phrase::{self, Doubt, Now},
    },
};

/// Create or change a reminder (its text is delivered as it is) or a run (a task does the text and reports).
#[derive(Deserialize, JsonSchema)]
pub struct Schedule {
    action: Action,
    /// For every action but create.
    id: Option<i64>,
    /// The person's local time: "2027-05-16 09:00", "in 20 minutes", "on weekdays at 08:30", or five-field cron.
    when: Option<String>,
    text: Option<String>,
    #[serde(default)]
    kind: Kind,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Change,
    Pause,
    Resume,
    Delete,
}

impl Record for Schedule {
    async fn record(self, caller: Caller<'_>, tx: &mut Tx) -> Result<Outcome> {
        caller.must_be_own_words()?;
        let (chat, now) = (caller.chat, Now { moment: tx.now, zone: caller.chat.person.zone });
        let when = self.when.map(|when| phrase::read_when(&when, now).unwrap_or(Err(Doubt::Unclear))).transpose();
        let (schedule, guess) = when.map_err(|doubt| doubt.question(tx.now, &chat.person))?.unzip();

        let (trigger, undo) = if let Action::Create = self.action {
            (Trigger::create(tx, chat, self.kind, &needed(self.text, "text")?, needed(schedule, "when")?).await?, None)
        } else {
            let mut trigger = Trigger::find(tx, chat.scope(), TriggerId(needed(self.id, "id")?)).await?;
            let undo = match self.action {
                Action::Change => Some(trigger.restorer()),
                _ => trigger.switch_back(),
            };
            match self.action {
                Action::Pause => trigger.set_state(tx, State::Off).await?,
                Action::Resume => trigger.set_state(tx, State::On).await?,
                Action::Delete => trigger.set_state(tx, State::Deleted).await?,
                Action::Create | Action::Change => trigger.edit(tx, self.text, schedule).await?,
            }
            (trigger, undo)
        };
        chat.send(tx, trigger.receipt(tx.now, &chat.person, guess.flatten(), undo)).await?;
        Ok(Outcome::Result(json!({ "id": trigger.id, "stored": trigger.summary(tx.now, &chat.person) }).to_string()))
    }
}
