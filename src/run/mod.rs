//! One kind of run. A chat turn and a task are both an append-only list of steps under a lease,
//! driven by one loop. A run that waits is a row and holds no worker.

#[macro_use]
mod state;
mod active;
mod allowance;
mod away;
mod calls;
mod coder;
mod compact;
mod driver;
mod exposure;
mod fading;
mod failure;
pub mod files;
pub mod forget;
pub mod mail;
pub mod pictures;
mod replies;
mod retold;
mod retry;
mod role;
mod step;
mod transcript;
pub mod usage;

pub use self::{
    active::Active,
    coder::{ALLOWED, Coder, PERMISSION},
    driver::drive,
    exposure::{ANSWER, Exposure, RELAYED},
    failure::Failure,
    role::{Admission, Brief, Effect, Outcome, Role, Stop, Toolbox},
    state::{NewRun, Origin, Run, RunKind, Status, Wait, new_thread},
    step::{Entry, Step},
    transcript::{LONGEST_RESULT, excerpt},
};
