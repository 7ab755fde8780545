//! What passes between the hub and the Bot API.

pub mod delivery;
pub mod intake;
pub mod rendering;
pub mod webhook;
