//! Does what a trigger has been sent to do. Anything that needs the network is read first, with no
//! transaction open, and counts only if the trigger is still on that errand afterwards.

use anyhow::Result;

use crate::{
    attention::Chat,
    briefing::review,
    hub::Hub,
    store::{Priority, ids::TriggerId},
    triggers::{Trigger, TriggerJob, TriggerKind, TriggerSource, channel, watch, webhook},
};

enum TriggerInput {
    Page(watch::PollResult),
    Feeds(channel::CollectedHeadlines),
    Nothing,
}

pub async fn run(hub: &Hub, id: TriggerId) -> Result<()> {
    let before = Trigger::load(&mut hub.db.read(), id).await?;
    let Some(job) = before.job.as_deref() else {
        return Ok(());
    };
    let claim = job.entry.map(|entry| hub.jobs.claim(entry));
    if let Some(None) = claim {
        return Ok(());
    }
    // Held to the end, so that pages are not read faster than they are dealt with.
    let _readers;
    let found = match &*before.source {
        TriggerSource::Page(page) => {
            _readers = (
                hub.sites.ctx(&page.url).await?,
                hub.readers.acquire().await?,
            );
            TriggerInput::Page(
                Box::pin(watch::look(
                    &hub.db,
                    &hub.fetcher,
                    &hub.config.secrets,
                    id,
                    page,
                    job,
                ))
                .await?,
            )
        }
        TriggerSource::Feeds(urls) => TriggerInput::Feeds(
            Box::pin(channel::harvest(
                &hub.db,
                &hub.fetcher,
                &hub.readers,
                id,
                urls,
            ))
            .await?,
        ),
        TriggerSource::None => TriggerInput::Nothing,
    };

    let _turn = hub.job_writer.lock().await;
    let mut tx = hub.db.begin_as(Priority::Background).await?;
    let Some((mut trigger, job)) = TriggerJob::end(&mut tx, id, job).await? else {
        return Ok(());
    };
    let chat = Chat::load(&mut tx, trigger.chat_id).await?;
    match found {
        TriggerInput::Page(look) => {
            Box::pin(watch::settle(&mut tx, &chat, &mut trigger, job, look)).await?
        }
        TriggerInput::Feeds(harvest) => {
            Box::pin(channel::collect(&mut tx, &chat, &mut trigger, job, harvest)).await?
        }
        TriggerInput::Nothing if trigger.kind == TriggerKind::Review => {
            Box::pin(review::run(&mut tx, chat, &trigger, job)).await?
        }
        TriggerInput::Nothing => Box::pin(webhook::handle(&mut tx, &chat, &mut trigger)).await?,
    }
    trigger.save(&mut tx).await?;
    tx.commit().await
}
