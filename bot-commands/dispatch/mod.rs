//! Reads an input and leads it to its command. Nothing else in `bot-commands/` uses these files.

mod comments;
mod edits;
pub mod input;
pub mod menu;
mod message;
mod press;
mod reply;
mod routes;
