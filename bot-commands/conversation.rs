//! `/new` and `/stop`.

use anyhow::Result;

use super::Visit;
use crate::chat::turn;

pub async fn new(visit: &mut Visit<'_>) -> Result<()> {
    turn::start_afresh(visit.tx, &visit.chat).await?;
    visit.say(msg!("conversation-new")).await
}

pub async fn stop(visit: &mut Visit<'_>) -> Result<()> {
    let stopped = turn::stop(visit.tx, &visit.chat).await?;
    visit.say(msg!("conversation-stopped", stopped = stopped)).await
}
