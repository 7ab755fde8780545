//! One test binary with a module for each area. The hub, its database and its queue are real;
//! only the network and the clock are stand-ins.

mod support;

mod attention;
mod calendar;
mod channels;
mod command_line;
mod conversation;
mod delivery;
mod digests;
mod fetching;
mod goals;
mod groups;
mod history;
mod intake;
mod kills;
mod model_failures;
mod people;
mod phrases;
mod prices;
mod providers;
mod real_model;
mod reminders;
mod rendering;
mod schedules;
mod settings;
mod steering;
mod store;
mod task_list;
mod tasks;
mod tidiness;
mod watches;
mod webhooks;
