//! Keeps one site from holding every reader, as one that hangs would.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::Url;

const MAX_READERS_PER_SITE: usize = 3;

/// The sites that are being read or waited for.
#[derive(Default)]
pub struct SiteQueue(Mutex<HashMap<String, Weak<Semaphore>>>);

impl SiteQueue {
    /// Waits for one of the site's readers. It is held until the permit is dropped.
    pub async fn acquire(&self, url: &Url) -> Result<OwnedSemaphorePermit> {
        Ok(self
            .readers_of(super::host_and_port(url))
            .acquire_owned()
            .await?)
    }

    fn readers_of(&self, site: String) -> Arc<Semaphore> {
        let mut sites = self.0.lock();
        if let Some(readers) = sites.get(&site).and_then(Weak::upgrade) {
            return readers;
        }
        if sites.len() == sites.capacity() {
            sites.retain(|_, readers| readers.strong_count() > 0);
        }
        let readers = Arc::new(Semaphore::new(MAX_READERS_PER_SITE));
        sites.insert(site, Arc::downgrade(&readers));
        readers
    }
}
