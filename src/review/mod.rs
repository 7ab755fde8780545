//! Applies a verdict to its subject, in the transaction that records it.

pub mod policies;
mod rejections;
mod verdict;

pub use self::verdict::{Seen, approve, lapse_due, reject};
