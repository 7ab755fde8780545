//! Clocks, timestamps and time zones.

pub mod clock;
pub mod zone;
