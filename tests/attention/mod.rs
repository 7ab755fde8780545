//! Notices and digests.

pub mod digests;
pub mod notices;
