//! A goal is a task that goes on turn after turn, until it says that it is reached. A chat has one.

use anyhow::Result;

use super::{NewTask, Task, TaskNews, TaskPurpose, slots};
use crate::{
    attention::Chat,
    run::{RunFailure, RunStop},
    store::{Conn, Tx, ids::ChatId},
    team::Person,
};

/// How many turns a goal takes before it pauses.
pub const TURNS: i64 = 20;

/// The chat's goal, unless it is reached or cleared.
pub async fn of(conn: &mut Conn, chat: ChatId) -> Result<Option<Task>> {
    const SELECT: &str = select_tasks!(
        "WHERE ",
        unfinished!(),
        " AND runs.kind = 'task' AND chat_id = $1 AND purpose = 'goal'"
    );
    sql!(SELECT, chat).optional(conn).await
}

/// Sets the chat's goal, and cancels any other.
pub async fn set(tx: &mut Tx, chat: &Chat, aim: &str, reply_to: Option<i64>) -> Result<Task> {
    if let Some(old) = of(tx, chat.id).await? {
        old.cancel(tx).await?;
    }
    let new = NewTask {
        goal: aim,
        purpose: TaskPurpose::Goal,
        reply_to,
        ..NewTask::default()
    };
    Task::start(tx, chat, new).await
}

impl Task {
    /// Stops the step in flight, and its subtasks.
    pub async fn pause(&self, tx: &mut Tx) -> Result<()> {
        if self.status.is_finished() {
            refuse!("task-over", id = self.id);
        }
        self.run(tx).await?.pause(tx).await?;
        self.cancel_subtasks(tx).await?;
        self.set_activity(tx, None).await?;
        slots::fill(tx).await
    }

    /// Queues the next turn. After the last one, or a failure, it pauses and has news of that.
    pub(super) async fn end_turn(&self, tx: &mut Tx, stop: RunStop) -> Result<Option<TaskNews>> {
        let language = Person::load(tx, self.person_id).await?.language;
        let (may_go_on, words) = match stop {
            RunStop::Answered(progress) => (true, progress),
            RunStop::Failed(failure) => (
                matches!(failure, RunFailure::OutOfSteps),
                failure.explain().markdown(language),
            ),
            RunStop::Finished(_) | RunStop::Parked => return Ok(None),
        };
        let run = self.run(tx).await?;
        if !may_go_on || self.turn >= self.last_turn {
            run.pause(tx).await?;
            return Ok(Some(TaskNews::Paused(words)));
        }
        sql!("UPDATE tasks SET turn = turn + 1 WHERE id = $1", self.id)
            .run(tx)
            .await?;
        let input = format!(
            "[Turn {} of {}. Go on towards the goal.]",
            self.turn + 1,
            self.last_turn
        );
        run.reopen(tx, input, self.depth.calls()).await?;
        Ok(None)
    }

    /// Makes this the chat's goal again, with a fresh allowance of turns.
    pub(super) async fn renew_goal(&self, tx: &mut Tx) -> Result<()> {
        let current = of(tx, self.chat_id).await?;
        if let Some(other) = current.filter(|other| other.id != self.id) {
            other.cancel(tx).await?;
        }
        sql!(
            "UPDATE tasks SET turn = turn + 1, last_turn = turn + $2 WHERE id = $1",
            self.id,
            TURNS
        )
        .run(tx)
        .await
        .map(drop)
    }
}
