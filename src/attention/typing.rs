//! Typing and drafts. They are not stored: a lost one costs nothing.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::ChatAddress;
use crate::store::{Db, Wake, ids::RunId};

/// A sign that an answer is being written.
pub struct TypingIndicator {
    pub place: ChatAddress,
    pub run: RunId,
    /// The Markdown so far. With none, the chat only shows typing.
    pub draft: String,
    /// This is cancelled before the answer is committed, so that no indicator can follow it.
    pub over: CancellationToken,
}

/// The latest indicator of each chat.
#[derive(Default)]
pub struct TypingIndicators(Mutex<HashMap<i64, TypingIndicator>>);

impl TypingIndicators {
    pub fn show(&self, db: &Db, indicator: TypingIndicator) {
        let address = indicator.place.address;
        self.0.lock().insert(address, indicator);
        db.wake(Wake::Outbox(address));
    }

    pub fn take(&self, address: i64) -> Option<TypingIndicator> {
        self.0
            .lock()
            .remove(&address)
            .filter(|indicator| !indicator.over.is_cancelled())
    }
}
