//! External agents, and the views that oversee them.

pub mod agent_api;
pub mod emergencies;
pub mod states;
pub mod views;
