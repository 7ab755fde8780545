//! The people who use the hub, how they join it and sign in, and the agents that work for them.

mod agents;
mod habits;
pub mod holds;
pub mod invites;
mod person;
mod quiet;
pub mod sessions;

pub use self::{
    agents::{Agent, Key},
    habits::{Habits, Lane, Outside, Topic, Volume},
    person::{Account, Person, Role},
    quiet::Quiet,
    sessions::Reviewer,
};
