//! What belongs to one person's account and reaches into every area.

pub mod preferences;
pub mod remove_person;
