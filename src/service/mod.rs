//! One running process of the hub: its workers, its scheduler, and its doors to the outside.

mod lead;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use tokio::{sync::SetOnce, task::JoinSet, time::timeout};

use self::lead::Endpoints;
use crate::{
    briefing::review,
    config::{self, Config},
    hub::Hub,
    jobs,
    run::Run,
    store::{ExternalEffect, Leadership, Process, ProcessLock, Queue, facts::Fact},
    team::Person,
    telegram::api::BotApi,
    time::clock::{Clock, SECOND},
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
                return Service::seated(Hub::open(config, clock).await?, lock).await;
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        refuse!("serve-twice")
    }

    pub async fn seated(hub: Arc<Hub>, mut lock: ProcessLock) -> Result<Service> {
        let standing = lock.renew(hub.db.process, false).await;
        hub.standing.send_replace(standing);
        let mut parts = ServiceParts::new();
        let endpoints = Arc::new(SetOnce::new());
        parts.spawn(keep(hub.clone(), lock, endpoints.clone()));

        let mut tx = hub.db.begin().await?;
        Process::join(&mut tx).await?;
        Person::appoint(&mut tx, &hub.config.owners, hub.config.zone).await?;
        review::provide(&mut tx).await?;
        Fact::HasModel.set(&mut tx, hub.engines.is_some()).await?;
        Fact::Engines
            .set(
                &mut tx,
                hub.config
                    .engines
                    .iter()
                    .map(|engine| &engine.name)
                    .collect::<Vec<_>>(),
            )
            .await?;
        match standing {
            Leadership::Leads => lead::take_over(&hub, tx).await?,
            _ => tx
                .commit()
                .await
                .map(|()| tracing::info!("following the leader"))?,
        }

        parts.spawn(lead::run(hub.clone(), endpoints.clone()));
        parts.spawn(hub.db.clone().hear_peers());
        parts.spawn(jobs::work(hub.clone(), Queue::Own(hub.db.process)));
        parts.spawn(jobs::work(hub.clone(), Queue::Shared));
        parts.spawn(jobs::tick::halt(hub.clone()));
        parts.spawn(jobs::tick::run(hub.clone()));
        parts.spawn(jobs::fleet::run(hub.clone()));
        parts.spawn(jobs::embed::run(hub.clone()));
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
        let api = self
            .hub
            .config
            .telegram
            .as_ref()
            .map(BotApi::new)
            .transpose()?;
        let address = web::open(&self.hub, api.as_ref(), &mut self.parts).await?;
        let _ = self.endpoints.set(Endpoints {
            address,
            api,
            announce: Arc::new(announce),
        });
        Ok(address)
    }

    pub async fn failure(&mut self) -> anyhow::Error {
        failure(&mut self.parts).await
    }

    /// Lets outside actions and messages that have begun be recorded. People are answered for as
    /// long as it waits for the actions. Other work goes on from its last step, in another process
    /// or at the next start.
    pub async fn stop(mut self) -> Result<()> {
        tracing::info!("stopping");
        let db = &self.hub.db;
        for (act, longest) in MAX_DRAINS {
            if !db.drain(act, longest).await {
                tracing::warn!("{act:?}: one is cut off, with its outcome unknown");
            }
        }
        let reset_crash_count = async {
            let mut tx = db.begin().await?;
            Run::reset_crash_count(&mut tx, self.hub.active.all()).await?;
            tx.commit().await
        };
        let pardoned = timeout(SECOND * 3, reset_crash_count)
            .await
            .unwrap_or(Ok(()));
        self.parts.shutdown().await;
        pardoned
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

async fn keep(
    hub: Arc<Hub>,
    mut lock: ProcessLock,
    endpoints: Arc<SetOnce<Endpoints>>,
) -> Result<()> {
    loop {
        tokio::time::sleep(SECOND).await;
        let standing = lock.renew(hub.db.process, endpoints.initialized()).await;
        if standing == Leadership::Absent {
            *hub.absent_at.lock() = Some(std::time::Instant::now());
        }
        hub.standing
            .send_if_modified(|last| std::mem::replace(last, standing) != standing);
    }
}
