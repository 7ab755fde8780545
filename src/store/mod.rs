//! The database, SQLite or PostgreSQL, behind one small interface. Product code above it is plain
//! SQL.

pub mod blobs;
mod conn;
pub mod facts;
pub mod full_text;
pub mod ids;
mod open;
pub mod placeholders;
mod process_lock;
pub mod queue;
mod sql;
#[cfg(test)]
mod statements;
pub mod tables;
mod values;
mod wakes;
mod write_queue;

use std::sync::{Arc, Weak, atomic::AtomicBool};

use serde::{Deserialize, Serialize};
use sqlx::{PgPool, SqlitePool};
use tokio::sync::{OwnedRwLockReadGuard, RwLock, broadcast};

#[cfg(test)]
pub use self::statements::Statement;
pub use self::{
    conn::{Conn, Savepoint, Tx},
    open::DbLocation,
    process_lock::{Leadership, Process, ProcessLock},
    sql::{Row, Sql, is_outage},
    values::{Json, Param, ParsedColumn, SqlValue},
    wakes::{Wake, Wakes},
    write_queue::Priority,
};
use crate::{
    store::ids::{
        AgentId, ChatId, DecisionId, DigestId, ItemId, KnowledgeJobId, MessageId, PersonId, PostId,
        ProcessId, RunId, TaskId, TriggerId,
    },
    time::clock::Clock,
};

#[derive(Clone)]
pub struct Db {
    pools: Pools,
    line: Arc<write_queue::WriteQueue>,
    /// The handler of turns, while this process has one.
    turns: Arc<parking_lot::Mutex<Weak<queue::JobHandler>>>,
    pub clock: Clock,
    /// This process, whether or not it has joined the hub.
    pub process: ProcessId,
    wakes: broadcast::Sender<Wake>,
    has_peers: Arc<AtomicBool>,
    /// One for each kind of [`ExternalEffect`].
    shutdown_guard: [Arc<RwLock<()>>; 2],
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
    #[serde(rename = "errand")]
    Trigger(TriggerId),
    Post(PostId),
    /// Searches the knowledge base, connects a document or saves a file, for a person.
    #[serde(rename = "chore")]
    Knowledge(KnowledgeJobId),
    /// Reads a connected document again.
    Refresh(ItemId),
    /// Reads the files that were sent in a chat.
    #[serde(rename = "parcel")]
    PendingMessages(ChatId),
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
            Job::Trigger(id) | Job::Fire(id) => id.0,
            Job::Post(id) => id.0,
            Job::Knowledge(id) => id.0,
            Job::Refresh(id) => id.0,
            Job::PendingMessages(id) | Job::Topic(id, _) => id.0,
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
            Job::Trigger(_) | Job::Post(_) | Job::Refresh(_) => Queue::Shared,
            Job::Turn(_)
            | Job::Task(_)
            | Job::Report(_)
            | Job::Knowledge(_)
            | Job::PendingMessages(_)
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
    #[serde(rename = "Errands")]
    Shared,
    /// One process's tasks.
    Own(ProcessId),
}

impl Queue {
    pub fn name(self) -> String {
        match self {
            Queue::Chat => "chat".into(),
            Queue::Timers => "timers".into(),
            Queue::Shared => "errands".into(),
            Queue::Own(process) => format!("tasks-{process}"),
        }
    }
}

impl Db {
    /// Whether it has since this was last asked.
    pub fn has_written(&self) -> bool {
        self.line
            .used
            .swap(false, std::sync::atomic::Ordering::Relaxed)
    }

    /// Why a commit has failed within the last minute, as it does on a disk that is full but can be
    /// read.
    pub fn write_failure(&self) -> Option<String> {
        let failure = self.line.failure.lock().clone();
        failure
            .filter(|(at, _)| at.elapsed() < crate::time::clock::MINUTE)
            .map(|(_, cause)| cause)
    }

    /// Held from before an act outside until it is recorded, so that a clean stop does not fall
    /// between the two. It is never asked for with a transaction open.
    pub async fn shutdown_guard(&self, act: ExternalEffect) -> OwnedRwLockReadGuard<()> {
        self.shutdown_guard[act as usize].clone().read_owned().await
    }

    /// Lets no other such act begin, ever. Returns whether those under way were recorded in time.
    pub async fn drain(&self, act: ExternalEffect, longest: std::time::Duration) -> bool {
        let mut turn = Box::pin(self.shutdown_guard[act as usize].clone().write_owned());
        let held = tokio::time::timeout(longest, &mut turn).await;
        let is_drained = held.is_ok();
        // Dropping either the lock or the place in line for it would let those behind begin.
        std::mem::forget((turn, held));
        is_drained
    }
}

/// What is done outside the database, and then recorded in it.
#[derive(Clone, Copy, Debug)]
pub enum ExternalEffect {
    Tool,
    /// One to Telegram, or the answer to a webhook's call.
    Message,
}
