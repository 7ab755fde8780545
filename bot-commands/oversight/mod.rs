//! The queue of decisions, the audit log, and signing in to the web view.

pub mod audit;
pub mod decisions;
pub mod login;
