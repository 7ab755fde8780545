//! Conversations: turns in order, what tasks report back into them, and memory.

pub mod inputs;
pub mod line;
pub mod memory;
pub mod promise;
pub mod report;
pub mod turn;
