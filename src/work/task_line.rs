//! The task line: one message that is edited in place as the task goes.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Task, TaskPurpose};
use crate::{
    attention::{MessageSubject, NewMessage, outbox},
    display::card::{Button, Card},
    run::{RunStatus, RunWait},
    store::{Tx, ids::TaskId},
    team::Person,
    wording::locale::{Arg, Language, Msg},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "line", rename_all = "snake_case")]
pub enum TaskButton {
    /// Sends the task's card.
    Open {
        task: TaskId,
    },
    Cancel {
        task: TaskId,
    },
    Retry {
        task: TaskId,
    },
    Pause {
        task: TaskId,
    },
}

impl Task {
    pub fn line(&self, language: Language) -> Card {
        let about = msg!(
            "task-line",
            who = self.who(),
            id = self.id,
            background = self.background,
            status = self.progress()
        );
        let open = language.button(msg!("button-open"), TaskButton::Open { task: self.id });
        let cancel = language.button(msg!("button-cancel"), TaskButton::Cancel { task: self.id });
        let other = match self.status {
            RunStatus::Done => None,
            RunStatus::Failed | RunStatus::Cancelled => Some(self.retry_button(language)),
            _ => Some(cancel),
        };
        let (heading, about, switch) = match self.purpose {
            TaskPurpose::Goal => {
                let pause =
                    language.button(msg!("button-pause"), TaskButton::Pause { task: self.id });
                let switch = if self.is_paused() {
                    self.retry_button(language)
                } else {
                    pause
                };
                let about = msg!(
                    "goal-line",
                    line = about,
                    turn = msg!("goal-turn", turn = self.turn, last = self.last_turn)
                );
                (
                    msg!("goal-set", title = &self.title),
                    about,
                    Some(switch).filter(|_| !self.status.is_finished()),
                )
            }
            _ => (msg!("task-started", title = &self.title), about, None),
        };
        language
            .receipt(heading)
            .line(about.markdown(language))
            .row([open].into_iter().chain(switch).chain(other))
    }

    pub fn retry_button(&self, language: Language) -> Button {
        let label = if self.is_paused() {
            msg!("button-resume")
        } else {
            msg!("button-retry")
        };
        language.button(label, TaskButton::Retry { task: self.id })
    }

    /// Its state, as an icon and a word.
    pub fn state(&self) -> Msg {
        let state = self.waits_for.map_or(self.status.as_str(), RunWait::as_str);
        msg!("task-state", state = Arg::Raw(state.into()))
    }

    /// Its state or, while it runs, the current step.
    pub fn progress(&self) -> Msg {
        match self
            .activity
            .as_deref()
            .filter(|_| self.status == RunStatus::Running)
        {
            Some(doing) => msg!(
                "task-activity",
                tool = Arg::Raw(doing.tool.clone()),
                subject = &doing.subject
            ),
            None => self.state(),
        }
    }

    /// Rewrites the line from the stored row.
    pub async fn refresh_line(&self, tx: &mut Tx) -> Result<()> {
        let Some(line) = self.line_id else {
            return Ok(());
        };
        let task = Task::load(tx, self.id).await?;
        let card = task.line(Person::load(tx, task.person_id).await?.language);
        outbox::show_progress(
            tx,
            line,
            NewMessage::about(card, MessageSubject::Task(task.id)),
        )
        .await
    }
}
