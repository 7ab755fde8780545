//! What the hub keeps of a coding engine's session between its events.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    computer::protocol::EngineToolUse,
    store::{
        Json, Tx,
        ids::{RunId, StepId},
    },
    time::clock::Timestamp,
};

/// How far a run has followed its engine. It is stored with each event.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CoderSession {
    /// The engine's own name for the session.
    pub(super) id: Option<String>,
    /// The input that the present prompt ends with.
    pub(super) prompt: StepId,
    /// The number of that prompt's first event that is not yet stored.
    pub(super) next: usize,
    pub(super) has_ended: bool,
    /// What the engine has said that it cost so far.
    pub(super) cost: Option<i64>,
    /// How many times the engine has crashed or hung in this turn.
    pub(super) breaks: u32,
    /// What the engine has begun and not yet reported on.
    pub(super) doing: Option<EngineToolUse>,
    /// Digests of what it has asked to do and not yet reported on, which the gate has logged.
    #[serde(default)]
    pub(super) asked: Vec<String>,
    /// What was in its outbox at the end of its last turn.
    pub(super) outbox: BTreeMap<String, Timestamp>,
    /// How many of the new files there were too many to send.
    pub(super) left_over: usize,
    /// Whether its last turn ended with no answer, and it has been asked for one.
    #[serde(default)]
    pub(super) was_silent: bool,
}

impl CoderSession {
    pub fn has_begun(&self) -> bool {
        self.id.is_some()
    }

    /// Starts counting events anew, unless this is the prompt already being followed.
    pub(super) fn move_to_prompt(&mut self, prompt: StepId) {
        if prompt != self.prompt {
            self.prompt = prompt;
            self.next = 0;
            self.has_ended = false;
        }
    }

    /// Takes the engine's running total, and returns what it has added.
    pub(super) fn update_cost(&mut self, total: i64) -> i64 {
        match self.cost.replace(total.max(0)) {
            Some(before) if before <= total => total - before,
            // A count that has fallen has started again with a new process.
            _ => total.max(0),
        }
    }

    pub(super) async fn save(&self, tx: &mut Tx, run: RunId) -> Result<()> {
        let update = sql!(
            "UPDATE runs SET session = $2 WHERE id = $1",
            run,
            Json(self)
        );
        update.run(tx).await.map(drop)
    }
}
