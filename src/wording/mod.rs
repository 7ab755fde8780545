//! Everything that the hub says: messages for people, and prompts for models.

mod catalog;
pub mod locale;
pub mod prompts;
