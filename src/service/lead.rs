//! What one process does for all, for as long as it holds the leader's lock: Telegram, turns and the tunnel.

use std::{
    net::SocketAddr,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use anyhow::Result;
use tokio::sync::SetOnce;

use super::{Parts, failure};
use crate::{
    clock::SECOND,
    config::Reach,
    hub::Hub,
    jobs,
    locale::Msg,
    store::{Process, Queue, Standing, Tx, Wake},
    telegram::{self, api::Api},
    web,
};

pub struct Doors {
    pub address: SocketAddr,
    pub api: Option<Api>,
    pub announce: Arc<dyn Fn(Msg) + Send + Sync>,
}

/// Ends only with an error that the operator must put right.
pub async fn run(hub: Arc<Hub>, doors: Arc<SetOnce<Doors>>) -> Result<()> {
    let mut standing = hub.standing.subscribe();
    loop {
        standing.wait_for(|standing| *standing == Standing::Leads).await?;
        let error = tokio::select! {
            biased;
            _ = standing.wait_for(|standing| *standing != Standing::Leads) => anyhow::anyhow!("the database was lost"),
            Err(error) = lead(&hub, &doors) => error,
        };
        hub.has_taken_over.store(false, Relaxed);
        if error.is::<Msg>() {
            return Err(error);
        }
        ["telegram", "outbox", "delivery", "tunnel", "scheduler", "clock", "expiry"]
            .into_iter()
            .for_each(|part| hub.health.clear(part));
        tracing::warn!("no longer leading: {error:#}");
        tokio::time::sleep(SECOND).await;
    }
}

/// Commits the transaction.
pub async fn take_over(hub: &Hub, mut tx: Tx) -> Result<()> {
    Process::join(&mut tx).await?;
    jobs::fleet::begin_listening(hub, &mut tx).await?;
    hub.meanings.adopt(&mut tx).await?;
    jobs::sweep::on_taking_the_lead(hub, &mut tx).await?;
    tx.commit().await?;
    hub.has_taken_over.store(true, Relaxed);
    hub.db.wake(Wake::Timer);
    tracing::info!(process = hub.db.process.0, "leading");
    Ok(())
}

async fn lead(hub: &Arc<Hub>, doors: &SetOnce<Doors>) -> Result<()> {
    if !hub.leads() {
        take_over(hub, hub.db.begin().await?).await?;
    }
    let mut parts = Parts::new();
    parts.spawn(jobs::work(hub.clone(), Queue::Chat));
    hub.batches.lock().clear();
    parts.spawn(jobs::work(hub.clone(), Queue::Timers));
    let doors = doors.wait().await;
    if let Reach::Tunnel(tunnel) = &hub.config.reach {
        parts.spawn(web::tunnel::supervise(hub.clone(), tunnel.clone(), doors.address));
    }
    if let Some((api, config)) = doors.api.as_ref().zip(hub.config.telegram.as_ref()) {
        let announce = doors.announce.clone();
        parts.spawn(telegram::deliver(hub.clone(), api.clone(), config.pace));
        parts.spawn(telegram::receive(hub.clone(), api.clone(), move |line| announce(line)));
    }
    Err(failure(&mut parts).await)
}
