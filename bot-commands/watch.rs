//! `/watch <url> [condition] [how often]`, and the same in plain chat.

use anyhow::Result;

use super::{Visit, schedules};
use crate::triggers::{
    Kind, Schedule,
    watch::{self, Watch},
};

pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    match typed {
        "" => schedules::list(visit, Some(Kind::Watch), 1).await,
        _ => create(visit, Watch::read(typed, None, visit.now())?).await,
    }
}

/// False when the words are no such request.
pub async fn request(visit: &mut Visit<'_>, words: &str) -> Result<bool> {
    let Some(request) = Watch::in_chat(words, visit.now()) else { return Ok(false) };
    create(visit, request).await.map(|()| true)
}

async fn create(visit: &mut Visit<'_>, (watch, schedule): (Watch, Option<Schedule>)) -> Result<()> {
    let trigger = watch::create(visit.tx, &visit.chat, watch, schedule).await?;
    visit.note_made(&trigger).await
}
