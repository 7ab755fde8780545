//! Keeping secrets out of what is written, and signing what is sent.

pub mod secrets;
pub mod signing;
