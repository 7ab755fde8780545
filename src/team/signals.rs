//! What an external agent's calls show of it.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Agent;
use crate::{
    store::{Json, Tx},
    time::clock::{self, Timestamp},
};

/// A heartbeat that says nothing new is stored at most this often.
const FRESH: Duration = Duration::from_secs(5);

/// What an agent says that it is doing, until its next report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReportedState {
    Thinking,
    WaitingFor(String),
}

impl Agent {
    /// Records evidence of life, and how often more is promised.
    pub async fn record_heartbeat(&self, tx: &mut Tx, every: Option<Duration>) -> Result<()> {
        const UPDATE: &str = "UPDATE agents
            SET seen_at = $2, idle_since = coalesce(idle_since, $2),
            beat_ms = coalesce($3, beat_ms) WHERE id = $1";
        sql!(UPDATE, self.id, tx.now, every.map(clock::millis))
            .run(tx)
            .await
            .map(drop)
    }

    /// Records evidence that its work is moving.
    pub async fn progress(&self, tx: &mut Tx, signal: Option<ReportedState>) -> Result<()> {
        const UPDATE: &str = "UPDATE agents
            SET seen_at = $2, idle_since = coalesce(idle_since, $2), progress_at = $2, signal = $3
            WHERE id = $1";
        sql!(UPDATE, self.id, tx.now, signal.map(Json))
            .run(tx)
            .await
            .map(drop)
    }

    /// Whether a plain heartbeat would change nothing that a view shows. `listening` is when the
    /// hub began to listen.
    pub fn is_fresh(&self, every: Option<Duration>, listening: Timestamp, now: Timestamp) -> bool {
        let promised = self
            .beat_ms
            .map(|millis| Duration::from_millis(millis as u64));
        let is_recent = |seen: Timestamp| {
            seen > listening
                && seen <= now
                && now.since(seen) < promised.map_or(FRESH, |every| FRESH.min(every / 4))
        };
        self.signal.is_none()
            && every.is_none_or(|every| Some(every) == promised)
            && self.seen_at.is_some_and(is_recent)
    }
}
