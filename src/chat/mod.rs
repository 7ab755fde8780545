//! Conversations: turns in order, what tasks report back into them, and memory.

pub mod inputs;
pub mod memory;
pub mod promise;
pub mod report;
pub mod turn;
pub mod turn_queue;
