//! A run's row, and the moves between its states.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Step, retry::RetryState};
use crate::{
    attention::NewMessage,
    computer::protocol::JobTicket,
    decisions::Decision,
    engine::ToolCall,
    run::Exposure,
    store::{
        Conn, Job, Json, Lease, Queue, Tx, Wake,
        ids::{AgentId, ChatId, ComputerId, MessageId, ProcessId, RunId, StepId, TaskId, ThreadId},
    },
    time::clock::Timestamp,
};

const SUSPECT_AFTER: i64 = 4;
const SUSPECTS_APART: Duration = Duration::from_secs(3);

/// SQLite uses the index of unfinished runs only for a query that repeats this condition word for
/// word.
macro_rules! unfinished {
    () => {
        "status IN ('queued', 'running', 'waiting')"
    };
}

text_enum! {
    pub enum RunKind { Turn, Task }
}

text_enum! {
    pub enum RunStatus { Queued, Running, Waiting, Done, Failed, Cancelled }
}

text_enum! {
    pub enum RunWait { Answer, Subtask, Model, Restart, Computer, Paused, Decision,
    /// A T3 decision whose time has run out.
    Overdue, Hold, Cap }
}

impl RunStatus {
    pub fn is_finished(self) -> bool {
        matches!(
            self,
            RunStatus::Done | RunStatus::Failed | RunStatus::Cancelled
        )
    }
}

/// What began a run, which decides what it may change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOrigin {
    /// A person's own words.
    Person,
    /// Someone else's words, passed on by a person.
    Forward,
    /// A task has a result or a question. `raw` is delivered if the turn says nothing.
    Report {
        task: TaskId,
        question: bool,
        raw: NewMessage,
    },
    /// A person has approved a call that an earlier turn could not make.
    Approval,
    /// The run is a task.
    Work,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Run {
    pub id: RunId,
    pub kind: RunKind,
    pub chat_id: ChatId,
    pub thread_id: ThreadId,
    pub agent_id: AgentId,
    /// Of a subtask: the run of the task at the top.
    pub root_id: Option<RunId>,
    pub origin: Json<RunOrigin>,
    /// Telegram's id of the request.
    pub reply_to: Option<i64>,
    /// The message in which the answer is growing, where there are no drafts.
    pub draft_id: Option<MessageId>,
    pub status: RunStatus,
    pub lease: i64,
    /// How many times running the hub went down on the current step.
    pub crashes: i64,
    pub calls_left: i64,
    pub created_at: Timestamp,
    /// The process that a task was last given to.
    pub process_id: Option<ProcessId>,
    pub(super) born_exposed: bool,
    pub(super) retry_state: Option<Json<RetryState>>,
    pub(super) session: Option<Json<super::coder::CoderSession>>,
}

pub struct RunSpec {
    pub kind: RunKind,
    pub chat: ChatId,
    pub thread: ThreadId,
    pub agent: AgentId,
    pub computer: ComputerId,
    /// The runs that share an engine on a computer with it.
    pub lane: Option<String>,
    pub root: Option<RunId>,
    pub origin: RunOrigin,
    pub reply_to: Option<i64>,
    /// How many model calls it may make.
    pub calls: i64,
    pub input: String,
    /// What the input was written under, or itself holds.
    pub exposure: Exposure,
    /// Otherwise it is queued.
    pub start: bool,
}

pub async fn new_thread(tx: &mut Tx) -> Result<ThreadId> {
    sql!("INSERT INTO threads DEFAULT VALUES RETURNING id")
        .value(tx)
        .await
}

