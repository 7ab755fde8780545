//! What reaches a person. Every message is a row in the outbox, and whatever comes unasked is first
//! a notice that passes one policy.

#[macro_use]
mod chat;
pub mod failures;
mod message;
mod notice;
pub mod notice_webhook;
pub mod once;
pub mod outbox;
pub mod policy;
mod typing;

pub use self::{
    chat::{Chat, ChatAddress, Scope, TalkButton},
    message::{MessageSubject, NewMessage},
    notice::{Notice, NoticeButton, plan_digest},
    typing::{TypingIndicator, TypingIndicators},
};
