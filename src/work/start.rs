//! Starting a task.

use anyhow::Result;

use super::{Depth, Duty, Kind, News, Section, Starter, Task, goal, route, slots};
use crate::{
    attention::{About, Chat, Post},
    clock::Moment,
    ids::{ComputerId, TaskId, TriggerId},
    run::{Exposure, NewRun, Origin, Run, RunKind, Status, files::File, new_thread},
    store::{Json, Tx},
    team::{Destination, Team},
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
    /// With the slot, unless a person asked for this run.
    Trigger(TriggerId, Option<Moment>),
    /// For the hub's own ends.
    Hub,
}

#[derive(Default)]
pub struct NewTask<'a> {
    pub by: StartedBy<'a>,
    pub goal: &'a str,
    /// The start of the goal when there is none.
    pub title: Option<&'a str>,
    /// What it works on, which the model is given after the goal.
    pub material: &'a str,
    pub duty: Duty,
    /// Of the turn that wrote the goal.
    pub exposure: Exposure,
    /// Given for work that needs no model, which is then only put on record.
    pub result: Option<String>,
    pub depth: Depth,
    pub kind: Kind,
    pub background: bool,
    /// Telegram's id of the request, which the result replies to.
    pub reply_to: Option<i64>,
    /// Where the request itself wants it.
    pub wish: Destination,
    pub files: &'a [File],
}

impl Task {
    pub async fn start(tx: &mut Tx, chat: &Chat, new: NewTask<'_>) -> Result<Task> {
        let goal = new.goal.trim();
        let (starter, section, parent, slot) = match new.by {
            StartedBy::Person => (Starter::Person, Section::Work, None, None),
            StartedBy::Agent { .. } => (Starter::Agent, Section::Work, None, None),
            StartedBy::Task(parent) => (Starter::Task, parent.section, Some(parent), None),
            StartedBy::Trigger(trigger, slot) => {
                let section = if new.duty == Duty::Editor { Section::Channels } else { Section::Schedules };
                (Starter::Trigger, section, None, Some((trigger, slot)))
            }
            StartedBy::Hub => (Starter::Trigger, Section::Digests, None, None),
        };
        let level = parent.map_or(0, |parent| parent.level + 1);
        if goal.is_empty() {
            refuse!("task-empty");
        } else if level > DEEPEST_SUBTASK {
            refuse!("task-too-deep", limit = DEEPEST_SUBTASK);
        } else if starter != Starter::Trigger
            && Task::unfinished_of(tx, chat.person.id).await?.len() as i64 >= MOST_UNFINISHED
        {
            refuse!("task-too-many", limit = MOST_UNFINISHED);
        }

        let root = match parent {
            Some(parent) => Some(parent.run(tx).await?.family()),
            None => None,
        };
        let from = parent.map_or((chat.agent_id, ComputerId::HUB), |parent| (parent.agent_id, parent.computer_id));
        let job = route::Job {
            goal,
            kind: new.kind,
            duty: new.duty,
            is_owners: chat.person.is_owner(),
            wish: new.wish,
            from,
        };
        let (agent, computer, route) = job.place(&Team::load(tx).await?);
        let run = NewRun {
            root,
            agent,
            computer,
            lane: route.lane(computer),
            kind: RunKind::Task,
            chat: chat.id,
            thread: new_thread(tx).await?,
            origin: Origin::Work,
            reply_to: new.reply_to,
            calls: new.depth.calls(),
            input: format!(
                "[{}]\n{goal}\n\n{}{}",
                tx.now.stamp(chat.person.zone),
                new.material,
                File::in_workspace(new.files)
            )
            .trim_end()
            .into(),
            exposure: Exposure {
                outside: new.exposure.outside || !new.material.is_empty() || !new.files.is_empty(),
                private: new.exposure.private,
            },
            start: false,
        };
        let run = Run::create(tx, run).await?;
        for file in new.files {
            file.hand_to(tx, run.id).await?;
        }
        if new.result.is_some() {
            run.set(tx, Status::Done).await?;
        }
        let background =
            new.background || starter == Starter::Trigger || parent.is_some_and(|parent| parent.background);
        let title = text::line(new.title.filter(|title| !title.trim().is_empty()).unwrap_or(goal), LONGEST_TITLE);
        let insert = sql!(
            "INSERT INTO tasks (run_id, person_id, parent_id, root_id, trigger_id, slot_at, level, starter, section,
                 title, goal, searched, depth, kind, background, second_try, created_at, duty, last_turn, news, undigested, project_id, route)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23) RETURNING id",
            run.id,
            chat.person.id,
            parent.map(|parent| parent.id),
            parent.map(|parent| parent.root_id.unwrap_or(parent.id)),
            slot.map(|(trigger, _)| trigger),
            slot.and_then(|(_, at)| at),
            level,
            starter,
            section,
            title,
            goal,
            text::fold(&format!("{title} {goal}")),
            new.depth,
            new.kind,
            background,
            matches!(new.by, StartedBy::Agent { second_try: true }), tx.now, new.duty, goal::TURNS, new.result.map(News::Result).map(Json), background && parent.is_none() && matches!(new.duty, Duty::Work | Duty::Check), parent.map_or(chat.project_id, |parent| parent.project_id), Json(route)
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

impl Task {
    /// Names it after the corrected wording of its request.
    pub async fn retitle(&self, tx: &mut Tx, request: &str) -> Result<()> {
        let searched = text::fold(&format!("{request} {}", self.goal));
        let update = "UPDATE tasks SET title = $2, searched = $3 WHERE id = $1";
        sql!(update, self.id, text::line(request, LONGEST_TITLE), searched).run(tx).await.map(drop)
    }
}
