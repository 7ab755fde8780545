//! Keeps what the model sees inside its context, by folding the oldest steps into a summary.
//! The steps themselves stay stored.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::json;

use super::{Run, Step, StepRecord, transcript::Transcript};
use crate::{
    engine::{ModelMessage, ModelRequest},
    store::{
        Conn, Tx,
        ids::{RunId, StepId},
    },
    text,
    wording::prompts,
};

/// A cautious figure for English, Russian and code alike.
pub(super) const BYTES_A_TOKEN: usize = 3;
const RETOLD_BYTES: usize = 40_000;

/// How many bytes of history fit beside `fixed` bytes of instructions and tools. A quarter of the
/// context is left for the answer. Rounded, so that cuts stay where they are and caches keep
/// hitting.
pub(super) fn room(context: usize, fixed: usize) -> usize {
    ((context * 3 / 4 * BYTES_A_TOKEN).saturating_sub(fixed) / 2_000 * 2_000).max(2_000)
}

fn weight(entry: &StepRecord, shown: &str) -> usize {
    let calls = match &*entry.body {
        Step::Reply(reply) if !reply.calls.is_empty() => json!(reply.calls).to_string().len(),
        _ => 0,
    };
    shown.len() + calls + 16
}

fn retell_step(entry: &StepRecord, bytes: usize) -> String {
    let (who, what) = match &*entry.body {
        Step::Input(text) => ("User", text.clone()),
        Step::Result(text) => ("Tool result", text.clone()),
        Step::Reply(reply) => {
            let calls = reply
                .calls
                .iter()
                .map(|call| format!(" [calls {} {}]", call.name, call.arguments));
            (
                "Assistant",
                calls.fold(reply.text.clone(), |text, call| text + &call),
            )
        }
        Step::Begun => return String::new(),
    };
    format!("{who}: {}\n", text::head(&what, bytes))
}

/// Steps for a reader who has seen none of them: the inputs whole, and a share of each of the rest.
pub(super) fn retell(entries: &[StepRecord]) -> String {
    let each = (RETOLD_BYTES / entries.len().max(1)).max(200);
    let share = |entry: &StepRecord| match *entry.body {
        Step::Input(_) => RETOLD_BYTES,
        _ => each,
    };
    entries
        .iter()
        .map(|entry| retell_step(entry, share(entry)))
        .collect()
}

impl Run {
    pub async fn retell(&self, conn: &mut Conn) -> Result<String> {
        Ok(retell(&self.steps(conn).await?))
    }
}

/// The oldest steps, on their way into the summary.
pub(super) struct CompactionBatch {
    steps: String,
    last: (RunId, StepId),
}

impl Transcript {
    pub fn size(&self, room: usize) -> usize {
        self.summary.len() + self.weights(room).values().sum::<usize>()
    }

    fn weights(&self, room: usize) -> HashMap<StepId, usize> {
        self.entries
            .iter()
            .zip(self.shown(room))
            .map(|(entry, shown)| (entry.id, weight(entry, &shown)))
            .collect()
    }

    /// `None` when it all fits, or only the latest exchange is left. A fold never parts a call from
    /// its result, and is itself small enough to be read.
    pub fn fold(&self, room: usize) -> Option<CompactionBatch> {
        let mut size = self.size(room);
        if size <= room {
            return None;
        }
        let first = self
            .entries
            .partition_point(|entry| (entry.run_id, entry.id) <= self.summed);
        let unsummed = &self.entries[first..];
        let mut exchanges =
            unsummed.chunk_by(|_, next| matches!(*next.body, Step::Result(_) | Step::Begun));
        // The latest exchange always stays.
        exchanges.next_back();

        let weights = self.weights(room);
        let mut steps = String::new();
        let mut last = None;
        for exchange in exchanges {
            let each = (room / 4 / exchange.len()).max(100);
            steps.extend(
                exchange
                    .iter()
                    .map(|entry| retell_step(&self.lasting(entry), each)),
            );
            last = exchange.last().map(|entry| (entry.run_id, entry.id));
            size -= exchange
                .iter()
                .filter(|entry| !self.is_pinned(entry))
                .map(|entry| weights[&entry.id])
                .sum::<usize>();
            if size <= room / 3 || steps.len() >= room / 2 {
                break;
            }
        }
        Some(CompactionBatch { steps, last: last? })
    }

    /// The run's own inputs stay in the transcript, even once they are summarised.
    fn is_pinned(&self, entry: &StepRecord) -> bool {
        entry.run_id == self.run && matches!(*entry.body, Step::Input(_))
    }

    pub fn summary_request(&self, fold: &CompactionBatch, room: usize) -> Result<ModelRequest> {
        Ok(ModelRequest {
            system: prompts::render(
                "summary",
                json!({ "words": (summary_bytes(room) / 12).max(30) }),
            )?,
            messages: vec![ModelMessage::User(format!(
                "Summary so far:\n{}\n\nWhat followed:\n{}",
                self.summary, fold.steps
            ))],
            ..ModelRequest::default()
        })
    }

    /// Replaces the folded steps by their summary. If the model has written none, the start of the
    /// steps themselves has to do.
    pub async fn summarise(
        &mut self,
        tx: &mut Tx,
        run: &Run,
        fold: CompactionBatch,
        written: &str,
        room: usize,
    ) -> Result<()> {
        let summary = if written.is_empty() {
            format!("{}\n{}", self.summary, fold.steps)
        } else {
            written.into()
        };
        self.summary = text::head(&summary, summary_bytes(room)).into();
        self.summed = fold.last;
        let entries = std::mem::take(&mut self.entries).into_iter();
        self.entries = entries
            .filter(|entry| (entry.run_id, entry.id) > self.summed || self.is_pinned(entry))
            .collect();
        const UPDATE: &str = "UPDATE threads SET summary = $summary, summed_run = $summed_run,
            summed_step = $summed_step WHERE id = $id";
        sql!(
            UPDATE,
            id = run.thread_id,
            summary = self.summary,
            summed_run = self.summed.0,
            summed_step = self.summed.1
        )
        .run(tx)
        .await
        .map(drop)
    }
}

fn summary_bytes(room: usize) -> usize {
    (room / 5).clamp(400, 8_000)
}
