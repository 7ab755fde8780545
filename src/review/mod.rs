//! Applies a verdict to its subject, in the transaction that records it.

mod effects;
pub mod policies;
pub mod proposals;
mod rejections;
mod verdict;

pub use self::verdict::{SeenCard, approve, reject};
