//! Triggers start things by themselves: reminders, schedules, watches, webhooks and channels.

pub mod calendar;
mod cards;
pub mod channel;
pub mod check;
mod describe;
mod edit;
mod excerpt;
mod feed;
pub mod fire;
pub mod history;
mod job;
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
    excerpt::Excerpt,
    job::{JobPurpose, TriggerJob},
    trigger::{Trigger, TriggerForm, TriggerKind, TriggerSource, TriggerState},
};
