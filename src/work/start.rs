//! Starting a task.

use anyhow::Result;
use futures::future::BoxFuture;

use super::{
    Depth, Starter, Task, TaskKind, TaskNews, TaskPurpose, TaskSection, goal,
    route::{RouteRequest, TaskRoute},
    slots,
};
use crate::{
    attention::{Chat, MessageSubject, NewMessage},
    run::{Exposure, Run, RunKind, RunOrigin, RunSpec, RunStatus, files::RunFile, new_thread},
    store::{
        Json, Tx,
        ids::{ComputerId, RunId, TaskId, TriggerId},
    },
    team::{Destination, Team},
    text,
    time::clock::Timestamp,
};

/// How many tasks can stand above one.
const MAX_LEVEL: i64 = 3;
/// The most unfinished tasks that one person can have.
/// For one person, or twice the slots where that is more.
const MAX_UNFINISHED: i64 = 200;
const MAX_TITLE: usize = 60;

/// Who or what starts a task.
#[derive(Default)]
pub enum StartedBy<'a> {
    #[default]
    Person,
    Agent {
        second_try: bool,
    },
    Task(&'a Task),
    /// A trigger, with its slot unless a person asked for this run.
    Trigger(TriggerId, Option<Timestamp>),
    /// The hub, for its own ends.
    Hub,
}

/// A task that is about to be started.
#[derive(Default)]
pub struct NewTask<'a> {
    pub by: StartedBy<'a>,
    pub goal: &'a str,
    /// Without a title, the task is named by the start of its goal.
    pub title: Option<&'a str>,
    /// What it works on, which the model is given after the goal.
    pub material: &'a str,
    pub purpose: TaskPurpose,
    /// What the turn that wrote the goal had read.
    pub exposure: Exposure,
    /// The result of work that needs no model, which is then only put on record.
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

impl<'a> StartedBy<'a> {
    fn starter(&self) -> Starter {
        match self {
            StartedBy::Person => Starter::Person,
            StartedBy::Agent { .. } => Starter::Agent,
            StartedBy::Task(_) => Starter::Task,
            StartedBy::Trigger(..) | StartedBy::Hub => Starter::Trigger,
        }
    }

    fn parent(&self) -> Option<&'a Task> {
        if let StartedBy::Task(parent) = self {
            Some(parent)
        } else {
            None
        }
    }

    /// The trigger that starts the task, and its slot.
    fn firing(&self) -> Option<(TriggerId, Option<Timestamp>)> {
        if let StartedBy::Trigger(trigger, slot) = self {
            Some((*trigger, *slot))
        } else {
            None
        }
    }
}

