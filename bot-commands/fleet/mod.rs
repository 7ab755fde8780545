//! The fleet's views as commands, and the buttons under them.
//!
//! `prompt` and `show` are the two ways of answering, and every other file builds on them.

mod actions;
mod answers;
pub mod emergency;
pub mod groups;
mod prompt;
mod show;
mod view_commands;

pub use self::{
    actions::press,
    answers::answer,
    show::show,
    view_commands::{command, find},
};
