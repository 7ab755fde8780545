//! The people who use the hub, and how they join it.

mod habits;
pub mod invites;
mod person;
mod quiet;

pub use self::{
    habits::{Habits, Lane, Outside, Topic, Volume},
    person::{Account, Person, Role},
    quiet::Quiet,
};
