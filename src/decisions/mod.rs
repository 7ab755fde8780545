//! Whatever waits for a person stands in one queue, and whatever an agent wants to do passes one gate.

#[macro_use]
mod entry;
mod action;
mod announce;
pub mod budget;
pub mod caps;
pub mod earned;
pub mod gate;
mod handling;
pub mod list;
mod matter;
mod policy;
mod raise;
mod risk;
mod term;
mod term_words;
mod undo;

pub use self::{
    action::{Action, Deed, HOST, Site},
    entry::{Decision, Kind, Status},
    matter::{Matter, Subject},
    policy::{Change, Holder, Policy},
    raise::{Asker, Request},
    risk::{Hints, Thresholds, Tier},
    term::{Autonomy, Period, Rule, Stance, Term},
    undo::Undo,
};
