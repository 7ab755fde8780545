//! The runs that this process is driving, so that each is driven once and can be halted.

use std::collections::{HashMap, hash_map::Entry};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::store::Lease;

#[derive(Default)]
pub struct Active(Mutex<HashMap<Lease, CancellationToken>>);

pub struct Claim<'a> {
    active: &'a Active,
    lease: Lease,
    pub halt: CancellationToken,
}

impl Active {
    /// `None` for a repeated job. Claim before reading the run, or a halt between the two is missed.
    pub fn claim(&self, lease: Lease) -> Option<Claim<'_>> {
        match self.0.lock().entry(lease) {
            Entry::Occupied(_) => None,
            Entry::Vacant(free) => Some(Claim { active: self, lease, halt: free.insert(Default::default()).clone() }),
        }
    }

    pub fn halt(&self, lease: Lease) {
        self.0.lock().get(&lease).inspect(|halt| halt.cancel());
    }

    pub fn leases(&self) -> Vec<Lease> {
        self.0.lock().keys().copied().collect()
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.active.0.lock().remove(&self.lease);
    }
}
