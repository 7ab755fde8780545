//! The people who use the hub, and how they join it.

pub mod invites;
mod person;
mod quiet;

pub use self::{
    person::{Account, Person, Role},
    quiet::Quiet,
};
