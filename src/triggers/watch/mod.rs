//! Watches: a page, JSON or feed that is read on a schedule and compared with the last reading.
//! Only a free-text condition ever needs a model, and only when the content has changed.

mod condition;
mod content;
pub mod money;
mod poll;
mod reading;
mod request;
mod shop;
mod structured;
mod subject;

use anyhow::Result;

pub use self::{
    condition::Condition,
    poll::{PollResult, look, pass_on_unjudged, settle},
    reading::WatchReading,
    request::{PageSelector, WatchRequest},
};
use super::{Schedule, Trigger, TriggerForm, TriggerKind, TriggerSource};
use crate::{attention::Chat, store::Tx};

const USUAL_MINUTES: i64 = 60;

/// Its receipt follows when the page has been read.
pub async fn create(
    tx: &mut Tx,
    chat: &Chat,
    watch: WatchRequest,
    schedule: Option<Schedule>,
) -> Result<Trigger> {
    let schedule = schedule.unwrap_or(Schedule::Every {
        minutes: USUAL_MINUTES,
        from: tx.now,
    });
    if !schedule.repeats() {
        refuse!("trigger-must-repeat");
    }
    let form = TriggerForm {
        source: TriggerSource::Page(watch.clone()),
        ..TriggerForm::new(&watch.place(), schedule)
    };
    let mut trigger = Trigger::create(tx, chat, TriggerKind::Watch, form).await?;
    trigger.confirm(tx, chat, None, None).await?;
    Ok(trigger)
}
