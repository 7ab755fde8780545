//! The one gate. Every tool call, and every request of an external agent, is allowed, asked about
//! or refused here.

mod call;
mod external;
mod verdict;

pub use self::{
    call::{GateOutcome, GateRequest, forbids, log, pass, refuse},
    external::submit,
    verdict::{AllowReason, GateVerdict, judge},
};
