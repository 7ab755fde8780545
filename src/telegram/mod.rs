//! The only users of the Bot API: intake, delivery and rendering.

pub mod api;
mod content;
mod courier;
mod intake;
mod message;
mod pace;
pub mod parcels;
mod parts;
mod poll;
pub mod render;
mod send;
pub mod updates;
mod upload;
pub mod webhook;

pub use self::{courier::deliver, poll::receive};

/// The bot itself.
pub struct Identity {
    pub id: i64,
    pub name: String,
}
