//! What reaches a person. Every message is a row in the outbox; nothing sends by itself.

#[macro_use]
mod chat;
mod live;
pub mod once;
pub mod outbox;

pub use self::{
    chat::{Chat, Place, Scope},
    live::{Cue, Live},
    outbox::{About, Post},
};
