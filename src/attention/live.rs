//! Typing and drafts. They are not stored: a lost one costs nothing.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Place;
use crate::{
    ids::RunId,
    store::{Db, Wake},
};

/// A sign that an answer is being written.
pub struct Cue {
    pub place: Place,
    pub run: RunId,
    /// The Markdown so far. With none, the cue is typing.
    pub draft: String,
    /// Cancelled before the answer is committed, so that no cue can follow it.
    pub over: CancellationToken,
}

/// The latest cue of each chat.
#[derive(Default)]
pub struct Live(Mutex<HashMap<i64, Cue>>);

impl Live {
    pub fn show(&self, db: &Db, cue: Cue) {
        let address = cue.place.address;
        self.0.lock().insert(address, cue);
        db.wake(Wake::Outbox(address));
    }

    pub fn take(&self, address: i64) -> Option<Cue> {
        self.0.lock().remove(&address).filter(|cue| !cue.over.is_cancelled())
    }
}
