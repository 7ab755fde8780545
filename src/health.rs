//! What is wrong with the running hub right now, by part.

use std::collections::BTreeMap;

use parking_lot::Mutex;

#[derive(Default)]
pub struct Health(Mutex<BTreeMap<&'static str, String>>);

impl Health {
    /// Logs a problem when it appears or changes, not each time it is seen.
    pub fn report(&self, part: &'static str, problem: String) {
        if self.0.lock().insert(part, problem.clone()).as_ref() != Some(&problem) {
            tracing::warn!("{part}: {problem}");
        }
    }

    pub fn clear(&self, part: &'static str) {
        if self.0.lock().remove(part).is_some() {
            tracing::info!("{part}: working again");
        }
    }

    pub fn problems(&self) -> BTreeMap<&'static str, String> {
        self.0.lock().clone()
    }
}
