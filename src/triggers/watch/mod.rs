//! Watches: a page, JSON or feed that is read on a schedule and compared with the last reading.
//! Only a free-text condition ever needs a model, and only when the content has changed.

mod condition;
mod content;
pub mod money;
mod poll;
mod reading;
mod shop;
mod structured;

use anyhow::Result;

pub use self::{
    condition::{Condition, Part, Watch},
    poll::{Look, look, pass_on_unjudged, settle},
    reading::Reading,
};
use super::{Form, Kind, Schedule, Source, Trigger};
use crate::{attention::Chat, store::Tx};

const USUAL_MINUTES: i64 = 60;

/// Its receipt follows when the page has been read.
pub async fn create(tx: &mut Tx, chat: &Chat, watch: Watch, schedule: Option<Schedule>) -> Result<Trigger> {
    let schedule = schedule.unwrap_or(Schedule::Every { minutes: USUAL_MINUTES, from: tx.now });
    if !schedule.repeats() {
        refuse!("trigger-must-repeat");
    }
    let form = Form { text: watch.place(), schedule, source: Source::Page(watch), muffled: false };
    let mut trigger = Trigger::create(tx, chat, Kind::Watch, form).await?;
    trigger.confirm(tx, chat, None, None).await?;
    Ok(trigger)
}
