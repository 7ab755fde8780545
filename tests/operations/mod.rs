//! Installing and running a hub.

pub mod backups;
pub mod command_line;
mod daily_backups;
pub mod doctor;
pub mod first_hour;
mod manual;
mod moving_in;
pub mod operating;
pub mod reach;
pub mod setup;