impl Run {
    pub async fn create(tx: &mut Tx, new: RunSpec) -> Result<Run> {
        let insert = sql!(
            "INSERT INTO runs (kind, chat_id, thread_id, origin, reply_to, status, calls_left,
             lease, created_at, touched_at, root_id,
                read_private, read_outside, born_exposed, agent_id, computer_id, lane, precedence)
             VALUES ($kind, $chat_id, $thread_id, $origin, $reply_to, $status, $calls_left, 1,
             $now, $now, $root_id, $read_private, $read_outside,
             ($read_private AND $read_outside), $agent_id, $computer_id, $lane,
                CASE WHEN $root_id IS NULL THEN coalesce((SELECT max(precedence) FROM runs
                WHERE status = 'queued' AND kind = 'task' AND precedence > 0), 0)
                    ELSE (SELECT precedence FROM runs WHERE id = $root_id) END) RETURNING *",
            kind = new.kind,
            chat_id = new.chat,
            thread_id = new.thread,
            origin = Json(new.origin),
            reply_to = new.reply_to,
            status = if new.start {
                RunStatus::Running
            } else {
                RunStatus::Queued
            },
            calls_left = new.calls,
            now = tx.now,
            root_id = new.root,
            read_private = new.exposure.private,
            read_outside = new.exposure.outside,
            agent_id = new.agent,
            computer_id = new.computer,
            lane = new.lane
        );
        let run: Run = insert.one(tx).await?;
        run.append(tx, Step::Input(new.input)).await?;
        if new.start {
            run.enqueue(tx).await?;
        }
        Ok(run)
    }

    pub async fn load(conn: &mut Conn, id: RunId) -> Result<Run> {
        sql!("SELECT * FROM runs WHERE id = $1", id).one(conn).await
    }

    /// The run that it shares a workspace, a budget and a person's answers with.
    pub fn family(&self) -> RunId {
        self.root_id.unwrap_or(self.id)
    }

    /// Of the job on a computer that this step calls for.
    pub fn ticket(&self, step: StepId) -> JobTicket {
        JobTicket {
            run: self.id,
            born: self.created_at,
            step,
        }
    }

    pub fn leased(&self) -> Lease {
        Lease {
            run: self.id,
            number: self.lease,
        }
    }

    pub fn is_held_by(&self, lease: Lease) -> bool {
        self.status == RunStatus::Running && self.leased() == lease
    }

    /// Gives the run a new lease and a job to go with it. A task goes to the process that its
    /// computer is linked to, or in which its coding engine may be waiting, or else to the least
    /// busy.
    pub async fn start(tx: &mut Tx, id: RunId) -> Result<()> {
        let update = sql!(
            "UPDATE runs SET status = 'running', waits_for = NULL, wake_at = NULL,
             lease = lease + 1, touched_at = $2,
                process_id = CASE WHEN kind = 'task' THEN coalesce(
                    (SELECT process_id FROM computers WHERE computers.id = runs.computer_id),
                    (SELECT id FROM processes WHERE processes.id = runs.process_id
                    AND runs.lane IS NOT NULL),
                    (SELECT id FROM processes ORDER BY (SELECT count(*) FROM runs AS others
                        WHERE others.status = 'running' AND others.process_id = processes.id), id
                        LIMIT 1)) END
             WHERE id = $1 RETURNING *",
            id,
            tx.now
        );
        update.one::<Run>(tx).await?.enqueue(tx).await
    }

    async fn enqueue(&self, tx: &mut Tx) -> Result<()> {
        match (self.kind, self.process_id) {
            (RunKind::Turn, _) => tx.enqueue(Job::Turn(self.leased())).await,
            (RunKind::Task, Some(process)) => {
                tx.enqueue_on(Queue::Own(process), Job::Task(self.leased()))
                    .await
            }
            // No hub is running, and the next one takes it.
            (RunKind::Task, None) => Ok(()),
        }
    }

    /// Moves it to a state in which nothing drives it.
    pub async fn set(&self, tx: &mut Tx, status: RunStatus) -> Result<()> {
        Run::rest(tx, self.id, status, None, None).await
    }

    pub async fn park(&self, tx: &mut Tx, wait: RunWait, until: Option<Timestamp>) -> Result<()> {
        if until.is_some() {
            tx.wake(Wake::Timer);
        }
        Run::rest(tx, self.id, RunStatus::Waiting, Some(wait), until).await
    }

    async fn rest(
        tx: &mut Tx,
        id: RunId,
        status: RunStatus,
        wait: Option<RunWait>,
        until: Option<Timestamp>,
    ) -> Result<()> {
        let update = sql!(
            "UPDATE runs SET status = $status, waits_for = $waits_for, wake_at = $wake_at,
             reserved = 0, ended_at = CASE WHEN kind = 'task' THEN $ended_at END WHERE id = $id",
            id = id,
            status = status,
            waits_for = wait,
            wake_at = until,
            ended_at = status.is_finished().then_some(tx.now)
        );
        update.run(tx).await.map(drop)
    }

    /// Ends it, with the model call or tool in flight.
    pub async fn cancel(&self, tx: &mut Tx) -> Result<()> {
        tx.wake(Wake::Halt(self.leased()));
        Decision::withdraw_all_of(tx, self.id).await?;
        self.set(tx, RunStatus::Cancelled).await
    }

    /// Drops the model call in flight, and has it wait to be started again.
    pub async fn requeue(&self, tx: &mut Tx) -> Result<()> {
        tx.wake(Wake::Halt(self.leased()));
        self.set(tx, RunStatus::Queued).await
    }

    /// Only for a run that nothing is driving, or whose driver is about to lose its lease.
    pub async fn add_input(&self, tx: &mut Tx, input: String) -> Result<()> {
        self.append(tx, Step::Input(input)).await.map(drop)
    }

    /// Says what the model is shown of the latest input once the outside text in it has left the
    /// context.
    pub async fn set_stand_in(&self, tx: &mut Tx, text: &str) -> Result<()> {
        const UPDATE: &str = "UPDATE steps SET stand_in = $3 WHERE id = (SELECT max(id) FROM steps
            WHERE thread_id = $1 AND run_id = $2)";
        sql!(UPDATE, self.thread_id, self.id, Json(text))
            .run(tx)
            .await
            .map(drop)
    }

    /// Holds it, whatever it is doing, until it is reopened.
    pub async fn pause(&self, tx: &mut Tx) -> Result<()> {
        tx.wake(Wake::Halt(self.leased()));
        Decision::withdraw_all_of(tx, self.id).await?;
        self.park(tx, RunWait::Paused, None).await
    }

    /// Stops the step in flight. It goes on from its last one when holds are next looked at.
    pub async fn suspend(&self, tx: &mut Tx) -> Result<()> {
        tx.wake(Wake::Halt(self.leased()));
        self.park(tx, RunWait::Hold, None).await
    }

    /// Queues a finished or paused run again, with something new to go on and a fresh allowance.
    pub async fn reopen(&self, tx: &mut Tx, input: String, calls: i64) -> Result<()> {
        Decision::withdraw_all_of(tx, self.id).await?;
        super::mail::deliver(tx, self).await?;
        self.append(tx, Step::Input(input)).await?;
        sql!(
            "UPDATE runs SET calls_left = $2, crashes = 0, retry_state = NULL WHERE id = $1",
            self.id,
            calls
        )
        .run(tx)
        .await?;
        self.set(tx, RunStatus::Queued).await
    }

    /// Gives a parked run the result of the tool call that it waits on.
    pub async fn resume(&self, tx: &mut Tx, result: String) -> Result<()> {
        self.append(tx, Step::Result(result)).await?;
        self.set(tx, RunStatus::Queued).await
    }

    /// Has a new run begin with this call, as if the model had made it. Returns the step that the
    /// call follows.
    pub async fn dictate(&self, tx: &mut Tx, call: ToolCall) -> Result<StepId> {
        let calls = vec![ToolCall {
            id: format!("call_{}", crate::security::secrets::token()),
            ..call
        }];
        Ok(self
            .append(
                tx,
                Step::Reply(crate::engine::ModelReply {
                    calls,
                    ..Default::default()
                }),
            )
            .await?
            .id)
    }

    /// Starts runs again whose driver is gone, and counts that against the current step of each.
    /// Those that keep being caught in a crash start apart, so that the count falls on its cause.
    pub async fn take_back(tx: &mut Tx, leases: impl Iterator<Item = Lease>) -> Result<()> {
        let mut turn = tx.now;
        for lease in leases {
            let run: Run = sql!(
                "UPDATE runs SET crashes = crashes + 1 WHERE id = $1 RETURNING *",
                lease.run
            )
            .one(tx)
            .await?;
            if run.crashes < SUSPECT_AFTER {
                Run::start(tx, run.id).await?;
            } else {
                turn = turn + SUSPECTS_APART;
                run.park(tx, RunWait::Restart, Some(turn)).await?;
            }
        }
        Ok(())
    }

    /// A shutdown that was asked for is no step's fault.
    pub async fn reset_crash_count(tx: &mut Tx, leases: Vec<Lease>) -> Result<()> {
        for lease in leases {
            sql!("UPDATE runs SET crashes = 0 WHERE id = $1", lease.run)
                .run(tx)
                .await?;
        }
        Ok(())
    }

    pub async fn running(conn: &mut Conn) -> Result<Vec<Lease>> {
        sql!("SELECT id, lease FROM runs WHERE status = 'running'")
            .all(conn)
            .await
    }

    /// The running turns that have committed nothing after `since`.
    pub async fn quiet_turns(conn: &mut Conn, since: Timestamp) -> Result<Vec<Lease>> {
        const SELECT: &str = "SELECT id, lease FROM runs WHERE status = 'running'
            AND kind = 'turn' AND touched_at <= $1";
        sql!(SELECT, since).all(conn).await
    }

    /// The same of one process's tasks.
    pub async fn quiet_tasks(
        conn: &mut Conn,
        process: ProcessId,
        since: Timestamp,
    ) -> Result<Vec<Lease>> {
        const SELECT: &str = "SELECT id, lease FROM runs WHERE status = 'running'
            AND process_id = $1 AND touched_at <= $2";
        sql!(SELECT, process, since).all(conn).await
    }

    /// The running tasks whose process is no more.
    pub async fn orphans(conn: &mut Conn) -> Result<Vec<Lease>> {
        const SELECT: &str = "SELECT id, lease FROM runs WHERE status = 'running'
            AND kind = 'task'
            AND NOT EXISTS (SELECT 1 FROM processes WHERE processes.id = process_id)";
        sql!(SELECT).all(conn).await
    }

    /// Those whose jobs on a computer should go on: all that have not been ended or paused.
    pub async fn with_computers(conn: &mut Conn) -> Result<Vec<RunId>> {
        sql!(concat!(
            "SELECT id FROM runs WHERE ",
            unfinished!(),
            " AND kind = 'task' AND lane IS NOT NULL AND coalesce(waits_for, '') NOT IN ('paused',
             'hold', 'cap')"
        ))
        .column(conn)
        .await
    }

    pub async fn if_due(conn: &mut Conn, id: RunId) -> Result<Option<Run>> {
        sql!(
            "SELECT * FROM runs WHERE id = $1 AND wake_at <= $2",
            id,
            conn.now
        )
        .optional(conn)
        .await
    }

    /// The chat and the last step of a run that is still under this lease. Like the two below, it
    /// does not read the whole row, which may be what is wrong.
    pub async fn held_at(conn: &mut Conn, lease: Lease) -> Result<Option<(ChatId, StepId)>> {
        const SELECT: &str = "SELECT chat_id, coalesce((SELECT max(id) FROM steps
            WHERE thread_id = runs.thread_id AND run_id = runs.id), 0)
            FROM runs WHERE id = $1 AND lease = $2 AND status = 'running'";
        sql!(SELECT, lease.run, lease.number).optional(conn).await
    }

    pub async fn park_failed(tx: &mut Tx, id: RunId, until: Timestamp) -> Result<()> {
        Run::rest(
            tx,
            id,
            RunStatus::Waiting,
            Some(RunWait::Restart),
            Some(until),
        )
        .await
    }

    pub async fn mark_failed(tx: &mut Tx, id: RunId) -> Result<()> {
        Run::rest(tx, id, RunStatus::Failed, None, None).await
    }
}
