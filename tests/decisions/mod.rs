//! The gate, the queue and its pages.

pub mod approvals;
pub mod browser;
pub mod caps;
pub mod cards;
pub mod cards_in_browser;
pub mod outside_text;
pub mod policies;
pub mod queue;
