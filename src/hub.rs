//! What the entrances share.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    attention::Live,
    clock::Clock,
    config::{self, Config},
    engine::Engines,
    fetch::Fetcher,
    health::Health,
    ids::HistoryId,
    run::Active,
    store::{Db, Lease},
};

pub struct Hub {
    pub config: Config,
    pub db: Db,
    pub engines: Option<Engines>,
    pub fetcher: Fetcher,
    pub health: Health,
    pub live: Live,
    pub active: Active<Lease>,
    pub errands: Active<HistoryId>,
    /// Bounds how many pages the errands read at once.
    pub readers: tokio::sync::Semaphore,
    /// Errands join the line of writers one at a time, so a crowd of them delays no chat or webhook call.
    pub errand_writer: tokio::sync::Mutex<()>,
}

impl Hub {
    pub async fn open(config: Config, clock: Clock) -> Result<Arc<Hub>> {
        config::make_home(&config.home)?;
        Ok(Arc::new(Hub {
            db: Db::open(&config.database, clock).await?,
            engines: Engines::from_config(&config),
            fetcher: Fetcher::new(config.allow_local.clone()),
            health: Health::default(),
            live: Live::default(),
            active: Active::default(),
            errands: Active::default(),
            readers: tokio::sync::Semaphore::new(8),
            errand_writer: Default::default(),
            config,
        }))
    }
}
