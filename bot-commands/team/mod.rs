//! The team's people, agents and computers, and the rules, skills and policies that they work by.

pub mod agents;
pub mod computers;
pub mod people;
pub mod policies;
mod policy_button;
pub mod rules;
pub mod skills;
pub mod talk;
