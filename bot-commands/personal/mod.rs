//! A person's own conversation, inbox, memory and settings.

pub mod conversation;
pub mod inbox;
pub mod memory;
pub mod settings;
pub mod start;
