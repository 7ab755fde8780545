//! Conversations: turns in order, what tasks report back into them, and memory.

pub mod memory;
pub mod report;
pub mod turn;
