//! Tasks: runs that work on the side, in a few slots, and report to whoever started them.

#[macro_use]
mod task;
pub mod goal;
mod keys;
mod lesson;
pub mod list;
mod progress;
pub mod reported;
pub mod route;
pub mod slots;
mod start;
mod steer;
mod task_line;
mod waiting;

pub use self::{
    start::{NewTask, StartedBy},
    steer::SteerOutcome,
    task::{Activity, Depth, Starter, Task, TaskKind, TaskNews, TaskPurpose, TaskSection},
    task_line::TaskButton,
};
