//! Where a task's commands, files and coding engine are. A [`Worker`] does the work on each computer, the hub's own
//! included, and the hub reaches it over a [`Link`].

mod acp;
mod adapter;
pub mod containers;
mod facts;
mod journal;
mod link;
pub mod protocol;
mod session;
mod station;
mod updates;
mod worker;
mod workspace;

pub use self::{
    facts::Facts,
    link::{Away, Link, Links},
    station::Station,
    updates::KNOWLEDGE_TOOLS,
    worker::Worker,
    workspace::Workspace,
};
