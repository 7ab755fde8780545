//! A running hub: its workers, its scheduler, and its doors to the outside.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use tokio::task::JoinSet;

use crate::{
    briefing::review,
    clock::Clock,
    config::{self, Config},
    hub::Hub,
    jobs,
    locale::Msg,
    run::Run,
    store::{HubLock, Queue, facts::Fact},
    team::{Computer, Person},
    telegram::{self, api::Api},
    web,
};

/// A hub that has just been killed may take a moment to let go of its lock.
const LOCK_TRIES: u32 = 40;

pub struct Service {
    pub hub: Arc<Hub>,
    parts: JoinSet<Result<()>>,
}

impl Service {
    /// Refused while another hub runs on the same database.
    pub async fn start(config: Config, clock: Clock) -> Result<Service> {
        config::make_home(&config.home)?;
        for _ in 0..LOCK_TRIES {
            if let Some(lock) = HubLock::take(&config.database).await? {
                return Service::with_lock(Hub::open(config, clock).await?, lock).await;
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        refuse!("serve-twice")
    }

    /// Takes back the previous hub's work, and goes on with it.
    pub async fn with_lock(hub: Arc<Hub>, lock: HubLock) -> Result<Service> {
        let mut tx = hub.db.begin().await?;
        Person::appoint(&mut tx, &hub.config.owners, hub.config.zone).await?;
        review::provide(&mut tx).await?;
        Fact::HasModel.set(&mut tx, hub.engines.is_some()).await?;
        Fact::Engines.set(&mut tx, hub.config.engines.iter().map(|engine| &engine.name).collect::<Vec<_>>()).await?;
        Computer::doubt_all(&mut tx).await?;
        jobs::fleet::begin_listening(&hub, &mut tx).await?;
        hub.meanings.adopt(&mut tx).await?;
        jobs::sweep::at_start(&hub, &mut tx).await?;
        tx.commit().await?;

        let mut parts = JoinSet::new();
        parts.spawn(hold(lock));
        parts.spawn(jobs::work(hub.clone(), Queue::Chat));
        parts.spawn(jobs::work(hub.clone(), Queue::Tasks));
        parts.spawn(jobs::work(hub.clone(), Queue::Errands));
        parts.spawn(jobs::tick::halt(hub.clone()));
        parts.spawn(jobs::tick::run(hub.clone()));
        parts.spawn(jobs::fleet::run(hub.clone()));
        parts.spawn(jobs::embed::run(hub.clone()));
        Ok(Service { hub, parts })
    }

    /// Serves Telegram and HTTP, and returns the address of the latter. `announce` shows the operator a line.
    pub async fn open_doors(&mut self, announce: impl Fn(Msg) + Send + 'static) -> Result<SocketAddr> {
        let address = web::open(&self.hub, &mut self.parts).await?;
        if let Some(config) = &self.hub.config.telegram {
            let api = Api::new(config)?;
            self.parts.spawn(telegram::deliver(self.hub.clone(), api.clone(), config.pace));
            self.parts.spawn(telegram::poll(self.hub.clone(), api, announce));
        }
        Ok(address)
    }

    /// No part ends unless something is wrong that the operator must put right.
    pub async fn failure(&mut self) -> anyhow::Error {
        match self.parts.join_next().await {
            Some(Ok(Err(error))) => error,
            Some(Err(panic)) => panic.into(),
            _ => anyhow::anyhow!("a part of the hub ended"),
        }
    }

    /// Work in flight goes on from its last step at the next start.
    pub async fn stop(mut self) -> Result<()> {
        self.parts.shutdown().await;
        let pardon = async {
            let mut tx = self.hub.db.begin().await?;
            Run::pardon_all(&mut tx).await?;
            tx.commit().await
        };
        tokio::time::timeout(Duration::from_secs(3), pardon).await.unwrap_or(Ok(()))
    }
}

async fn hold(mut lock: HubLock) -> Result<()> {
    loop {
        tokio::time::sleep(Duration::from_secs(5)).await;
        // While the database is away nobody else can have the lock either.
        if let Ok(false) = lock.keep().await {
            refuse!("serve-twice");
        }
    }
}
