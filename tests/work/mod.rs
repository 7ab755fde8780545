//! Tasks and goals.

pub mod goals;
pub mod shares;
pub mod steering;
pub mod task_list;
pub mod tasks;
