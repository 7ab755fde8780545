//! What reaches a person. Every message is a row in the outbox, and whatever comes unasked is first
//! a notice that passes one policy.

#[macro_use]
mod chat;
pub mod failures;
mod live;
mod notice;
pub mod once;
pub mod outbox;
pub mod outside;
pub mod policy;

pub use self::{
    chat::{Chat, Place, Scope, TalkButton},
    live::{Cue, Live},
    notice::{Fate, Notice, NoticeButton, plan_digest},
    outbox::{About, Post},
};
