//! Starting, listing and steering tasks and goals.

pub mod active_runs;
pub mod goal;
pub mod navigation;
pub mod new_task;
pub mod steer;
pub mod task_card;
pub mod task_list;
mod task_log;
