//! Triggers start things by themselves: plain reminders, and schedules that run the agent.

pub mod calendar;
mod cards;
mod describe;
pub mod fire;
pub mod phrase;
mod trigger;

pub use self::{
    calendar::Schedule,
    cards::TriggerButton,
    trigger::{Kind, State, Trigger},
};
