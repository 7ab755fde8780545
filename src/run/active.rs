//! The work that this process is doing, so that each piece is done once and can be halted.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// The pieces of work under way in this process, each with the token that halts it.
pub struct ActiveRuns<K>(Mutex<HashMap<K, CancellationToken>>);

/// The right to do one piece of work, until this is dropped.
pub struct RunClaim<'a, K: Copy + Eq + Hash> {
    active: &'a ActiveRuns<K>,
    key: K,
    pub halt: CancellationToken,
}

impl<K> Default for ActiveRuns<K> {
    fn default() -> Self {
        ActiveRuns(Mutex::default())
    }
}

impl<K: Copy + Eq + Hash> ActiveRuns<K> {
    /// `None` for a repeated job. Claim before reading a run, or a halt between the two is missed.
    pub fn claim(&self, key: K) -> Option<RunClaim<'_, K>> {
        match self.0.lock().entry(key) {
            Entry::Occupied(_) => None,
            Entry::Vacant(free) => Some(RunClaim {
                active: self,
                key,
                halt: free.insert(Default::default()).clone(),
            }),
        }
    }

    pub fn halt(&self, key: K) {
        if let Some(halt) = self.0.lock().get(&key) {
            halt.cancel();
        }
    }

    pub fn has(&self, key: K) -> bool {
        self.0.lock().contains_key(&key)
    }

    pub fn all(&self) -> Vec<K> {
        self.0.lock().keys().copied().collect()
    }
}

impl<K: Copy + Eq + Hash> Drop for RunClaim<'_, K> {
    fn drop(&mut self) {
        self.active.0.lock().remove(&self.key);
    }
}
