//! People, agents and signing in.

pub mod agents;
pub mod people;
pub mod sign_in;
