//! One test binary with a module for each area. The hub, its database and its queue are real;
//! only the network and the clock are stand-ins.

mod support;

mod calendar;
mod command_line;
mod conversation;
mod delivery;
mod fetching;
mod groups;
mod history;
mod intake;
mod kills;
mod model_failures;
mod people;
mod phrases;
mod providers;
mod real_model;
mod reminders;
mod rendering;
mod settings;
mod steering;
mod store;
mod task_list;
mod tasks;
mod tidiness;
