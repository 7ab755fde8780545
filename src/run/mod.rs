//! One kind of run. A chat turn and a task are both an append-only list of steps under a lease,
//! driven by one loop. A run that waits is a row and holds no worker.

#[macro_use]
mod state;
mod active;
mod allowance;
mod calls;
mod coder;
mod compact;
mod driver;
mod exposure;
mod fading;
mod failure;
pub mod files;
pub mod forget;
mod hooks;
pub mod mail;
mod offline;
pub mod pictures;
mod replies;
mod retold;
mod retry;
mod step;
mod transcript;
pub mod usage;

pub use self::{
    active::ActiveRuns,
    coder::{ALLOWED, Coder, PERMISSION},
    driver::drive,
    exposure::{ANSWER, Exposure, RELAYED},
    failure::RunFailure,
    hooks::{Admission, ResumePolicy, RunConfig, RunHooks, RunStop, ToolOutcome, Toolbox},
    state::{Run, RunKind, RunOrigin, RunSpec, RunStatus, RunWait, new_thread},
    step::{Step, StepRecord},
    transcript::{MAX_RESULT, excerpt},
};
