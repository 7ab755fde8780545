//! One running process of the hub: its workers, its scheduler, and its endpoints.

mod lead;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use futures::FutureExt;
use tokio::{sync::SetOnce, task::JoinSet, time::timeout};

use self::lead::Endpoints;
use crate::{
    config::{self, Config},
    hub::Hub,
    jobs,
    run::Run,
    store::{ExternalEffect, Leadership, Process, ProcessLock, Queue, facts::Fact},
    team::Person,
    telegram::api::BotApi,
    time::clock::{Clock, SECOND},
    triggers::day_review,
    web,
    wording::locale::Msg,
};

/// A hub that has just been killed may take a moment to let go of its lock.
const LOCK_TRIES: u32 = 40;
/// How long a stop waits for the actions that are under way, and then for the messages.
const MAX_DRAINS: [(ExternalEffect, Duration); 2] = [
    (ExternalEffect::Tool, Duration::from_secs(15)),
    (ExternalEffect::Message, Duration::from_secs(5)),
];

type ServiceParts = JoinSet<Result<()>>;

/// The tasks that make a process a hub. They end when it is dropped.
pub struct Service {
    pub hub: Arc<Hub>,
    parts: ServiceParts,
    endpoints: Arc<SetOnce<Endpoints>>,
}

impl Service {
    /// On PostgreSQL it joins the processes that are running. On SQLite it is refused while there
    /// is one.
    pub async fn start(config: Config, clock: Clock) -> Result<Service> {
        config::make_home(&config.home)?;
        for _ in 0..LOCK_TRIES {
            if let Some(lock) = ProcessLock::take(&config.database).await? {
                // One that is about to fail must not join, and take work that it would drop.
                drop(web::listen(config.listen).await?);
                return Service::with_lock(Hub::open(config, clock).await?, lock).await;
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        refuse!("serve-twice")
    }

    /// Starts the service in a process that already holds its lock.
    pub async fn with_lock(hub: Arc<Hub>, mut lock: ProcessLock) -> Result<Service> {
        let leadership = lock.renew(hub.db.process, false).await;
        hub.leadership.send_replace(leadership);
        let mut parts = ServiceParts::new();
        let endpoints = Arc::new(SetOnce::new());
        parts.spawn(keep_renewing_lock(hub.clone(), lock, endpoints.clone()).boxed());

        let mut tx = hub.db.begin().await?;
        Process::join(&mut tx).await?;
        hub.connector.vault.learn_all(&mut tx).await?;
        Person::appoint(&mut tx, &hub.config.owners, hub.config.zone).await?;
        day_review::provide(&mut tx).await?;
        Fact::HasModel.set(&mut tx, hub.engines.is_some()).await?;
        let engines = hub.config.engines.iter().map(|engine| &engine.name);
        Fact::Engines
            .set(&mut tx, engines.collect::<Vec<_>>())
            .await?;
        if leadership == Leadership::Leads {
            lead::take_over(&hub, tx).await?;
        } else {
            tx.commit().await?;
            tracing::info!("following the leader");
        }

        parts.spawn(lead::run(hub.clone(), endpoints.clone()).boxed());
        parts.spawn(hub.db.clone().listen_to_peers().boxed());
        parts.spawn(jobs::work(hub.clone(), Queue::Own(hub.db.process)).boxed());
        parts.spawn(jobs::work(hub.clone(), Queue::Shared).boxed());
        parts.spawn(jobs::tick::halt(hub.clone()).boxed());
        parts.spawn(jobs::tick::run(hub.clone()).boxed());
        parts.spawn(jobs::fleet::run(hub.clone()).boxed());
        parts.spawn(jobs::embed::run(hub.clone()).boxed());
        parts.spawn(jobs::recall::run(hub.clone()).boxed());
        parts.spawn(jobs::backup::run(hub.clone()).boxed());
        Ok(Service {
            hub,
            parts,
            endpoints,
        })
    }

    /// Serves HTTP, and returns its address. Whenever this process leads, it serves Telegram too.
    /// `announce` shows the operator a line that must not be logged.
    pub async fn open_endpoints(
        &mut self,
        announce: impl Fn(Msg) + Send + Sync + 'static,
    ) -> Result<SocketAddr> {
        let telegram = self.hub.config.telegram.as_ref();
        let api = telegram.map(BotApi::new).transpose()?;
        let address = web::open(&self.hub, api.as_ref(), &mut self.parts).await?;
        let _ = self.endpoints.set(Endpoints {
            address,
            api,
            announce: Arc::new(announce),
        });
        Ok(address)
    }

    /// Resolves when a part of the service ends, with the reason.
    pub async fn failure(&mut self) -> anyhow::Error {
        failure(&mut self.parts).await
    }

    /// Lets outside actions and messages that have begun be recorded. People are answered for as
    /// long as it waits for the actions. Other work goes on from its last step, in another process
    /// or at the next start.
    pub async fn stop(mut self) -> Result<()> {
        tracing::info!("stopping");
        let db = &self.hub.db;
        for (effect, max_wait) in MAX_DRAINS {
            let is_drained = db.drain(effect, max_wait).await;
            if !is_drained {
                tracing::warn!("{effect:?}: one is cut off, with its outcome unknown");
            }
        }
        let reset_crash_count = async {
            let mut tx = db.begin().await?;
            Run::reset_crash_count(&mut tx, self.hub.active.all()).await?;
            tx.commit().await
        };
        let outcome = timeout(SECOND * 3, reset_crash_count)
            .await
            .unwrap_or(Ok(()));
        self.parts.shutdown().await;
        outcome
    }
}

/// No part ends unless something is wrong.
async fn failure(parts: &mut ServiceParts) -> anyhow::Error {
    match parts.join_next().await {
        Some(Ok(Err(error))) => error,
        Some(Err(panic)) => panic.into(),
        _ => anyhow::anyhow!("a part of the hub ended"),
    }
}

async fn keep_renewing_lock(
    hub: Arc<Hub>,
    mut lock: ProcessLock,
    endpoints: Arc<SetOnce<Endpoints>>,
) -> Result<()> {
    loop {
        tokio::time::sleep(SECOND).await;
        let leadership = lock.renew(hub.db.process, endpoints.initialized()).await;
        if leadership == Leadership::Absent {
            *hub.absent_at.lock() = Some(std::time::Instant::now());
        }
        hub.leadership.send_if_modified(|last| {
            let has_changed = *last != leadership;
            *last = leadership;
            has_changed
        });
    }
}
