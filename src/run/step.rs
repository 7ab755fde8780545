//! Steps: the stored history of a run. They are only ever appended.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::{
    engine::{ModelReply, ToolCall},
    security::secrets,
    store::{
        Conn, Json, Tx,
        ids::{RunId, StepId, ThreadId},
    },
};

/// One entry of a run's history.
#[derive(Clone, Debug, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    Input(String),
    Reply(ModelReply),
    /// The next call of the last reply acts outside the database, and is about to start.
    Begun,
    /// The result of the next call of the last reply.
    Result(String),
}

/// A step as it is stored.
#[derive(Clone, Debug, Deserialize, sqlx::FromRow)]
pub struct StepRecord {
    pub id: StepId,
    pub run_id: RunId,
    pub body: Json<Step>,
}

impl Run {
    pub(super) async fn append(&self, tx: &mut Tx, step: Step) -> Result<StepRecord> {
        let kind: &str = (&step).into();
        let insert = sql!(
            "INSERT INTO steps (thread_id, run_id, kind, body, created_at)
             VALUES ($thread_id, $run_id, $kind, $body, $now) RETURNING id",
            thread_id = self.thread_id,
            run_id = self.id,
            kind = kind,
            body = Json(&step),
            now = tx.now
        );
        Ok(StepRecord {
            id: insert.value(tx).await?,
            run_id: self.id,
            body: Json(step),
        })
    }

    pub async fn steps(&self, conn: &mut Conn) -> Result<Vec<StepRecord>> {
        const SELECT: &str =
            "SELECT id, run_id, body FROM steps WHERE thread_id = $1 AND run_id = $2 ORDER BY id";
        sql!(SELECT, self.thread_id, self.id).all(conn).await
    }

    pub async fn step_bodies(&self, conn: &mut Conn) -> Result<Vec<Step>> {
        let records = self.steps(conn).await?;
        Ok(records.into_iter().map(|record| record.body.0).collect())
    }
}

/// An id for a call that the hub writes in a model's place.
pub(super) fn new_call_id() -> String {
    format!("call_{}", secrets::token())
}

impl Step {
    /// A reply that the hub writes in a model's place.
    pub(super) fn reply(text: String, calls: Vec<ToolCall>) -> Step {
        Step::Reply(ModelReply {
            text,
            calls,
            ..ModelReply::default()
        })
    }

    pub(super) fn as_input(&self) -> Option<&str> {
        match self {
            Step::Input(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn as_reply(&self) -> Option<&ModelReply> {
        match self {
            Step::Reply(reply) => Some(reply),
            _ => None,
        }
    }

    fn as_result(&self) -> Option<&str> {
        match self {
            Step::Result(text) => Some(text),
            _ => None,
        }
    }

    /// The calls among steps that have no input between them, each with its result if it has one.
    pub fn calls<'a>(
        steps: impl Iterator<Item = &'a Step> + Clone,
    ) -> Vec<(&'a ToolCall, Option<&'a str>)> {
        let mut results = steps.clone().filter_map(Step::as_result);
        let calls = steps
            .filter_map(Step::as_reply)
            .flat_map(|reply| &reply.calls);
        calls.map(|call| (call, results.next())).collect()
    }

    /// The calls of a whole run.
    pub fn all_calls(steps: &[Step]) -> impl Iterator<Item = (&ToolCall, Option<&str>)> + Clone {
        steps
            .split(|step| matches!(step, Step::Input(_)))
            .flat_map(|stretch| Step::calls(stretch.iter()))
    }

    /// The whole text of an input or a result. Another thread's steps cannot be read.
    pub async fn text(conn: &mut Conn, thread: ThreadId, id: StepId) -> Result<Option<String>> {
        let select = sql!(
            "SELECT body FROM steps WHERE id = $1 AND thread_id = $2",
            id,
            thread
        );
        match select.column(conn).await?.pop() {
            Some(Json(Step::Input(text) | Step::Result(text))) => Ok(Some(text)),
            _ => Ok(None),
        }
    }
}
