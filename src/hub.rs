//! What the entrances share.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::Result;
use parking_lot::Mutex;
use url::Url;

use crate::{
    attention::Live,
    clock::Clock,
    computer::{Links, Worker},
    config::{self, Config},
    engine::Engines,
    fetch::{Fetcher, Sites},
    fleet::watch::Vigil,
    health::Health,
    ids::{ChatId, ChoreId, HistoryId},
    knowledge::meanings::Meanings,
    mcp::Servers,
    run::Active,
    store::{Db, Lease, Standing, facts::Fact},
};

pub struct Hub {
    pub config: Config,
    pub db: Db,
    /// What this process's locks make it.
    pub standing: tokio::sync::watch::Sender<Standing>,
    /// It holds the leader's lock, and has taken over the last leader's work.
    pub has_taken_over: AtomicBool,
    /// When it last found the database away.
    pub absent_at: Mutex<Option<std::time::Instant>>,
    pub engines: Option<Engines>,
    pub fetcher: Fetcher,
    pub health: Health,
    pub servers: Servers,
    pub meanings: Meanings,
    pub chores: Active<ChoreId>,
    pub parcels: Active<ChatId>,
    pub links: Arc<Links>,
    pub vigil: Mutex<Vigil>,
    /// Held by the one job that carries them out.
    pub container_orders: tokio::sync::Mutex<()>,
    /// The base of links. It ends in a slash, and a tunnel may change it.
    pub address: Mutex<Url>,
    pub live: Live,
    pub active: Active<Lease>,
    pub errands: Active<HistoryId>,
    /// Bounds how many pages the errands read at once.
    pub readers: tokio::sync::Semaphore,
    /// Bounds how many files that people have sent are read at once. A slow site holds none of these.
    pub upload_readers: tokio::sync::Semaphore,
    /// Bounds how many of the readers one site can hold.
    pub sites: Sites,
    /// Since when each kind of timer has had a batch in the queue.
    pub batches: Mutex<std::collections::HashMap<&'static str, std::time::Instant>>,
    /// Errands join the line of writers one at a time, so a crowd of them delays no chat or webhook call.
    pub errand_writer: tokio::sync::Mutex<()>,
}

impl Hub {
    pub async fn open(config: Config, clock: Clock) -> Result<Arc<Hub>> {
        config::make_home(&config.home)?;
        let db = Db::open(&config.database, clock).await?;
        let told = if config.reach.is_told_its_address() { Fact::TunnelUrl.get(&mut db.read()).await? } else { None };
        Ok(Arc::new(Hub {
            db,
            standing: Default::default(),
            has_taken_over: false.into(),
            absent_at: Mutex::default(),
            address: Mutex::new(told.unwrap_or(config.public_url.clone())),
            servers: Servers::new(&config.servers),
            parcels: Active::default(),
            vigil: Mutex::default(),
            container_orders: Default::default(),
            links: Links::new(Worker::new(config.clone(), config.home.clone())),
            meanings: Meanings::new(&config),
            chores: Active::default(),
            engines: Engines::from_config(&config),
            fetcher: Fetcher::new(config.allow_local.clone()),
            health: Health::default(),
            live: Live::default(),
            active: Active::default(),
            errands: Active::default(),
            readers: tokio::sync::Semaphore::new(8),
            upload_readers: tokio::sync::Semaphore::new(8),
            sites: Sites::default(),
            batches: Mutex::default(),
            errand_writer: Default::default(),
            config,
        }))
    }

    pub fn leads(&self) -> bool {
        self.has_taken_over.load(Relaxed)
    }

    /// The full address of a path that has no leading slash.
    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.address.lock())
    }

    pub fn address(&self) -> Url {
        self.address.lock().clone()
    }
}
