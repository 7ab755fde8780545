//! The database, SQLite or PostgreSQL, behind one small interface. Product code above it is plain SQL.

mod conn;
pub mod facts;
pub mod full_text;
mod line;
mod lock;
mod open;
pub mod queue;
mod sql;
mod values;

use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};
use sqlx::{PgPool, SqlitePool};
use tokio::sync::broadcast;

pub use self::{
    conn::{Conn, Tx},
    lock::HubLock,
    open::Location,
    sql::{Row, Sql},
    values::{Json, Param, Parsed, Value},
};
use crate::{
    clock::Clock,
    ids::{AgentId, ChatId, ChoreId, DecisionId, ItemId, PostId, RunId, TaskId, TriggerId},
};

#[derive(Clone)]
pub struct Db {
    pools: Pools,
    line: Arc<line::Line>,
    /// The handler of turns, while this process has one.
    turns: Arc<parking_lot::Mutex<Weak<queue::Handler>>>,
    pub clock: Clock,
    wakes: broadcast::Sender<Wake>,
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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
}

/// The right to drive a run. Every start of the run has a new number, which voids the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, sqlx::FromRow)]
pub struct Lease {
    #[sqlx(rename = "id")]
    pub run: RunId,
    #[sqlx(rename = "lease")]
    pub number: i64,
}

text_enum! {
    pub enum Queue { Chat, Tasks, Errands }
}

impl Job {
    fn queue(self) -> Queue {
        match self {
            Job::Turn(_) => Queue::Chat,
            Job::Task(_) | Job::Report(_) => Queue::Tasks,
            Job::Errand(_)
            | Job::Post(_)
            | Job::Chore(_)
            | Job::Refresh(_)
            | Job::Parcel(_)
            | Job::Topic(..)
            | Job::Containers => Queue::Errands,
        }
    }
}

/// News inside one process. It only hastens: the tick finds the same in the rows within a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wake {
    Queue(Queue),
    /// A chat, by its address, has something to be shown.
    Outbox(i64),
    /// A lease was taken away.
    Halt(Lease),
    /// Something may be due sooner than the tick expects.
    Timer,
    /// An entry of the queue has changed.
    Decision(DecisionId),
}

impl Db {
    pub fn wake(&self, wake: Wake) {
        // With no hub in this process nobody listens.
        let _ = self.wakes.send(wake);
    }

    /// Whether it has since this was last asked.
    pub fn has_written(&self) -> bool {
        self.line.used.swap(false, std::sync::atomic::Ordering::Relaxed)
    }

    pub fn listen(&self) -> Wakes {
        Wakes(self.wakes.subscribe())
    }
}

pub struct Wakes(broadcast::Receiver<Wake>);

impl Wakes {
    /// The next wake-up that `pick` wants. A listener that falls behind loses some, which the tick repeats.
    pub async fn next<T>(&mut self, pick: impl Fn(Wake) -> Option<T>) -> T {
        loop {
            match self.0.recv().await.map(&pick) {
                Ok(Some(wanted)) => return wanted,
                Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
                _ => {}
            }
        }
    }
}
