//! What gathers things up for a person: digests, the day review and the inbox.

pub mod digest;
pub mod inbox;
pub mod review;
mod sections;
