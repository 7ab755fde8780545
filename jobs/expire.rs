//! Deletes what has outlived its use. Conversations, tasks, notices and usage are never deleted.

use anyhow::Result;

use crate::{
    attention::{once, outbox},
    chat::memory::Memory,
    fetch::Fetcher,
    hub::Hub,
    telegram,
    triggers::{history, webhook},
    work::Task,
};

pub async fn run(hub: &Hub) -> Result<()> {
    let (home, worker) = (hub.config.home.clone(), hub.links.worker.clone());
    tokio::task::spawn_blocking(move || {
        crate::blobs::expire(&home);
        worker.expire()
    })
    .await?;
    let mut tx = hub.db.begin().await?;
    Task::expire_keys(&mut tx).await?;
    crate::ledger::expire(&mut tx).await?;
    telegram::updates::expire(&mut tx).await?;
    outbox::expire(&mut tx).await?;
    once::expire(&mut tx).await?;
    crate::team::sessions::expire(&mut tx).await?;
    crate::decisions::list::expire(&mut tx).await?;
    Memory::expire(&mut tx).await?;
    history::expire(&mut tx).await?;
    webhook::expire(&mut tx).await?;
    Fetcher::expire(&mut tx).await?;
    tx.commit().await
}
