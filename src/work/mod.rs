//! Tasks: runs that work on the side, in a few slots, and report to whoever started them.

#[macro_use]
mod task;
pub mod goal;
mod keys;
mod lesson;
mod line;
pub mod list;
mod progress;
pub mod reported;
pub mod route;
pub mod slots;
mod start;
mod steer;
mod waiting;

pub use self::{
    line::TaskButton,
    start::{NewTask, StartedBy},
    steer::Told,
    task::{Activity, Depth, Duty, Kind, News, Section, Starter, Task},
};
