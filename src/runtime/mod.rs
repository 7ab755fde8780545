//! The process's own health and memory.

pub mod footprint;
pub mod health;