impl NewTask<'_> {
    fn section(&self) -> TaskSection {
        match self.by {
            StartedBy::Person | StartedBy::Agent { .. } => TaskSection::Work,
            StartedBy::Task(parent) => parent.section,
            StartedBy::Trigger(..) if self.purpose == TaskPurpose::Editor => TaskSection::Channels,
            StartedBy::Trigger(..) => TaskSection::Schedules,
            StartedBy::Hub => TaskSection::Digests,
        }
    }

    fn level(&self) -> i64 {
        self.by.parent().map_or(0, |parent| parent.level + 1)
    }

    async fn must_be_within_limits(&self, tx: &mut Tx, chat: &Chat) -> Result<()> {
        if self.goal.is_empty() {
            refuse!("task-empty");
        }
        if self.level() > MAX_LEVEL {
            refuse!("task-too-deep", limit = MAX_LEVEL);
        }
        if self.by.starter() != Starter::Trigger {
            let unfinished = Task::unfinished_of(tx, chat.person.id).await?;
            let limit = MAX_UNFINISHED.max(slots::count(tx).await? * 2);
            if unfinished.len() as i64 >= limit {
                refuse!("task-too-many", limit = limit);
            }
        }
        Ok(())
    }

    /// Routes the task, and creates its run in the queue.
    async fn create_run(&self, tx: &mut Tx, chat: &Chat) -> Result<(Run, TaskRoute)> {
        let (root, from) = match self.by.parent() {
            Some(parent) => {
                let root = parent.run(tx).await?.family();
                (Some(root), (parent.agent_id, parent.computer_id))
            }
            None => (None, (chat.agent_id, ComputerId::HUB)),
        };
        let request = RouteRequest {
            goal: self.goal,
            kind: self.kind,
            purpose: self.purpose,
            is_owners: chat.person.is_owner(),
            route_args: self.route_args.clone(),
            from,
        };
        let (agent, computer, route) = request.route(&Team::load(tx).await?);
        let time = tx.now.for_model(chat.person.zone);
        let files = RunFile::in_workspace(self.files);
        let input = format!("[{time}]\n{}\n\n{}{files}", self.goal, self.material);
        let has_material = !self.material.is_empty() || !self.files.is_empty();
        let spec = RunSpec {
            root,
            agent,
            computer,
            lane: route.lane(computer),
            kind: RunKind::Task,
            chat: chat.id,
            thread: new_thread(tx).await?,
            origin: RunOrigin::Work,
            reply_to: self.reply_to,
            calls: self.depth.calls(),
            input: input.trim_end().into(),
            exposure: Exposure {
                outside: self.exposure.outside || has_material,
                private: self.exposure.private,
            },
            start: false,
        };
        Ok((Run::create(tx, spec).await?, route))
    }

    async fn insert(
        self,
        tx: &mut Tx,
        chat: &Chat,
        run: RunId,
        route: TaskRoute,
    ) -> Result<TaskId> {
        let parent = self.by.parent();
        let firing = self.by.firing();
        let starter = self.by.starter();
        let background = self.background
            || starter == Starter::Trigger
            || parent.is_some_and(|parent| parent.background);
        let is_goal_outside = parent.map_or(
            starter == Starter::Agent && self.exposure.outside,
            |parent| parent.is_goal_outside,
        );
        let title = self.title.filter(|title| !title.trim().is_empty());
        let title = text::line(title.unwrap_or(self.goal), MAX_TITLE);
        let insert = sql!(
            "INSERT INTO tasks (run_id, person_id, parent_id, root_id, trigger_id, slot_at, level,
             starter, section, title, goal, searched, depth, kind, background, second_try,
             created_at, purpose, last_turn, news, undigested, project_id, route, is_goal_outside)
             VALUES ($run_id, $person_id, $parent_id, $root_id, $trigger_id, $slot_at, $level,
             $starter, $section, $title, $goal, $searched, $depth, $kind, $background,
             $second_try, $now, $purpose, $last_turn, $news, $undigested, $project_id, $route, $is_goal_outside)
             RETURNING id",
            run_id = run,
            person_id = chat.person.id,
            parent_id = parent.map(|parent| parent.id),
            root_id = parent.map(|parent| parent.root_id.unwrap_or(parent.id)),
            trigger_id = firing.map(|(trigger, _)| trigger),
            slot_at = firing.and_then(|(_, slot)| slot),
            level = self.level(),
            starter = starter,
            section = self.section(),
            title = title,
            goal = self.goal,
            searched = text::fold(&format!("{title} {}", self.goal)),
            depth = self.depth,
            kind = self.kind,
            background = background,
            second_try = matches!(self.by, StartedBy::Agent { second_try: true }),
            now = tx.now,
            purpose = self.purpose,
            last_turn = goal::TURNS,
            news = self.result.map(TaskNews::Result).map(Json),
            undigested = background && parent.is_none() && self.purpose.is_digested(),
            project_id = parent.map_or(chat.project_id, |parent| parent.project_id),
            route = Json(route),
is_goal_outside = is_goal_outside
        );
        insert.value(tx).await
    }
}

impl Task {
    /// Queues a task, which runs at once if there is a slot.
    pub fn start<'a>(
        tx: &'a mut Tx,
        chat: &'a Chat,
        mut new: NewTask<'a>,
    ) -> BoxFuture<'a, Result<Task>> {
        Box::pin(async move {
            new.goal = new.goal.trim();
            new.must_be_within_limits(tx, chat).await?;
            let (run, route) = new.create_run(tx, chat).await?;
            if let Some((trigger, _)) = new.by.firing() {
                Task::inherit_exposure(tx, trigger, &run).await?;
            }
            for file in new.files {
                file.hand_to(tx, run.id).await?;
            }
            if new.result.is_some() {
                run.set_status(tx, RunStatus::Done).await?;
            }
            let id = new.insert(tx, chat, run.id, route).await?;
            slots::fill(tx).await?;

            // A subtask shows in its parent's line, and a scheduled run speaks only when it has its
            // report.
            let task = Task::load(tx, id).await?;
            if matches!(task.starter, Starter::Person | Starter::Agent) {
                let line =
                    NewMessage::about(task.line(&chat.person, tx.now), MessageSubject::Task(id));
                let line = chat.send(tx, line).await?;
                sql!("UPDATE tasks SET line_id = $2 WHERE id = $1", id, line)
                    .run(tx)
                    .await?;
            }
            Ok(task)
        })
    }

    /// Names the task after the corrected wording of its request.
    pub async fn retitle(&self, tx: &mut Tx, request: &str) -> Result<()> {
        let searched = text::fold(&format!("{request} {}", self.goal));
        const UPDATE: &str = "UPDATE tasks SET title = $2, searched = $3 WHERE id = $1";
        sql!(UPDATE, self.id, text::line(request, MAX_TITLE), searched)
            .run(tx)
            .await
            .map(drop)
    }
}
