//! Talking to the assistant.

pub mod attachments;
pub mod conversation;
pub mod edits;
pub mod groups;
pub mod history;
pub mod lists;
pub mod messages;
pub mod replies;
pub mod settings;
