//! Reminders, schedules, watches, channels and webhooks.

pub mod calendar;
pub mod channels;
pub mod phrases;
pub mod prices;
pub mod reminders;
pub mod schedule_terms;
pub mod schedules;
pub mod watches;
pub mod webhooks;
