//! Nodes, the sandbox and coding engines.

pub mod adapters;
pub mod engines;
pub mod nodes;
pub mod real_engines;
pub mod sandbox;
