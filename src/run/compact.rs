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
/// A chat keeps this much of its earlier turns word for word, or a fifth of its room if that is
/// more. Every call pays for them, and recall finds what a summary has left out.
const MIN_EARLIER_BYTES: usize = 12_000;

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

/// An exchange is an input, or a reply with the results of its calls.
fn begins_exchange(entry: &StepRecord) -> bool {
    !matches!(*entry.body, Step::Result(_) | Step::Begun)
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
    /// How many entries the model is shown as it has just seen them, to write the summary from.
    /// With `None` it is given `steps`, in a request of their own.
    pub in_place: Option<usize>,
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

    /// `None` when nothing needs folding, or only the latest exchange is left.
    pub fn fold(&self, room: usize, may_be_in_place: bool) -> Option<CompactionBatch> {
        let weights = self.weights(room);
        let weight_of = |entries: &[StepRecord]| -> usize {
            entries.iter().map(|entry| weights[&entry.id]).sum()
        };
        let size = self.summary.len() + weight_of(&self.entries);
        if size <= room {
            let earlier = self.earlier_turns();
            let limit = (room / 5).max(MIN_EARLIER_BYTES);
            let size = weight_of(earlier);
            if size <= limit {
                return None;
            }
            return self.fold_oldest(earlier, size - limit / 3, &weights, room);
        }
        // The latest exchange always stays.
        let latest = self.entries.iter().rposition(begins_exchange)?;
        let (older, latest) = self.entries.split_at(latest);
        // A chat's summary is for good, so it is not written with outside text in sight.
        if may_be_in_place && !self.is_chat && size - weight_of(latest) <= room {
            let last = older.last().map(|entry| (entry.run_id, entry.id))?;
            return (last > self.summed).then(|| CompactionBatch {
                steps: String::new(),
                last,
                in_place: Some(older.len()),
            });
        }
        self.fold_oldest(older, size - room / 3, &weights, room)
    }

    /// The steps of a chat before this turn and the last. A task has none.
    fn earlier_turns(&self) -> &[StepRecord] {
        if !self.is_chat {
            return &[];
        }
        let turns = self.entries.chunk_by(|one, next| one.run_id == next.run_id);
        let recent: usize = turns.rev().take(2).map(<[StepRecord]>::len).sum();
        &self.entries[..self.entries.len() - recent]
    }

    /// Folds the oldest of these entries until `excess` bytes have gone. A fold never parts a call
    /// from its result, and is itself small enough to be read.
    fn fold_oldest(
        &self,
        entries: &[StepRecord],
        excess: usize,
        weights: &HashMap<StepId, usize>,
        room: usize,
    ) -> Option<CompactionBatch> {
        let first = entries.partition_point(|entry| (entry.run_id, entry.id) <= self.summed);
        let mut steps = String::new();
        let mut last = None;
        let mut freed = 0;
        for exchange in entries[first..].chunk_by(|_, next| !begins_exchange(next)) {
            let each = (room / 4 / exchange.len()).max(100);
            steps.extend(
                exchange
                    .iter()
                    .map(|entry| retell_step(&self.lasting(entry), each)),
            );
            last = exchange.last().map(|entry| (entry.run_id, entry.id));
            freed += exchange
                .iter()
                .filter(|entry| !self.is_pinned(entry))
                .map(|entry| weights[&entry.id])
                .sum::<usize>();
            if freed >= excess || steps.len() >= room / 2 {
                break;
            }
        }
        Some(CompactionBatch {
            steps,
            last: last?,
            in_place: None,
        })
    }

    /// The run's own inputs stay in the transcript, even once they are summarised.
    fn is_pinned(&self, entry: &StepRecord) -> bool {
        entry.run_id == self.run && matches!(*entry.body, Step::Input(_))
    }

    fn summary_bytes(&self, room: usize) -> usize {
        let most = if self.is_chat { 5_000 } else { 8_000 };
        (room / 5).clamp(400, most)
    }

    /// The words of one of the two prompts that ask for a summary.
    pub fn summary_prompt(&self, name: &str, room: usize) -> Result<String> {
        let words = (self.summary_bytes(room) / 16).max(30);
        prompts::render(name, json!({ "words": words }))
    }

    pub fn summary_request(&self, fold: &CompactionBatch, room: usize) -> Result<ModelRequest> {
        Ok(ModelRequest {
            system: self.summary_prompt("summary", room)?,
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
        self.summary = text::head(&summary, self.summary_bytes(room)).into();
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
