//! One kind of run. A chat turn and a task are both an append-only list of steps under a lease,
//! driven by one loop. A run that waits is a row and holds no worker.

#[macro_use]
mod state;
mod active;
mod addresses;
mod allowance;
mod calls;
mod coder;
mod commit;
mod compact;
pub mod details;
mod driver;
mod exposure;
mod fading;
mod failure;
pub mod files;
pub mod forget;
mod hooks;
mod messages;
mod model_call;
mod offline;
pub mod pictures;
mod recovery;
mod replies;
mod retold;
mod retry;
mod step;
mod transcript;
mod transitions;
pub mod usage;

pub use self::{
    active::ActiveRuns,
    addresses::{ANSWER, AddressSource, RELAYED},
    coder::{ALLOWED, CodingEngine, PERMISSION, SEND_FILE},
    driver::drive,
    exposure::Exposure,
    failure::RunFailure,
    hooks::{Admission, ResumePolicy, RunConfig, RunHooks, RunStop, ToolOutcome, Toolbox},
    state::{Run, RunKind, RunOrigin, RunSpec, RunStatus, RunWait, new_thread},
    step::{Step, StepRecord},
    transcript::{MAX_RESULT, excerpt},
};
