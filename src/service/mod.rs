//! One running process of the hub: its workers, its scheduler, and its doors to the outside.

mod lead;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Result;
use tokio::{sync::SetOnce, task::JoinSet, time::timeout};

use self::lead::Doors;
use crate::{
    briefing::review,
    clock::{Clock, SECOND},
    config::{self, Config},
    hub::Hub,
    jobs,
    locale::Msg,
    run::Run,
    store::{Act, Process, Queue, Seat, Standing, facts::Fact},
    team::Person,
    telegram::api::Api,
    web,
};

/// A hub that has just been killed may take a moment to let go of its lock.
const LOCK_TRIES: u32 = 40;
/// How long a stop waits for the actions that are under way, and then for the messages.
const LONGEST_DRAINS: [(Act, Duration); 2] =
    [(Act::Tool, Duration::from_secs(15)), (Act::Message, Duration::from_secs(5))];

type Parts = JoinSet<Result<()>>;

pub struct Service {
    pub hub: Arc<Hub>,
    parts: Parts,
    doors: Arc<SetOnce<Doors>>,
}

impl Service {
    /// On PostgreSQL it joins the processes that are running. On SQLite it is refused while there is one.
    pub async fn start(config: Config, clock: Clock) -> Result<Service> {
        config::make_home(&config.home)?;
        for _ in 0..LOCK_TRIES {
            if let Some(seat) = Seat::take(&config.database).await? {
                // One that is about to fail must not join, and take work that it would drop.
                drop(web::listen(config.listen).await?);
                return Service::seated(Hub::open(config, clock).await?, seat).await;
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        refuse!("serve-twice")
    }

    pub async fn seated(hub: Arc<Hub>, mut seat: Seat) -> Result<Service> {
        let standing = seat.renew(hub.db.process, false).await;
        hub.standing.send_replace(standing);
        let (mut parts, doors) = (Parts::new(), Arc::new(SetOnce::new()));
        parts.spawn(keep(hub.clone(), seat, doors.clone()));

        let mut tx = hub.db.begin().await?;
        Process::join(&mut tx).await?;
        Person::appoint(&mut tx, &hub.config.owners, hub.config.zone).await?;
        review::provide(&mut tx).await?;
        Fact::HasModel.set(&mut tx, hub.engines.is_some()).await?;
        Fact::Engines.set(&mut tx, hub.config.engines.iter().map(|engine| &engine.name).collect::<Vec<_>>()).await?;
        match standing {
            Standing::Leads => lead::take_over(&hub, tx).await?,
            _ => tx.commit().await.map(|()| tracing::info!("following the leader"))?,
        }

        parts.spawn(lead::run(hub.clone(), doors.clone()));
        parts.spawn(hub.db.clone().hear_peers());
        parts.spawn(jobs::work(hub.clone(), Queue::Own(hub.db.process)));
        parts.spawn(jobs::work(hub.clone(), Queue::Errands));
        parts.spawn(jobs::tick::halt(hub.clone()));
        parts.spawn(jobs::tick::run(hub.clone()));
        parts.spawn(jobs::fleet::run(hub.clone()));
        parts.spawn(jobs::embed::run(hub.clone()));
        Ok(Service { hub, parts, doors })
    }

    /// Serves HTTP, and returns its address. Whenever this process leads, it serves Telegram too.
    /// `announce` shows the operator a line that must not be logged.
    pub async fn open_doors(&mut self, announce: impl Fn(Msg) + Send + Sync + 'static) -> Result<SocketAddr> {
        let api = self.hub.config.telegram.as_ref().map(Api::new).transpose()?;
        let address = web::open(&self.hub, api.as_ref(), &mut self.parts).await?;
        let _ = self.doors.set(Doors { address, api, announce: Arc::new(announce) });
        Ok(address)
    }

    pub async fn failure(&mut self) -> anyhow::Error {
        failure(&mut self.parts).await
    }

    /// Lets outside actions and messages that have begun be recorded. People are answered for as long as it waits for
    /// the actions. Other work goes on from its last step, in another process or at the next start.
    pub async fn stop(mut self) -> Result<()> {
        tracing::info!("stopping");
        let db = &self.hub.db;
        for (act, longest) in LONGEST_DRAINS {
            if !db.drain(act, longest).await {
                tracing::warn!("{act:?}: one is cut off, with its outcome unknown");
            }
        }
        let pardon = async {
            let mut tx = db.begin().await?;
            Run::pardon(&mut tx, self.hub.active.all()).await?;
            tx.commit().await
        };
        let pardoned = timeout(SECOND * 3, pardon).await.unwrap_or(Ok(()));
        self.parts.shutdown().await;
        pardoned
    }
}

/// No part ends unless something is wrong.
async fn failure(parts: &mut Parts) -> anyhow::Error {
    match parts.join_next().await {
        Some(Ok(Err(error))) => error,
        Some(Err(panic)) => panic.into(),
        _ => anyhow::anyhow!("a part of the hub ended"),
    }
}

async fn keep(hub: Arc<Hub>, mut seat: Seat, doors: Arc<SetOnce<Doors>>) -> Result<()> {
    loop {
        tokio::time::sleep(SECOND).await;
        let standing = seat.renew(hub.db.process, doors.initialized()).await;
        if standing == Standing::Absent {
            *hub.absent_at.lock() = Some(std::time::Instant::now());
        }
        hub.standing.send_if_modified(|last| std::mem::replace(last, standing) != standing);
    }
}
