//! Overseeing many agents by exception. Every state and number rests on evidence, and where there
//! is none it is unknown.

mod breakdown;
pub mod containers;
pub mod control;
pub mod deferred_file;
pub mod incident;
pub mod monitor;
mod post_mortem;
pub mod runs;
pub mod shift;
pub mod snapshot;
pub mod spike;
pub mod state;
mod step_timing;
pub mod totals;
pub mod views;
