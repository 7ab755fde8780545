//! What one process does for all, for as long as it holds the leader's lock: Telegram, turns and
//! the tunnel.

use std::{
    net::SocketAddr,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use anyhow::Result;
use futures::FutureExt;
use tokio::sync::SetOnce;

use super::{ServiceParts, failure};
use crate::{
    config::ReachConfig,
    hub::Hub,
    jobs,
    store::{Leadership, Process, Queue, Tx, Wake},
    telegram::{self, api::BotApi},
    time::clock::SECOND,
    web,
    wording::locale::Msg,
};

/// The names under which only the leader reports problems.
const LEADER_HEALTH_CHECKS: [&str; 7] = [
    "telegram",
    "outbox",
    "delivery",
    "tunnel",
    "scheduler",
    "clock",
    "expiry",
];

/// What the leader's parts need of a process that has opened itself to the outside.
pub struct Endpoints {
    pub address: SocketAddr,
    pub api: Option<BotApi>,
    pub announce: Arc<dyn Fn(Msg) + Send + Sync>,
}

/// Leads whenever this process holds the lock. It ends only with an error that the operator must
/// put right.
pub async fn run(hub: Arc<Hub>, endpoints: Arc<SetOnce<Endpoints>>) -> Result<()> {
    let mut leadership = hub.leadership.subscribe();
    loop {
        leadership.wait_for(|now| *now == Leadership::Leads).await?;
        let error = tokio::select! {
            biased;
            _ = leadership.wait_for(|now| *now != Leadership::Leads) => {
                anyhow::anyhow!("the database was lost")
            }
            Err(error) = lead(&hub, &endpoints) => error,
        };
        hub.has_taken_over.store(false, Relaxed);
        if error.is::<Msg>() {
            return Err(error);
        }
        for check in LEADER_HEALTH_CHECKS {
            hub.health.clear(check);
        }
        tracing::warn!("no longer leading: {error:#}");
        tokio::time::sleep(SECOND).await;
    }
}

/// Picks up what the last leader left, and commits the transaction.
pub async fn take_over(hub: &Hub, mut tx: Tx) -> Result<()> {
    Process::join(&mut tx).await?;
    jobs::fleet::begin_listening(hub, &mut tx).await?;
    hub.vector_index.reset_if_model_changed(&mut tx).await?;
    jobs::sweep::on_taking_the_lead(hub, &mut tx).await?;
    tx.commit().await?;
    hub.has_taken_over.store(true, Relaxed);
    hub.db.wake(Wake::Timer);
    tracing::info!(process = hub.db.process.0, "leading");
    Ok(())
}

async fn lead(hub: &Arc<Hub>, endpoints: &SetOnce<Endpoints>) -> Result<()> {
    if !hub.leads() {
        take_over(hub, hub.db.begin().await?).await?;
    }
    let mut parts = ServiceParts::new();
    parts.spawn(jobs::work(hub.clone(), Queue::Chat).boxed());
    hub.batches.lock().clear();
    parts.spawn(jobs::work(hub.clone(), Queue::Timers).boxed());
    parts.spawn(jobs::mailboxes::run(hub.clone()).boxed());
    let endpoints = endpoints.wait().await;
    if let ReachConfig::Tunnel(tunnel) = &hub.config.reach {
        parts.spawn(web::tunnel::supervise(hub.clone(), tunnel.clone(), endpoints.address).boxed());
    }
    if let Some(api) = &endpoints.api
        && let Some(config) = &hub.config.telegram
    {
        let announce = endpoints.announce.clone();
        parts.spawn(telegram::deliver(hub.clone(), api.clone(), config.pace).boxed());
        parts
            .spawn(telegram::receive(hub.clone(), api.clone(), move |line| announce(line)).boxed());
    }
    Err(failure(&mut parts).await)
}
