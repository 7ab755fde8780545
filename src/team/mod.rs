//! The people who use the hub, how they join it and sign in, and the agents that work for them.

mod agents;
mod computers;
mod fleets;
mod habits;
pub mod holds;
pub mod invites;
mod person;
pub mod profile;
mod quiet;
mod roster;
mod rules;
pub mod sessions;
mod signals;
mod skills;

pub use self::{
    agents::{Agent, Key},
    computers::{Computer, Presence},
    fleets::Fleet,
    habits::{Habits, Lane, Outside, Topic, Volume},
    person::{Account, Person, Role},
    profile::{Field, Form, Profile},
    quiet::Quiet,
    roster::{MODELS, Member, Team},
    rules::{Destination, Rule, RuleButton},
    sessions::Reviewer,
    signals::Signal,
    skills::{Shelf, Skill},
};
