//! The database, SQLite or PostgreSQL, behind one small interface. Product code above it is plain SQL.

mod conn;
pub mod facts;
pub mod full_text;
mod line;
mod open;
pub mod queue;
mod seat;
mod sql;
pub mod tables;
mod values;
mod wakes;

use std::sync::{Arc, Weak, atomic::AtomicBool};

use serde::{Deserialize, Serialize};
use sqlx::{PgPool, SqlitePool};
use tokio::sync::{OwnedRwLockReadGuard, RwLock, broadcast};

pub use self::{
    conn::{Conn, Savepoint, Tx},
    line::Priority,
    open::Location,
    seat::{Process, Seat, Standing},
    sql::{Row, Sql, is_outage},
    values::{Json, Param, Parsed, Value},
    wakes::{Wake, Wakes},
};
use crate::{
    clock::Clock,
    ids::{
        AgentId, ChatId, ChoreId, DecisionId, DigestId, ItemId, MessageId, PersonId, PostId, ProcessId, RunId, TaskId,
        TriggerId,
    },
};

#[derive(Clone)]
pub struct Db {
    pools: Pools,
    line: Arc<line::Line>,
    /// The handler of turns, while this process has one.
    turns: Arc<parking_lot::Mutex<Weak<queue::Handler>>>,
    pub clock: Clock,
    /// This process, whether or not it has joined the hub.
    pub process: ProcessId,
    wakes: broadcast::Sender<Wake>,
    has_peers: Arc<AtomicBool>,
    /// One for each kind of [`Act`].
    unbroken: [Arc<RwLock<()>>; 2],
}

#[derive(Clone)]
enum Pools {
    /// One connection writes, so writers queue in the process and never spin on SQLite's lock.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

/// A wake-up call. The rows say what there is to do, so a job is safe to run twice or out of order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    Turn(Lease),
    Task(Lease),
    Report(TaskId),
    /// Reads a watch, collects a channel, reviews the day, or handles a webhook's calls.
    Errand(TriggerId),
    Post(PostId),
    Chore(ChoreId),
    /// Reads a connected document again.
    Refresh(ItemId),
    /// Reads the files that were sent in a chat.
    Parcel(ChatId),
    Topic(ChatId, AgentId),
    /// Stops and restarts the containers that wait for it.
    Containers,
    Fire(TriggerId),
    /// Hands a notice's message to the courier.
    Notice(MessageId),
    Digest(PersonId),
    /// Sends a digest that the assistant has not written in time.
    PlainDigest(DigestId),
    Deadline(DecisionId),
    /// Tells of a proposal that has been left alone.
    Proposal(DecisionId),
    /// Ends a run's wait.
    Resume(RunId),
    /// Handles a Telegram update that has failed before.
    Update(i64),
}

impl Job {
    pub fn kind(self) -> &'static str {
        self.into()
    }

    /// The id of the row that it is about.
    pub fn row(self) -> i64 {
        match self {
            Job::Turn(lease) | Job::Task(lease) => lease.run.0,
            Job::Report(id) => id.0,
            Job::Errand(id) | Job::Fire(id) => id.0,
            Job::Post(id) => id.0,
            Job::Chore(id) => id.0,
            Job::Refresh(id) => id.0,
            Job::Parcel(id) | Job::Topic(id, _) => id.0,
            Job::Notice(id) => id.0,
            Job::Digest(id) => id.0,
            Job::PlainDigest(id) => id.0,
            Job::Deadline(id) | Job::Proposal(id) => id.0,
            Job::Resume(id) => id.0,
            Job::Update(id) => id,
            Job::Containers => 0,
        }
    }

    pub fn queue(self) -> Queue {
        match self {
            Job::Errand(_) | Job::Post(_) | Job::Refresh(_) => Queue::Errands,
            Job::Turn(_)
            | Job::Task(_)
            | Job::Report(_)
            | Job::Chore(_)
            | Job::Parcel(_)
            | Job::Topic(..)
            | Job::Containers => Queue::Chat,
            Job::Fire(_)
            | Job::Notice(_)
            | Job::Digest(_)
            | Job::PlainDigest(_)
            | Job::Deadline(_)
            | Job::Proposal(_)
            | Job::Resume(_)
            | Job::Update(_) => Queue::Timers,
        }
    }

    /// Whether it is the tick that enqueues it, for as long as its row is due.
    pub fn is_timer(self) -> bool {
        self.queue() == Queue::Timers
    }
}

/// The right to drive a run. Every start of the run has a new number, which voids the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::FromRow)]
pub struct Lease {
    #[sqlx(rename = "id")]
    pub run: RunId,
    #[sqlx(rename = "lease")]
    pub number: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Queue {
    /// The leader's: whatever a person in a chat is waiting for.
    Chat,
    /// The leader's: whatever has come due.
    Timers,
    /// Any process takes from it.
    Errands,
    /// One process's tasks.
    Own(ProcessId),
}

impl Queue {
    pub fn name(self) -> String {
        match self {
            Queue::Chat => "chat".into(),
            Queue::Timers => "timers".into(),
            Queue::Errands => "errands".into(),
            Queue::Own(process) => format!("tasks-{process}"),
        }
    }
}

impl Db {
    /// Whether it has since this was last asked.
    pub fn has_written(&self) -> bool {
        self.line.used.swap(false, std::sync::atomic::Ordering::Relaxed)
    }

    /// Why a commit has failed within the last minute, as it does on a disk that is full but can be read.
    pub fn write_failure(&self) -> Option<String> {
        let failure = self.line.failure.lock().clone();
        failure.filter(|(at, _)| at.elapsed() < crate::clock::MINUTE).map(|(_, cause)| cause)
    }

    /// Held from before an act outside until it is recorded, so that a clean stop does not fall between the two.
    /// It is never asked for with a transaction open.
    pub async fn unbroken(&self, act: Act) -> OwnedRwLockReadGuard<()> {
        self.unbroken[act as usize].clone().read_owned().await
    }

    /// Lets no other such act begin, ever. Returns whether those under way were recorded in time.
    pub async fn drain(&self, act: Act, longest: std::time::Duration) -> bool {
        let mut turn = Box::pin(self.unbroken[act as usize].clone().write_owned());
        let held = tokio::time::timeout(longest, &mut turn).await;
        let is_drained = held.is_ok();
        // Dropping either the lock or the place in line for it would let those behind begin.
        std::mem::forget((turn, held));
        is_drained
    }
}

/// What is done outside the database, and then recorded in it.
#[derive(Clone, Copy, Debug)]
pub enum Act {
    Tool,
    /// One to Telegram, or the answer to a webhook's call.
    Message,
}
