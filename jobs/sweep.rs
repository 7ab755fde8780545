//! Enqueues again whatever the rows say is under way and nothing is driving.

use std::time::Duration;

use anyhow::Result;

use crate::{
    clock::Moment,
    fleet::control::ContainerOrder,
    hub::Hub,
    knowledge::chores::Chore,
    run::Run,
    store::{Job, Tx, queue},
    team::Computer,
    telegram::parcels::Parcel,
    triggers::Errand,
    work::{Task, slots},
};

pub const EVERY: Duration = Duration::from_secs(30);

/// At start the hub's lock proves that the previous hub is dead, so its work is taken back at once.
pub async fn at_start(hub: &Hub, tx: &mut Tx) -> Result<()> {
    queue::reset(tx).await?;
    take_back(hub, tx, Moment(i64::MAX)).await
}

pub async fn run(hub: &Hub) -> Result<()> {
    let mut tx = hub.db.begin().await?;
    queue::delete_finished(&mut tx).await?;
    let since = tx.now - EVERY;
    take_back(hub, &mut tx, since).await?;
    Computer::give_up(&mut tx, since).await?;
    tx.commit().await
}

async fn take_back(hub: &Hub, tx: &mut Tx, since: Moment) -> Result<()> {
    let stranded = Run::running(tx, since).await?.into_iter().filter(|lease| !hub.active.has(*lease));
    Run::take_back(tx, stranded).await?;
    slots::fill(tx).await?;
    Parcel::start_due(tx).await?;
    if ContainerOrder::any(tx).await? {
        tx.enqueue(Job::Containers).await?;
    }
    for task in Task::unreported(tx).await? {
        tx.enqueue(Job::Report(task)).await?;
    }
    for chore in Chore::all(tx).await?.into_iter().filter(|chore| !hub.chores.has(*chore)) {
        tx.enqueue(Job::Chore(chore)).await?;
    }
    for (trigger, errand) in Errand::all(tx).await? {
        if errand.since <= since && !errand.entry.is_some_and(|entry| hub.errands.has(entry)) {
            tx.enqueue(Job::Errand(trigger)).await?;
        }
    }
    Ok(())
}
