//! What gathers things up for a person: digests and the inbox.

mod content;
pub mod digest;
pub mod inbox;
mod sections;
