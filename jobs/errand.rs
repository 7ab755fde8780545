//! Does what a trigger has been sent to do. Anything that needs the network is read first, with no
//! transaction open, and counts only if the trigger is still on that errand afterwards.

use anyhow::Result;

use crate::{
    attention::Chat,
    briefing::review,
    hub::Hub,
    ids::TriggerId,
    store::Priority,
    triggers::{Errand, Kind, Source, Trigger, channel, watch, webhook},
};

enum Found {
    Page(watch::Look),
    Feeds(channel::Harvest),
    Nothing,
}

pub async fn run(hub: &Hub, id: TriggerId) -> Result<()> {
    let before = Trigger::load(&mut hub.db.read(), id).await?;
    let Some(errand) = before.errand.as_deref() else { return Ok(()) };
    let claim = errand.entry.map(|entry| hub.errands.claim(entry));
    if let Some(None) = claim {
        return Ok(());
    }
    // Held to the end, so that pages are not read faster than they are dealt with.
    let _readers;
    let found = match &*before.source {
        Source::Page(page) => {
            _readers = (hub.sites.visit(&page.url).await?, hub.readers.acquire().await?);
            Found::Page(Box::pin(watch::look(&hub.db, &hub.fetcher, &hub.config.secrets, id, page, errand)).await?)
        }
        Source::Feeds(urls) => {
            Found::Feeds(Box::pin(channel::harvest(&hub.db, &hub.fetcher, &hub.readers, id, urls)).await?)
        }
        Source::None => Found::Nothing,
    };

    let _turn = hub.errand_writer.lock().await;
    let mut tx = hub.db.begin_as(Priority::Background).await?;
    let Some((mut trigger, errand)) = Errand::end(&mut tx, id, errand).await? else { return Ok(()) };
    let chat = Chat::load(&mut tx, trigger.chat_id).await?;
    match found {
        Found::Page(look) => Box::pin(watch::settle(&mut tx, &chat, &mut trigger, errand, look)).await?,
        Found::Feeds(harvest) => Box::pin(channel::collect(&mut tx, &chat, &mut trigger, errand, harvest)).await?,
        Found::Nothing if trigger.kind == Kind::Review => {
            Box::pin(review::run(&mut tx, chat, &trigger, errand)).await?
        }
        Found::Nothing => Box::pin(webhook::handle(&mut tx, &chat, &mut trigger)).await?,
    }
    trigger.save(&mut tx).await?;
    tx.commit().await
}
