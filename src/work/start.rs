//! Starting a task.

use anyhow::Result;

use super::{
    Depth, DigestSection, Starter, Task, TaskKind, TaskNews, TaskPurpose, goal, route, slots,
};
use crate::{
    attention::{Chat, MessageSubject, NewMessage},
    run::{Exposure, Run, RunKind, RunOrigin, RunSpec, RunStatus, files::RunFile, new_thread},
    store::{
        Json, Tx,
        ids::{ComputerId, TaskId, TriggerId},
    },
    team::{Destination, Team},
    text,
    time::clock::Timestamp,
};

const MAX_SUBTASK: i64 = 3;
/// For one person.
const MAX_UNFINISHED: i64 = 200;
const MAX_TITLE: usize = 60;

#[derive(Default)]
pub enum StartedBy<'a> {
    #[default]
    Person,
    Agent {
        second_try: bool,
    },
    Task(&'a Task),
    /// With the slot, unless a person asked for this run.
    Trigger(TriggerId, Option<Timestamp>),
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
    pub purpose: TaskPurpose,
    /// Of the turn that wrote the goal.
    pub exposure: Exposure,
    /// Given for work that needs no model, which is then only put on record.
    pub result: Option<String>,
    pub depth: Depth,
    pub kind: TaskKind,
    pub background: bool,
    /// Telegram's id of the request, which the result replies to.
    pub reply_to: Option<i64>,
    /// Where the request itself wants it.
    pub route_args: Destination,
    pub files: &'a [RunFile],
}

impl Task {
    pub async fn start(tx: &mut Tx, chat: &Chat, new: NewTask<'_>) -> Result<Task> {
        let goal = new.goal.trim();
        let (starter, section, parent, slot) = match new.by {
            StartedBy::Person => (Starter::Person, DigestSection::Work, None, None),
            StartedBy::Agent { .. } => (Starter::Agent, DigestSection::Work, None, None),
            StartedBy::Task(parent) => (Starter::Task, parent.section, Some(parent), None),
            StartedBy::Trigger(trigger, slot) => {
                let section = if new.purpose == TaskPurpose::Editor {
                    DigestSection::Channels
                } else {
                    DigestSection::Schedules
                };
                (Starter::Trigger, section, None, Some((trigger, slot)))
            }
            StartedBy::Hub => (Starter::Trigger, DigestSection::Digests, None, None),
        };
        let level = parent.map_or(0, |parent| parent.level + 1);
        if goal.is_empty() {
            refuse!("task-empty");
        } else if level > MAX_SUBTASK {
            refuse!("task-too-deep", limit = MAX_SUBTASK);
        } else if starter != Starter::Trigger
            && Task::unfinished_of(tx, chat.person.id).await?.len() as i64 >= MAX_UNFINISHED
        {
            refuse!("task-too-many", limit = MAX_UNFINISHED);
        }

        let root = match parent {
            Some(parent) => Some(parent.run(tx).await?.family()),
            None => None,
        };
        let from = parent.map_or((chat.agent_id, ComputerId::HUB), |parent| {
            (parent.agent_id, parent.computer_id)
        });
        let job = route::RouteRequest {
            goal,
            kind: new.kind,
            purpose: new.purpose,
            is_owners: chat.person.is_owner(),
            route_args: new.route_args,
            from,
        };
        let (agent, computer, route) = job.place(&Team::load(tx).await?);
        let run = RunSpec {
            root,
            agent,
            computer,
            lane: route.lane(computer),
            kind: RunKind::Task,
            chat: chat.id,
            thread: new_thread(tx).await?,
            origin: RunOrigin::Work,
            reply_to: new.reply_to,
            calls: new.depth.calls(),
            input: format!(
                "[{}]\n{goal}\n\n{}{}",
                tx.now.stamp(chat.person.zone),
                new.material,
                RunFile::in_workspace(new.files)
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
            run.set(tx, RunStatus::Done).await?;
        }
        let background = new.background
            || starter == Starter::Trigger
            || parent.is_some_and(|parent| parent.background);
        let title = text::line(
            new.title
                .filter(|title| !title.trim().is_empty())
                .unwrap_or(goal),
            MAX_TITLE,
        );
        let insert = sql!(
            "INSERT INTO tasks (run_id, person_id, parent_id, root_id, trigger_id, slot_at, level,
             starter, section, title, goal, searched, depth, kind, background, second_try,
             created_at, purpose, last_turn, news, undigested, project_id, route)
             VALUES ($run_id, $person_id, $parent_id, $root_id, $trigger_id, $slot_at, $level,
             $starter, $section, $title, $goal, $searched, $depth, $kind, $background,
             $second_try, $now, $purpose, $last_turn, $news, $undigested, $project_id, $route)
             RETURNING id",
            run_id = run.id,
            person_id = chat.person.id,
            parent_id = parent.map(|parent| parent.id),
            root_id = parent.map(|parent| parent.root_id.unwrap_or(parent.id)),
            trigger_id = slot.map(|(trigger, _)| trigger),
            slot_at = slot.and_then(|(_, at)| at),
            level = level,
            starter = starter,
            section = section,
            title = title,
            goal = goal,
            searched = text::fold(&format!("{title} {goal}")),
            depth = new.depth,
            kind = new.kind,
            background = background,
            second_try = matches!(new.by, StartedBy::Agent { second_try: true }),
            now = tx.now,
            purpose = new.purpose,
            last_turn = goal::TURNS,
            news = new.result.map(TaskNews::Result).map(Json),
            undigested = background
                && parent.is_none()
                && matches!(new.purpose, TaskPurpose::Work | TaskPurpose::Check),
            project_id = parent.map_or(chat.project_id, |parent| parent.project_id),
            route = Json(route)
        );
        let id: TaskId = insert.value(tx).await?;
        slots::fill(tx).await?;

        // A subtask shows in its parent's line, and a scheduled run speaks only when it has its
        // report.
        let task = Task::load(tx, id).await?;
        if matches!(starter, Starter::Person | Starter::Agent) {
            let line = chat
                .send(
                    tx,
                    NewMessage::about(task.line(chat.language()), MessageSubject::Task(id)),
                )
                .await?;
            sql!("UPDATE tasks SET line_id = $2 WHERE id = $1", id, line)
                .run(tx)
                .await?;
        }
        Ok(task)
    }
}

impl Task {
    /// Names it after the corrected wording of its request.
    pub async fn retitle(&self, tx: &mut Tx, request: &str) -> Result<()> {
        let searched = text::fold(&format!("{request} {}", self.goal));
        const UPDATE: &str = "UPDATE tasks SET title = $2, searched = $3 WHERE id = $1";
        sql!(UPDATE, self.id, text::line(request, MAX_TITLE), searched)
            .run(tx)
            .await
            .map(drop)
    }
}
