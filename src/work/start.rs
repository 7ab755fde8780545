//! Starting a task.

use anyhow::Result;

use super::{Depth, Kind, Section, Starter, Task, slots};
use crate::{
    attention::{About, Chat, Post},
    clock::Moment,
    ids::{TaskId, TriggerId},
    run::{NewRun, Origin, Run, RunKind, new_thread},
    store::Tx,
    text,
};

const DEEPEST_SUBTASK: i64 = 3;
/// For one person.
const MOST_UNFINISHED: i64 = 200;
const LONGEST_TITLE: usize = 60;

#[derive(Default)]
pub enum StartedBy<'a> {
    #[default]
    Person,
    Agent {
        second_try: bool,
    },
    Task(&'a Task),
    Trigger(TriggerId, Moment),
}

#[derive(Default)]
pub struct NewTask<'a> {
    pub by: StartedBy<'a>,
    pub goal: &'a str,
    /// The start of the goal when there is none.
    pub title: Option<&'a str>,
    pub depth: Depth,
    pub kind: Kind,
    pub background: bool,
    /// Telegram's id of the request, which the result replies to.
    pub reply_to: Option<i64>,
}

impl Task {
    pub async fn start(tx: &mut Tx, chat: &Chat, new: NewTask<'_>) -> Result<Task> {
        let goal = new.goal.trim();
        let (starter, section, parent, slot) = match new.by {
            StartedBy::Person => (Starter::Person, Section::Work, None, None),
            StartedBy::Agent { .. } => (Starter::Agent, Section::Work, None, None),
            StartedBy::Task(parent) => (Starter::Task, parent.section, Some(parent), None),
            StartedBy::Trigger(trigger, slot) => (Starter::Trigger, Section::Schedules, None, Some((trigger, slot))),
        };
        let level = parent.map_or(0, |parent| parent.level + 1);
        if goal.is_empty() {
            refuse!("task-empty");
        } else if level > DEEPEST_SUBTASK {
            refuse!("task-too-deep", limit = DEEPEST_SUBTASK);
        } else if slot.is_none() && Task::unfinished_of(tx, chat.person.id).await?.len() as i64 >= MOST_UNFINISHED {
            refuse!("task-too-many", limit = MOST_UNFINISHED);
        }

        let run = NewRun {
            kind: RunKind::Task,
            chat: chat.id,
            thread: new_thread(tx).await?,
            origin: Origin::Work,
            reply_to: new.reply_to,
            calls: new.depth.calls(),
            input: format!("[{}]\n{goal}", tx.now.stamp(chat.person.zone)),
            start: false,
        };
        let run = Run::create(tx, run).await?;
        let title = text::line(new.title.filter(|title| !title.trim().is_empty()).unwrap_or(goal), LONGEST_TITLE);
        let insert = sql!(
            "INSERT INTO tasks (run_id, person_id, parent_id, root_id, trigger_id, slot_at, level, starter, section,
                 title, goal, searched, depth, kind, background, second_try, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17) RETURNING id",
            run.id,
            chat.person.id,
            parent.map(|parent| parent.id),
            parent.map(|parent| parent.root_id.unwrap_or(parent.id)),
            slot.map(|(trigger, _)| trigger),
            slot.map(|(_, at)| at),
            level,
            starter,
            section,
            title,
            goal,
            text::fold(&format!("{title} {goal}")),
            new.depth,
            new.kind,
            new.background || slot.is_some() || parent.is_some_and(|parent| parent.background),
            matches!(new.by, StartedBy::Agent { second_try: true }),
            tx.now
        );
        let id: TaskId = insert.value(tx).await?;
        slots::fill(tx).await?;

        // A subtask shows in its parent's line, and a scheduled run speaks only when it has its report.
        let task = Task::load(tx, id).await?;
        if matches!(starter, Starter::Person | Starter::Agent) {
            let line = chat.send(tx, Post::about(task.line(chat.language()), About::Task(id))).await?;
            sql!("UPDATE tasks SET line_id = $2 WHERE id = $1", id, line).run(tx).await?;
        }
        Ok(task)
    }
}
