//! Everything that the hub says: messages for people, and prompts for models.

pub mod locale;
pub mod prompts;
