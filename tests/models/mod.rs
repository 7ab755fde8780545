//! Model providers, and what their replies and failures come to.

pub mod failures;
pub mod makers;
pub mod providers;
pub mod real_model;
pub mod score;
