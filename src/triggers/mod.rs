//! Triggers start things by themselves: reminders, schedules, watches, webhooks and channels.

pub mod calendar;
mod cards;
pub mod channel;
pub mod check;
mod describe;
mod edit;
mod errand;
mod excerpt;
mod feed;
pub mod fire;
pub mod history;
mod notices;
mod page;
pub mod phrase;
pub mod realign;
mod trigger;
pub mod watch;
pub mod webhook;

pub use self::{
    calendar::Schedule,
    cards::TriggerButton,
    errand::{Errand, Purpose},
    excerpt::Excerpt,
    trigger::{Form, Kind, Source, State, Trigger},
};
