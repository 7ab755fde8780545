//! What is wrong with the running hub right now, by part.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// The present problem of each part that has one.
#[derive(Default)]
pub struct Health(Mutex<BTreeMap<&'static str, String>>);

impl Health {
    /// Logs a problem when it appears or changes, not each time it is seen.
    pub fn report(&self, part: &'static str, problem: String) {
        let previous = self.0.lock().insert(part, problem.clone());
        if previous.as_ref() != Some(&problem) {
            tracing::warn!("{part}: {problem}");
        }
    }

    /// Reports a part's failure, or clears it, and gives what the part has returned.
    pub fn observe<T>(&self, part: &'static str, outcome: anyhow::Result<T>) -> Option<T> {
        match &outcome {
            Ok(_) => self.clear(part),
            Err(error) => self.report(part, format!("{error:#}")),
        }
        outcome.ok()
    }

    pub fn clear(&self, part: &'static str) {
        let previous = self.0.lock().remove(part);
        if previous.is_some() {
            tracing::info!("{part}: working again");
        }
    }

    pub fn problems(&self) -> BTreeMap<&'static str, String> {
        self.0.lock().clone()
    }
}
